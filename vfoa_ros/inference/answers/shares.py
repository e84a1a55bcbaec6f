"""The share of some time that a human coder would give to each target, with its 90% range."""

from typing import NamedTuple

import numpy as np
from scipy.special import betaincinv

from vfoa_ros.core.geometry import Array
from vfoa_ros.core.timeline import Indices, Mask
from vfoa_ros.inference.answers.attention import PersonAttention
from vfoa_ros.inference.answers.cues import Cues
from vfoa_ros.inference.answers.decisions import OPEN, evenly
from vfoa_ros.inference.answers.priors import PRIORS

_MEAN_SAMPLES, _VARIANCE_SAMPLES = 3000, 300
"""Evenly spaced rows stand in for all, so that a long recording costs no more than a short one."""
_ROWS_PER_SAMPLE = 8
_TAILS = np.array([[0.05], [0.95]])


class Shares(NamedTuple):
    """Each is (k,)."""

    share: Array
    low: Array
    high: Array


def shares_of(
    person: PersonAttention,
    rows: Indices,
    seconds: Array,
    absent_s: float,
    counted: Mask | None = None,
) -> Shares:
    """Over some of the person's rows, which last `seconds`, and a time without any row.

    With `counted` (len(rows), k), there is one share: of the targets that count in each row.
    """

    def summed(at: Indices, probabilities: Array) -> Array:
        if counted is None:
            return probabilities
        return np.asarray((probabilities * counted[at]).sum(axis=1, keepdims=True))

    columns = person.decisions.columns[rows]
    known, undecided = np.flatnonzero(columns >= 0), np.flatnonzero(columns == OPEN)
    known_s = seconds[known] @ summed(known, np.eye(len(person.estimate.names))[columns[known]])
    open_s = seconds[undecided].sum()
    total_s = seconds[known].sum() + open_s + absent_s
    if not (len(known) + len(undecided) and person.is_known):
        return Shares(*np.full((3, len(known_s)), np.nan))
    if open_s + absent_s <= 0:
        return Shares(*np.tile(known_s / total_s, (3, 1)))

    # A share of the undecided time is a mean over moments whose errors are correlated.
    sample = evenly(undecided if len(undecided) else known, _MEAN_SAMPLES)
    cues = person.cues.take(rows[sample])
    probabilities = summed(sample, person.posterior.probabilities(cues))
    mean = np.average(probabilities, axis=0, weights=seconds[sample])
    count = min(len(sample) // _ROWS_PER_SAMPLE + 1, _VARIANCE_SAMPLES)
    thinned = evenly(np.arange(len(sample)), count)
    covariance = person.posterior.covariance(cues.take(thinned))
    variance = share_variance(
        probabilities[thinned], covariance, unaided_variance(person, cues, open_s + absent_s)
    )
    # Of a time without any row, nothing is known but this person's habit.
    absent = absent_s / (open_s + absent_s)
    variance = (1 - absent) ** 2 * variance + absent**2 * (
        mean * (1 - mean) + PRIORS.least_variance
    )
    estimates = np.vstack([mean, beta_range(mean, variance)])
    return Shares(*((known_s + (open_s + absent_s) * estimates) / total_s))


def unaided_variance(person: PersonAttention, cues: Cues, seconds: float) -> float:
    """What is known, without any answer, of the estimator's mean error over these moments.

    Its errors partly cancel over a long time in view, and more so in a room that is well measured.
    """
    return float(PRIORS.unaided_variance * person.roughness + cues.lost.mean() ** 2 + 1 / seconds)


def share_variance(probabilities: Array, covariance: Array, unaided: float) -> Array:
    """(k,) from evenly spaced moments: (n, k), and the covariance (n, n) of their errors."""
    spread = np.sqrt(np.maximum(probabilities * (1 - probabilities), 0) + PRIORS.least_variance)
    variance = np.einsum("nk,nk->k", spread, covariance @ spread) / len(spread) ** 2
    # The two estimates of the mean error are independent, so their precisions add.
    return np.asarray(PRIORS.range_scale**2 * variance * unaided / (unaided + covariance.mean()))


def beta_range(mean: Array, variance: Array) -> Array:
    """(2, k): the 5% and 95% points of the beta distributions with these moments."""
    # Moving the mean off the edges, as Agresti and Coull do, keeps a range for a share of zero.
    variance = np.maximum(variance, 1e-12)
    edge = np.minimum(np.sqrt(variance) / 2, 0.5)
    centre = np.clip(mean, edge, 1 - edge)
    size = np.maximum(centre * (1 - centre) / variance - 1, 0.5)
    low, high = betaincinv(centre * size, (1 - centre) * size, _TAILS)
    # Rounded outward to whole points, so that a target that nobody looked at can be inside too.
    points = [np.floor(100 * np.minimum(low, mean)), np.ceil(100 * np.maximum(high, mean))]
    return np.asarray(np.divide(points, 100))
