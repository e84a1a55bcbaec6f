"""Averaging over time."""

import numpy as np

from vfoa_ros.core.geometry import Array


class LeakySum:
    """A sum over the frames so far, in which each fades with its age. Time may run backward."""

    def __init__(self) -> None:
        self._time_s = np.inf
        self._names: tuple[str, ...] = ()
        self._sum = np.empty(0)

    def feed(
        self, names: tuple[str, ...], time_s: Array, values: Array, fade_s: Array | float
    ) -> Array:
        """Values are (n, columns, ...). NaN restarts that sum, and comes back as zero."""
        total = self._carried(names, values.shape[1:])
        elapsed = np.abs(time_s - np.concatenate([[self._time_s], time_s[:-1]]))
        known = ~np.isnan(values)
        kept = np.exp(-elapsed.reshape(-1, *[1] * (values.ndim - 1)) / fade_s) * known
        sums = np.where(known, values, 0.0)
        for row, keep in zip(sums, kept, strict=True):
            row += keep * total
            total = row
        self._time_s, self._names, self._sum = time_s[-1], names, total.copy()
        return sums

    def _carried(self, names: tuple[str, ...], shape: tuple[int, ...]) -> Array:
        if names == self._names:
            return self._sum
        before = dict(zip(self._names, self._sum, strict=True))
        return np.array([before.get(name, np.zeros(shape[1:])) for name in names])
