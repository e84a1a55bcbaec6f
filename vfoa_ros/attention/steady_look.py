"""Finds a steady look that could be at a target to which someone's attention is being drawn."""

import math
from collections import deque
from typing import NamedTuple

import numpy as np

from vfoa_ros.core.geometry import Vector, angle_deg, unit
from vfoa_ros.core.records import Person, Snapshot

_STEADY_NS = 600_000_000
# A blink does not break a look.
_MAX_GAP_NS = 250_000_000
# An uncalibrated gaze is never known better than this, whatever perception states.
_LEAST_SIGMA_DEG = 10.0
_REACH_SIGMAS = 2.0
# Drawing attention to a target makes it this many times as likely as another.
_PRIOR_ODDS = 5.0
_HEAD_SIZE_M = 0.2


class SteadyLook(NamedTuple):
    stamp_ns: int
    """Of its middle frame."""
    error_deg: float
    """From its mean direction to the target's centre."""
    probability: float
    """The mean that the estimator gave the target."""
    is_plausible: bool
    rival: str | None
    """Another target that explains it better."""


class _Sample(NamedTuple):
    stamp_ns: int
    direction: Vector
    sigma_deg: float
    probability: float


class SteadyLookFinder:
    """Dispersion-based detection, with a threshold that grows with the gaze's stated error."""

    def __init__(self, person: str, target: str) -> None:
        self.nearest: SteadyLook | None = None
        """The steady look so far that came closest to the target."""
        self._person, self._target = person, target
        self._samples: deque[_Sample] = deque()

    def step(self, snapshot: Snapshot, probability: float) -> SteadyLook | None:
        """The steady look that ends with this frame, if any."""
        person = next((p for p in snapshot.people if p.name == self._person), None)
        if (
            person is None
            or person.position is None
            or not self._add(snapshot, person, probability)
        ):
            return None
        samples = list(self._samples)
        directions = np.array([sample.direction for sample in samples])
        sigma_deg = float(np.mean([sample.sigma_deg for sample in samples]))
        early, late = (unit(half.mean(axis=0)) for half in np.array_split(directions, 2))
        mean = unit(early + late)
        spread_deg = float(np.median(angle_deg(directions, mean)))
        if max(float(angle_deg(early, late)), spread_deg) > sigma_deg / 2:
            return None
        places = snapshot.places
        if self._target not in places or self._target == self._person:
            return None
        misses = _misses_deg(snapshot, person.name, mean)
        best = min(misses, key=misses.__getitem__)
        log_ratio = (misses[self._target] ** 2 - misses[best] ** 2) / (2 * sigma_deg**2)
        rival = best if log_ratio > math.log(_PRIOR_ODDS) else None
        look = SteadyLook(
            samples[len(samples) // 2].stamp_ns,
            float(angle_deg(mean, places[self._target] - person.position)),
            float(np.mean([sample.probability for sample in samples])),
            misses[self._target] <= _REACH_SIGMAS * sigma_deg and rival is None,
            rival,
        )
        if self.nearest is None or look.error_deg < self.nearest.error_deg:
            self.nearest = look
        return look

    def _add(self, snapshot: Snapshot, person: Person, probability: float) -> bool:
        """Whether the samples now span a whole look."""
        samples, now_ns = self._samples, snapshot.stamp_ns
        direction, error_deg = person.gaze, person.gaze_error_deg
        if direction is None:
            if samples:  # Head and eyes point differently, so they are not mixed.
                return False
            direction, error_deg = person.head, person.head_error_deg
        if direction is None:
            return False
        if samples and now_ns - samples[-1].stamp_ns > _MAX_GAP_NS:
            samples.clear()
        sigma_deg = max(_LEAST_SIGMA_DEG, error_deg or 0)
        samples.append(_Sample(now_ns, direction, sigma_deg, probability))
        while len(samples) > 1 and now_ns - samples[1].stamp_ns >= _STEADY_NS:
            samples.popleft()
        return now_ns - samples[0].stamp_ns >= _STEADY_NS


def _misses_deg(snapshot: Snapshot, person: str, direction: Vector) -> dict[str, float]:
    """By how much a look passes the edge of everything else in the room."""
    places = snapshot.places
    eyes = places.pop(person)
    sizes = {target.name: float(np.mean(target.size)) for target in snapshot.targets}
    misses = {}
    for name, place in places.items():
        radius = math.atan2(sizes.get(name, _HEAD_SIZE_M) / 2, math.dist(place, eyes))
        misses[name] = max(0.0, float(angle_deg(direction, place - eyes)) - math.degrees(radius))
    return misses
