"""Gaussian-process regression of the answers on top of an estimator's probabilities.

What is learned is the estimator's error: an answer as a one-hot vector, less the probabilities.
"""

import numpy as np
from scipy.linalg import eigh
from scipy.spatial.distance import cdist
from scipy.special import softmax

from vfoa_ros.core.geometry import Array
from vfoa_ros.core.timeline import Indices
from vfoa_ros.inference.answers.cues import Cues, Spreads
from vfoa_ros.inference.answers.priors import PRIORS

MOST_TAUGHT = 300
"""Answered moments to learn from, for one person. The cost grows with the cube of this."""
_BLOCK_ROWS = 2048


def lasting_kernel(a: Cues, b: Cues, spreads: Spreads) -> Array:
    """(len(a), len(b)): the covariance of errors that return whenever a moment is alike."""
    confusion = cdist(a.probabilities, b.probabilities, "sqeuclidean")
    pose = cdist(_pose(a, spreads), _pose(b, spreads), "sqeuclidean")
    return np.asarray(
        PRIORS.pose_variance * np.exp(-np.sqrt(pose + confusion / PRIORS.probability_scale**2))
        + PRIORS.confusion_variance * np.exp(-confusion / (2 * PRIORS.confusion_scale**2))
    )


def look_kernel(a: Cues, b: Cues, spreads: Spreads) -> Array:
    """The same for errors that end with the look."""
    apart = np.abs(np.subtract.outer(_looks(a, spreads), _looks(b, spreads)))
    return np.asarray(PRIORS.look_variance * np.exp(-apart))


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

    def __init__(
        self, taught: Cues, answers: Indices, spreads: Spreads, lasting: float = 1.0
    ) -> None:
        """`lasting` is the expected weight of lasting errors. The answers refine it."""
        self.taught, self.spreads = taught, spreads
        one_hot = np.eye(taught.probabilities.shape[1])[answers]
        errors = one_hot - taught.probabilities
        returning = lasting_kernel(taught, taught, spreads)
        passing = look_kernel(taught, taught, spreads) + PRIORS.answer_variance * np.eye(
            len(errors)
        )
        self._lasting = _weight_of_lasting(errors, returning, passing, lasting)
        covariance = self._lasting * returning + passing
        # An answer that the estimator and the other answers contradict may be a slip: it gets
        # the noise of its odds of being one, judged by leaving it out.
        precision = np.linalg.inv(covariance)
        left_out = one_hot - precision @ errors / precision.diagonal()[:, None]
        expected = np.maximum((left_out * one_hot).sum(axis=1), PRIORS.least_expected)
        slip = PRIORS.wrong_answer_rate / max(one_hot.shape[1] - 1, 1)
        self._precision = np.linalg.inv(
            covariance + np.diag(slip / expected * covariance.diagonal())
        )
        self._weights = self._precision @ errors
        self._named_while_absent = (one_hot * (taught.probabilities == 0)).any(axis=0)

    def probabilities(self, cues: Cues) -> Array:
        """(n, k)."""
        if not len(self._weights):
            return cues.probabilities
        corrected = cues.probabilities.copy()
        for start in range(0, len(corrected), _BLOCK_ROWS):
            rows = slice(start, start + _BLOCK_ROWS)
            corrected[rows] += self._kernel(cues.take(rows), self.taught) @ self._weights
        # An absent target has zero and keeps it, unless it is one that is looked at although the
        # camera does not see it, like a parent out of view.
        possible = (cues.probabilities > 0) | self._named_while_absent
        return normalised(np.maximum(corrected, 0) * possible + 1e-9 * cues.probabilities)

    def covariance(self, cues: Cues) -> Array:
        """(n, n): of the error that remains."""
        cross = self._kernel(cues, self.taught)
        return np.asarray(self._kernel(cues, cues) - cross @ self._precision @ cross.T)

    def _kernel(self, a: Cues, b: Cues) -> Array:
        return self._lasting * lasting_kernel(a, b, self.spreads) + look_kernel(a, b, self.spreads)


def _weight_of_lasting(errors: Array, returning: Array, passing: Array, expected: float) -> float:
    """Its posterior mean: do the answers show errors that repeat, or only odd ones?"""
    if not len(errors):
        return expected
    # In this basis both covariances are diagonal, whatever the weight.
    ratios, basis = eigh(returning, passing)
    steps = np.linspace(-2.5, 2.5, 21)
    variances = 1 + expected * np.outer(np.exp(PRIORS.lasting_doubt * steps), ratios)
    misfit = ((basis.T @ errors) ** 2).sum(axis=1) @ (1 / variances.T) + PRIORS.look_variance
    # The errors' overall size is integrated out. Each lies mostly along one pair of targets.
    log_posterior = -(np.log(variances).sum(axis=1) + len(errors) * np.log(misfit) + steps**2) / 2
    return float(expected * np.exp(PRIORS.lasting_doubt * (softmax(log_posterior) @ steps)))


def normalised(weights: Array) -> Array:
    return np.asarray(weights / np.maximum(weights.sum(axis=1, keepdims=True), 1e-12))
