"""Gaussian-process regression of the answers on top of an estimator's probabilities.

What is learned is the estimator's error: an answer as a one-hot vector, less the probabilities.
"""

import numpy as np
from scipy.spatial.distance import cdist

from vfoa_ros.core.geometry import Array
from vfoa_ros.core.timeline import Indices
from vfoa_ros.inference.answers.cues import Cues, Spreads
from vfoa_ros.inference.answers.priors import PRIORS

MOST_TAUGHT = 300
"""Answered moments to learn from, for one person. The cost grows with the cube of this."""
_BLOCK_ROWS = 2048


def kernel(a: Cues, b: Cues, spreads: Spreads) -> Array:
    """(len(a), len(b)): the covariance of the estimator's error between moments."""
    confusion = cdist(a.probabilities, b.probabilities, "sqeuclidean") / PRIORS.probability_scale**2
    pose = np.sqrt(cdist(_pose(a, spreads), _pose(b, spreads), "sqeuclidean") + confusion)
    looks_apart = np.abs(np.subtract.outer(_looks(a, spreads), _looks(b, spreads)))
    return np.asarray(
        PRIORS.pose_variance * np.exp(-pose)
        + PRIORS.look_variance * np.exp(-looks_apart)
        + PRIORS.confusion_variance * np.exp(-confusion / PRIORS.confusion_width)
    )


def _pose(cues: Cues, spreads: Spreads) -> Array:
    return np.column_stack(
        [
            cues.gaze / (PRIORS.gaze_spreads * spreads.gaze),
            cues.place / (PRIORS.place_spreads * spreads.place),
            cues.lost / PRIORS.lost_scale,
        ]
    )


def _looks(cues: Cues, spreads: Spreads) -> Array:
    """A clock that runs slowly while the gaze rests, and jumps when it shifts."""
    travel = cues.travel / (PRIORS.look_spreads * spreads.gaze)
    return cues.time_s / PRIORS.look_s + travel + cues.switches / PRIORS.look_switches


class Posterior:
    """What follows from the answers at the moments `taught`, as columns of the probabilities."""

    def __init__(self, taught: Cues, answers: Indices, spreads: Spreads) -> None:
        self.taught, self.spreads = taught, spreads
        one_hot = np.eye(taught.probabilities.shape[1])[answers]
        errors = one_hot - taught.probabilities
        prior = kernel(taught, taught, spreads)
        covariance = prior + PRIORS.answer_variance * np.eye(len(answers))
        # An answer that the estimator and the other answers contradict may be a slip: it gets
        # the noise of its odds of being one, judged by leaving it out.
        precision = np.linalg.inv(covariance)
        left_out = one_hot - precision @ errors / precision.diagonal()[:, None]
        expected = np.maximum((left_out * one_hot).sum(axis=1), PRIORS.least_variance)
        slip = PRIORS.wrong_answer_rate / max(one_hot.shape[1] - 1, 1)
        self._precision = np.linalg.inv(covariance + np.diag(slip / expected * prior.diagonal()))
        self._weights = self._precision @ errors
        self._named_while_absent = (one_hot * (taught.probabilities == 0)).any(axis=0)

    def probabilities(self, cues: Cues) -> Array:
        """(n, k)."""
        if not len(self._weights):
            return cues.probabilities
        corrected = cues.probabilities.copy()
        for start in range(0, len(corrected), _BLOCK_ROWS):
            rows = slice(start, start + _BLOCK_ROWS)
            corrected[rows] += kernel(cues.take(rows), self.taught, self.spreads) @ self._weights
        # An absent target has zero and keeps it, unless it is one that is looked at although the
        # camera does not see it, like a parent out of view.
        possible = (cues.probabilities > 0) | self._named_while_absent
        return normalised(np.maximum(corrected, 0) * possible + 1e-9 * cues.probabilities)

    def covariance(self, cues: Cues) -> Array:
        """(n, n): of the error that remains."""
        cross = kernel(cues, self.taught, self.spreads)
        return np.asarray(kernel(cues, cues, self.spreads) - cross @ self._precision @ cross.T)


def normalised(weights: Array) -> Array:
    return np.asarray(weights / np.maximum(weights.sum(axis=1, keepdims=True), 1e-12))
