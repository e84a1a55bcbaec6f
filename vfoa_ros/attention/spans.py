"""Stretches of time, as (n, 2) arrays of half-open starts and ends in seconds."""

from collections.abc import Iterable
from typing import Protocol

import numpy as np
from numpy.typing import ArrayLike, NDArray

from vfoa_ros.core.geometry import Array

Spans = Array

TINY_S = 2e-6
"""Less than this is rounding, not time."""


def union(spans: ArrayLike) -> Spans:
    """The same time, sorted and with nothing overlapping or touching."""
    pairs = np.asarray(spans, dtype=np.float64).reshape(-1, 2)
    pairs = pairs[pairs[:, 1] > pairs[:, 0]]
    if not len(pairs):
        return pairs
    starts, ends = pairs[np.argsort(pairs[:, 0])].T
    ends = np.maximum.accumulate(ends)
    apart = starts[1:] > ends[:-1] + TINY_S
    return np.column_stack([starts[np.append(True, apart)], ends[np.append(apart, True)]])


def seconds_within(spans: Spans, window: Spans) -> Array:
    """How much of each span lies in the window, which must be a `union`."""
    if not len(window):
        return np.zeros(len(spans))
    lengths = window[:, 1] - window[:, 0]
    after = np.cumsum(lengths)
    elapsed = np.interp(spans, window.ravel(), np.column_stack([after - lengths, after]).ravel())
    seconds = elapsed[:, 1] - elapsed[:, 0]
    return np.where(seconds > TINY_S, seconds, 0.0)


def total_within(spans: Spans, window: Spans) -> float:
    return float(seconds_within(spans, window).sum())


def holds(window: Spans, time_s: Array) -> NDArray[np.bool_]:
    """Whether each time lies in the window, which must be a `union`."""
    return (np.searchsorted(window.ravel(), time_s + TINY_S, side="right") % 2).astype(np.bool_)


def covered(unions: Iterable[Spans], at_least: int) -> Spans:
    """The time that lies in at least so many of the unions."""
    starts, ends = np.concatenate([np.empty((0, 2)), *unions]).T
    edges = np.concatenate([ends, starts])
    order = np.argsort(edges, kind="stable")
    depth = np.cumsum(np.repeat([-1, 1], len(starts))[order])
    pieces = np.column_stack([edges[order][:-1], edges[order][1:]])[depth[:-1] >= at_least]
    joined = union(pieces)
    return np.asarray(joined[joined[:, 1] - joined[:, 0] > TINY_S])


def intersection(one: Spans, other: Spans) -> Spans:
    """Of two unions."""
    return covered([one, other], at_least=2)


def without(spans: Spans, removed: Spans) -> Spans:
    """The difference of two unions."""
    if not len(removed):
        return spans
    return intersection(
        spans, np.concatenate([[-np.inf], removed.ravel(), [np.inf]]).reshape(-1, 2)
    )


def length_s(spans: Spans) -> float:
    """Of a union."""
    return float((spans[:, 1] - spans[:, 0]).sum())


class _Timed(Protocol):
    @property
    def start_s(self) -> float: ...
    @property
    def end_s(self) -> float: ...


def spans_of(events: Iterable[_Timed]) -> Spans:
    return np.array([(event.start_s, event.end_s) for event in events]).reshape(-1, 2)
