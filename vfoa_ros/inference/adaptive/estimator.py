"""The adaptive estimator: evidence from each person's own calibration, averaged over time."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from vfoa_ros.core.geometry import Array
from vfoa_ros.core.records import ELSEWHERE
from vfoa_ros.core.timeline import Timeline
from vfoa_ros.inference.adaptive.evidence import Evidence, Follower, Review
from vfoa_ros.inference.adaptive.smoothing import LeakySum
from vfoa_ros.inference.estimator import ViewEstimator, seen_views
from vfoa_ros.inference.view import View


class Adaptive(ViewEstimator):
    name = "adaptive"

    def __init__(self) -> None:
        super().__init__()
        self.reset()

    def reset(self):
        super().reset()
        self._people = {}

    def follow(self, view: View) -> Array:
        if view.person not in self._people:
            self._people[view.person] = Follower(), LeakySum()
        f, s = self._people[view.person]
        e = f.feed(view)
        return _norm(s.feed((*view.names, ELSEWHERE), view.time_s, _w(e), e.fade_s[:, None]))

    def review(self, timeline: Timeline, person: str) -> Iterator[Array]:
        parts = [
            ((*e.bearings.names, ELSEWHERE), e.bearings.time_s.copy(), _w(e), e.fade_s[:, None])
            for e in Review(lambda: seen_views(timeline, person))
        ]
        a, b = LeakySum(), LeakySum()
        back = [b.feed(n, t[::-1], w[::-1], f[::-1])[::-1] for n, t, w, f in parts[::-1]][::-1]
        return (_norm(a.feed(*p) + x - np.nan_to_num(p[2])) for p, x in zip(parts, back))


def _w(e):
    w = e.probabilities * e.weight[:, None]
    w[:, :-1][e.bearings.share == 0] = np.nan
    return w


def _norm(s):
    return s / s.sum(axis=1, keepdims=True)
