"""What makes two moments of one person alike, so that an answer about one tells of the other."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from vfoa_ros.core.geometry import Array, unit
from vfoa_ros.core.timeline import Indices, Mask, PersonSeries

WINDOW_S = 0.6
"""Cues are means over this time, which is about the shortest look that coders note."""
_LEAST_SPREAD = 0.02
"""Radians. Keeps the jitter of someone who sits still from passing for movement."""


class Cues(NamedTuple):
    """n moments. In those that a sensor gives, NaN is unknown; smoothed ones have no gaps."""

    time_s: Array
    gaze: Array
    """(n, 3)."""
    place: Array
    """(n, 3): the camera's ray to the head, which moves when the person leans or bends."""
    probabilities: Array
    """(n, k) of the estimator."""
    lost: Array
    """(n,): the share of the moment in which the person was unseen."""
    travel: Array
    """(n,): the length of the gaze's path so far, in radians."""
    switches: Array
    """(n,): how much probability has passed between targets so far."""

    @classmethod
    def measured(cls, time_s: Array, person: PersonSeries, probabilities: Array) -> "Cues":
        gaze = np.where(np.isnan(person.gaze[:, :1]), person.head, person.gaze)
        lost = np.isnan(probabilities[:, 0]).astype(np.float64)
        none = np.zeros(len(time_s))
        return cls(time_s, unit(gaze), unit(person.position), probabilities, lost, none, none)

    @classmethod
    def joined(cls, parts: Sequence["Cues"]) -> "Cues":
        columns = max(part.probabilities.shape[1] for part in parts)
        widened = (part.widened(columns) for part in parts)
        return cls(*map(np.concatenate, zip(*widened, strict=True)))

    def take(self, rows: slice | Indices | Mask) -> "Cues":
        return Cues(*(values[rows] for values in self))

    def widened(self, columns: int) -> "Cues":
        """With zeros for the targets that appeared later."""
        missing = columns - self.probabilities.shape[1]
        if not missing:
            return self
        return self._replace(probabilities=np.pad(self.probabilities, ((0, 0), (0, missing))))


class Spreads(NamedTuple):
    """One person's standard deviations, in radians: the units in which cues are compared."""

    gaze: float
    place: float


class Moments:
    """Running sums, from which the spreads follow."""

    def __init__(self, sums: Array | None = None) -> None:
        self.sums = np.zeros((2, 4)) if sums is None else sums
        """For the gaze and the place: the sum of the unit vectors, and their count."""

    def add(self, measured: Cues) -> "Moments":
        for sums, vectors in zip(self.sums, (measured.gaze, measured.place), strict=True):
            known = vectors[~np.isnan(vectors[:, 0])]
            sums += (*known.sum(axis=0), len(known))
        return self

    @property
    def spreads(self) -> Spreads:
        means = self.sums[:, :3] / np.maximum(self.sums[:, 3:], 1)
        variances = np.maximum(1 - (means**2).sum(axis=1), 0)
        return Spreads(*np.sqrt(variances + _LEAST_SPREAD**2).tolist())


def smoothed(measured: Cues) -> Cues:
    """In hindsight: centred windows, and gaps bridged from both sides."""
    time_s = measured.time_s

    def bridged(values: Array) -> Array:
        gaps = np.isnan(values[:, 0])
        if gaps.all():
            return np.zeros_like(values)
        filled = values.copy()
        for column, known in enumerate(values[~gaps].T):
            filled[gaps, column] = np.interp(time_s[gaps], time_s[~gaps], known)
        return filled

    means = _window_means(measured, time_s + WINDOW_S / 2)
    gaze = bridged(means.gaze)
    return means._replace(
        time_s=time_s,
        gaze=gaze,
        place=bridged(means.place),
        probabilities=bridged(measured.probabilities),
        travel=_path_length(np.concatenate([gaze[:1], gaze])),
    )


def filtered(measured: Cues, count: int, last: Cues) -> Cues:
    """The newest `count` moments from the past alone. `last` is the result for the one before."""

    def held(before: Array, values: Array) -> Array:
        values = np.concatenate([before, values])
        known = np.where(np.isnan(values[:, 0]), 0, np.arange(len(values)))
        return np.asarray(values[np.maximum.accumulate(known)])

    means = _window_means(measured, measured.time_s[-count:])
    gaze = held(last.gaze, means.gaze)
    before = last.widened(measured.probabilities.shape[1]).probabilities
    return means._replace(
        gaze=gaze[1:],
        place=held(last.place, means.place)[1:],
        probabilities=held(before, measured.probabilities[-count:])[1:],
        travel=last.travel + _path_length(gaze),
        switches=last.switches + means.switches,
    )


def _window_means(measured: Cues, ends_s: Array) -> Cues:
    """NaN where a window holds no value. The probabilities and the travel are left to do."""
    # The slack keeps rounding from deciding on a frame that lies exactly on a window's edge.
    first, end = np.searchsorted(measured.time_s, np.add.outer([-WINDOW_S, 0], ends_s) + 1e-4)

    def mean(values: Array) -> Array:
        known = ~np.isnan(values[:, :1])
        sums = np.zeros((len(values) + 1, values.shape[1] + 1))
        np.cumsum(np.where(known, np.hstack([values, known]), 0), axis=0, out=sums[1:])
        inside = sums[end] - sums[first]
        return np.asarray(inside[:, :-1] / np.where(inside[:, -1:] > 0, inside[:, -1:], np.nan))

    change = np.abs(measured.probabilities[end - 1] - measured.probabilities[first]).sum(axis=1)
    return measured._replace(
        time_s=ends_s,
        gaze=mean(measured.gaze),
        place=mean(measured.place),
        lost=mean(measured.lost[:, None])[:, 0],
        switches=np.nancumsum(change / 2 / (end - first)),
    )


def _path_length(gaze: Array) -> Array:
    return np.asarray(np.sqrt((np.diff(gaze, axis=0) ** 2).sum(axis=1)).cumsum())
