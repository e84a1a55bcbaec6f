"""Each frame's probabilities before smoothing, from a calibration that keeps up with the person."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice, pairwise
from zlib import crc32

import numpy as np

from vfoa_ros.core.geometry import Array, Vector
from vfoa_ros.core.timeline import Indices
from vfoa_ros.inference.adaptive.bearings import Bearings, bearings_of
from vfoa_ros.inference.adaptive.calibration import Calibration
from vfoa_ros.inference.adaptive.learning import SAMPLE_S, WINDOW_SAMPLES, calibrate, refinements
from vfoa_ros.inference.view import View

_FADE_S_PER_DEG = 0.05
_LONGEST_FADE_S = 0.5
_ROUGH_DOUBT = 0.15
"""The chance, in a rough set-up, that the calibration itself is wrong. It changes no decision."""
_LIVE_REFIT_SAMPLES, _OFFLINE_REFIT_SAMPLES = 12, 120
_REFINEMENTS_PER_FRAME = 2


@dataclass(frozen=True, eq=False)
class Evidence:
    view: View
    bearings: Bearings
    probabilities: Array
    """(n, k + 1)."""
    weight: Array
    """(n,) how much each frame counts beside its neighbours."""
    fade_s: Array
    """(n,) how long its say lasts: the noisier the gaze, the longer."""


class _Sampler:
    """Turns consecutive views into bearings, and picks the frames to learn from."""

    def __init__(self) -> None:
        self._looked: Vector | None = None
        self._slot = np.nan

    def feed(self, view: View) -> tuple[Bearings, Indices]:
        bearings = bearings_of(view, self._looked)
        slots = np.floor(view.time_s / SAMPLE_S + 1e-6)
        picked = np.flatnonzero(slots != np.concatenate([[self._slot], slots[:-1]]))
        self._looked, self._slot = view.looking[-1].copy(), slots[-1]
        return bearings, picked


class EvidenceFilter:
    """Evidence that uses no later frame.

    A refit starts at one sample and takes effect at the next. Live, its work is spread over the
    frames between the two, so that no frame is late; the result is the same.
    """

    def __init__(self) -> None:
        self.calibration = Calibration()
        self._window: deque[Bearings] = deque(maxlen=WINDOW_SAMPLES)
        self._sampler = _Sampler()
        self._samples = 0
        self._until_refit = 2
        self._refit: Iterator[Calibration] | None = None
        self._refined = self.calibration
        self._shown = self.calibration, self.calibration

    def feed(self, view: View) -> Evidence:
        bearings, picked = self._sampler.feed(view)
        stretches = [(0, self._selected(view.names))]
        for row in picked.tolist():
            if self._refit is not None:
                self._refine(None)
                self.calibration, self._refit = self._refined, None
                stretches.append((row, self._selected(view.names)))
            self._window.append(bearings.rows(np.array([row])))
            self._samples += 1
            self._until_refit -= 1
            if self._until_refit == 0:
                # Each name has its own turn, so that people are not all refitted in one frame.
                turn = (self._samples + crc32(view.person.encode())) % _LIVE_REFIT_SAMPLES
                self._until_refit = min(self._samples // 6 + 1, _LIVE_REFIT_SAMPLES - turn)
                self._refit = refinements(list(self._window), len(self._window) - 1)
        self._refine(_REFINEMENTS_PER_FRAME)
        return _evidence(view, bearings, stretches)

    def _refine(self, steps: int | None) -> None:
        for refined in islice(self._refit or (), steps):
            self._refined = refined

    def _selected(self, names: tuple[str, ...]) -> Calibration:
        """Kept from frame to frame, as the columns rarely change."""
        if self._shown[0] is not self.calibration or self._shown[1].targets.names != names:
            self._shown = self.calibration, _for_names(self.calibration, names)
        return self._shown[1]


class Review:
    """Evidence from calibrations that each look as far ahead as back."""

    def __init__(self, views: Callable[[], Iterable[View]]) -> None:
        self._views = views
        sampler = _Sampler()
        samples = [
            bearings.rows(np.array([row]))
            for bearings, picked in map(sampler.feed, views())
            for row in picked
        ]
        self.calibrations: list[Calibration] = []
        starts = range(0, len(samples), _OFFLINE_REFIT_SAMPLES)
        for start in starts:
            middle = (start + min(start + _OFFLINE_REFIT_SAMPLES, len(samples))) // 2
            first = max(min(middle - WINDOW_SAMPLES // 2, len(samples) - WINDOW_SAMPLES), 0)
            window = samples[first : first + WINDOW_SAMPLES]
            self.calibrations.append(calibrate(window, middle - first))
        self._starts_s = np.array([samples[start].time_s[0] for start in starts])

    def __iter__(self) -> Iterator[Evidence]:
        sampler = _Sampler()
        for view in self._views():
            bearings, _ = sampler.feed(view)
            which = np.searchsorted(self._starts_s, bearings.time_s, side="right") - 1
            stretches = [
                (row, _for_names(self.calibrations[index], bearings.names))
                for index, row in zip(*np.unique(which, return_index=True), strict=True)
            ]
            yield _evidence(view, bearings, stretches)


def _for_names(calibration: Calibration, names: tuple[str, ...]) -> Calibration:
    return replace(calibration, targets=calibration.targets.select(names))


def _evidence(view: View, bearings: Bearings, stretches: list[tuple[int, Calibration]]) -> Evidence:
    """Each calibration holds from its row until the next one's."""
    count = len(bearings)
    probabilities = np.empty((count, len(bearings.names) + 1))
    weight, fade_s = np.empty((2, count))
    for (start, calibration), (end, _) in pairwise([*stretches, (count, stretches[-1][1])]):
        if start < end:
            rows, noise = slice(start, end), calibration.noise
            part = bearings.rows(rows)
            found = calibration.explain(calibration.frames(part)).probabilities
            possible = found > 0
            even = possible / possible.sum(axis=1, keepdims=True)
            probabilities[rows] = found + noise.between(0.0, _ROUGH_DOUBT) * (even - found)
            weight[rows] = 1 / noise.sensor_variance(part)
            fade_s[rows] = min(_FADE_S_PER_DEG * noise.gaze_deg + 1e-3, _LONGEST_FADE_S)
    return Evidence(view, bearings, probabilities, weight, fade_s)
