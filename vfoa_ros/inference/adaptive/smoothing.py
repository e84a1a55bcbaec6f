"""Averaging over time."""

from collections.abc import Iterator, Sequence
from copy import copy
from typing import NamedTuple

import numpy as np

from vfoa_ros.core.geometry import Array


class Stretch(NamedTuple):
    """Consecutive frames of something to sum."""

    names: tuple[str, ...]
    time_s: Array
    values: Array
    """(n, len(names), ...). NaN restarts that sum, and comes back as zero."""
    fade_s: Array
    """(n, ...) time constants, which broadcast against the values."""

    def reversed(self) -> "Stretch":
        return Stretch(self.names, self.time_s[::-1], self.values[::-1], self.fade_s[::-1])


class LeakySum:
    """A sum over the frames so far, in which each fades with its age. Time may run backward."""

    def __init__(self) -> None:
        self._time_s = np.inf
        self._names: tuple[str, ...] = ()
        self._sum = np.empty(0)

    def feed(self, stretch: Stretch) -> Array:
        names, time_s, values, fade_s = stretch
        total = self._carried(names, values.shape[1:])
        elapsed = np.abs(time_s - np.concatenate([[self._time_s], time_s[:-1]]))
        known = ~np.isnan(values)
        kept = np.exp(-elapsed.reshape(-1, *[1] * (values.ndim - 1)) / fade_s) * known
        sums = np.where(known, values, 0.0).astype(np.float64, copy=False)
        sums[0] += kept[0] * total
        _scan(kept, sums)
        self._time_s, self._names, self._sum = time_s[-1], names, sums[-1].copy()
        return sums

    def _carried(self, names: tuple[str, ...], shape: tuple[int, ...]) -> Array:
        if names == self._names:
            return self._sum
        before = dict(zip(self._names, self._sum, strict=True))
        return np.array([before.get(name, np.zeros(shape[1:])) for name in names])


def _scan(kept: Array, sums: Array) -> None:
    """`sums[i] += kept[i] * sums[i - 1]` for rising i, in whole-array steps: a prefix scan."""
    if len(sums) > 1:
        sums[1::2] += kept[1::2] * sums[:-1:2]
        _scan(kept[1::2] * kept[:-1:2], sums[1::2])
        sums[2::2] += kept[2::2] * sums[1:-1:2]


def both_ways(stretches: Sequence[Stretch]) -> Iterator[tuple[Array, Array]]:
    """For each stretch, the sums from the past and from the future. Both hold the frame itself."""
    # Only the state between stretches is kept, so memory does not grow with the sums.
    backward, resumed = LeakySum(), []
    for stretch in reversed(stretches):
        resumed.append(copy(backward))
        backward.feed(stretch.reversed())
    forward = LeakySum()
    for stretch in stretches:
        yield forward.feed(stretch), resumed.pop().feed(stretch.reversed())[::-1]
