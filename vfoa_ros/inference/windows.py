"""Mean and median filters over windows of time. Values are (n, columns, ...); NaN is left out."""

from collections.abc import Callable

import numpy as np

from vfoa_ros.core.geometry import Array
from vfoa_ros.core.timeline import Indices

Filter = Callable[[Array, Indices, Indices], Array]
"""Reduces values over the rows from each start up to each end."""

_ROUNDING_S = 1e-6
_VALUES_AT_ONCE = 2_000_000


def window_mean(values: Array, starts: Indices, ends: Indices) -> Array:
    known = ~np.isnan(values)
    sums = np.zeros((2, len(values) + 1, *values.shape[1:]))
    np.cumsum([np.where(known, values, 0.0), known], axis=1, out=sums[:, 1:])
    total, count = sums[:, ends] - sums[:, starts]
    return np.asarray(total / np.where(count > 0, count, np.nan))


def window_median(values: Array, starts: Indices, ends: Indices) -> Array:
    longest = int((ends - starts).max())
    padded = np.concatenate([values, np.full_like(values[:1], np.nan)])
    step = _VALUES_AT_ONCE // (longest * values[0].size + 1) + 1
    medians = []
    for first in range(0, len(starts), step):
        rows = starts[first : first + step, None] + np.arange(longest)
        ordered = np.sort(padded[np.where(rows < ends[first : first + step, None], rows, -1)], 1)
        middle = (~np.isnan(ordered)).sum(axis=1, keepdims=True) // 2
        medians.append(np.take_along_axis(ordered, middle, axis=1)[:, 0])
    return np.concatenate(medians)


def centred(reduce: Filter, seconds: float, time_s: Array, values: Array) -> Array:
    starts = np.searchsorted(time_s, time_s - seconds / 2 + _ROUNDING_S)
    return reduce(values, starts, np.searchsorted(time_s, time_s + seconds / 2 - _ROUNDING_S))


class Trailing:
    """The same filters for a stream, over the window that ends at each frame."""

    def __init__(self, reduce: Filter, seconds: float) -> None:
        self._reduce = reduce
        self._seconds = seconds - _ROUNDING_S
        self._time_s = np.empty(0)
        self._names: tuple[str, ...] = ()
        self._values = np.empty((0, 0))

    def feed(self, names: tuple[str, ...], time_s: Array, values: Array) -> Array:
        if names != self._names or not self._names:
            values = self._align(names, values)
        times = np.concatenate([self._time_s, time_s])
        joined = np.concatenate([self._values, values])
        starts = np.searchsorted(times, time_s - self._seconds)
        ends = len(self._time_s) + 1 + np.arange(len(time_s))
        self._time_s, self._values = times[starts[-1] :].copy(), joined[starts[-1] :].copy()
        return self._reduce(joined, starts, ends)[:, : len(names)]

    def _align(self, names: tuple[str, ...], values: Array) -> Array:
        """Put `names` first. A column that has gone is kept until it has left the window."""
        columns = zip(self._names, self._values.swapaxes(0, 1), strict=True)
        kept = {name: column for name, column in columns if not np.isnan(column).all()}
        self._names = tuple(dict.fromkeys([*names, *kept]))
        past = len(self._time_s)
        both = np.full((past + len(values), len(self._names), *values.shape[2:]), np.nan)
        for name, column in kept.items():
            both[:past, self._names.index(name)] = column
        both[past:, : len(names)] = values
        self._values = both[:past]
        return both[past:]
