"""Each frame's probabilities before smoothing, from a calibration that keeps up with the person."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Any
from zlib import crc32

import numpy as np

from vfoa_ros.core.geometry import Array, Vector
from vfoa_ros.core.timeline import Indices
from vfoa_ros.inference.adaptive.bearings import Bearings, bearings_of
from vfoa_ros.inference.adaptive.calibration import Calibration
from vfoa_ros.inference.adaptive.learning import calibrate
from vfoa_ros.inference.adaptive.mixture import Mixture
from vfoa_ros.inference.adaptive.noise import SAMPLE_S
from vfoa_ros.inference.adaptive.priors import PRIORS
from vfoa_ros.inference.view import View

_WINDOW_SAMPLES = 720
"""Three minutes of being seen."""
_LIVE_REFIT_SAMPLES, _OFFLINE_REFIT_SAMPLES = 32, 180


@dataclass(frozen=True, eq=False)
class Evidence:
    view: View
    bearings: Bearings
    probabilities: Array
    """(n, k + 1)."""
    weight: Array
    """(n,) how much each frame counts beside its neighbours."""
    fade_s: Array
    """(n,) the time constant of the average."""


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
    """Evidence that uses no later frame."""

    def __init__(self) -> None:
        self.calibration = self._shown = Calibration()
        self._window: list[Bearings] = []
        self._sampler = _Sampler()
        self._samples = 0
        self._next_refit = 2

    def feed(self, view: View) -> Evidence:
        bearings, picked = self._sampler.feed(view)
        if self._shown.targets.names != view.names:
            self._shown = self.calibration.for_names(view.names)
        stretches = [(0, self._shown)]
        while len(picked):
            due = self._next_refit - self._samples
            taken, picked = picked[:due], picked[due:]
            self._window.append(bearings.rows(taken))
            self._samples += len(taken)
            if len(taken) == due:
                self._refit(view.person)
                self._shown = self.calibration.for_names(view.names)
                stretches.append((int(taken[-1]), self._shown))
        return _evidence(view, bearings, stretches)

    def state(self) -> dict[str, Any]:
        return {"calibration": self.calibration.state(), "samples": self._next_refit}

    def restore(self, state: dict[str, Any]) -> None:
        """The samples are lost, so the calibration holds until there are enough new ones."""
        self.calibration = self._shown = Calibration.restored(state["calibration"])
        self._next_refit = self._samples + min(state["samples"], _WINDOW_SAMPLES // 3)

    def _refit(self, person: str) -> None:
        window = Bearings.joined(self._window).rows(slice(-_WINDOW_SAMPLES, None)).without_absent()
        self.calibration, self._window = calibrate(window, len(window) - 1), [window]
        # Each name has its own period, so that people are rarely refitted in the same frame.
        period = _LIVE_REFIT_SAMPLES - crc32(person.encode()) % 8
        self._next_refit += min(self._samples // 4 + 1, period)


class EvidenceSmoother:
    """Evidence from calibrations that each look as far ahead as back."""

    def __init__(self, views: Callable[[], Iterable[View]]) -> None:
        self._views = views
        samples = Bearings.joined([b.rows(picked) for b, picked in map(_Sampler().feed, views())])
        self.calibrations: list[Calibration] = []
        for start in range(0, len(samples), _OFFLINE_REFIT_SAMPLES):
            middle = (start + min(start + _OFFLINE_REFIT_SAMPLES, len(samples))) // 2
            first = max(min(middle - _WINDOW_SAMPLES // 2, len(samples) - _WINDOW_SAMPLES), 0)
            window = samples.rows(slice(first, first + _WINDOW_SAMPLES)).without_absent()
            self.calibrations.append(calibrate(window, middle - first))
        self._starts_s = samples.time_s[::_OFFLINE_REFIT_SAMPLES]

    def __iter__(self) -> Iterator[Evidence]:
        sampler = _Sampler()
        for view in self._views():
            bearings, _ = sampler.feed(view)
            which = np.searchsorted(self._starts_s, bearings.time_s, side="right") - 1
            stretches = [
                (row, self.calibrations[index].for_names(bearings.names))
                for index, row in zip(*np.unique(which, return_index=True), strict=True)
            ]
            yield _evidence(view, bearings, stretches)


def _evidence(view: View, bearings: Bearings, stretches: list[tuple[int, Calibration]]) -> Evidence:
    """Each calibration holds from its row until the next one's."""
    count = len(bearings)
    probabilities = np.empty((count, len(bearings.names) + 1))
    weight, fade_s = np.empty((2, count))
    for (start, calibration), (end, _) in pairwise([*stretches, (count, stretches[-1][1])]):
        if start < end:
            rows, noise = slice(start, end), calibration.noise
            part = bearings if end - start == count else bearings.rows(rows)
            found = Mixture(part, calibration).e_step(calibration).targets
            trust = 1 / (1 + (part.error_deg / PRIORS.doubtful_error_deg) ** 2)
            trust *= 1 - PRIORS.rough_doubt * noise.roughness
            found = part.share + trust * (found - part.share)
            probabilities[rows, :-1] = found.T
            probabilities[rows, -1] = np.maximum(1 - found.sum(axis=0), 0)
            weight[rows] = 1 / noise.sensor_variance(part)
            fade_s[rows] = noise.fade_s
    return Evidence(view, bearings, probabilities, weight, fade_s)
