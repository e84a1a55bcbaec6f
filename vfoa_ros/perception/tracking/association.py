"""Which head continues which person from a moment ago."""

import math
from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from typing import TypeVar

import numpy as np

from vfoa_ros.perception.tracking.clothing import difference
from vfoa_ros.perception.tracking.detection import Sighting
from vfoa_ros.perception.tracking.track import Subject

A = TypeVar("A", bound=Hashable)
B = TypeVar("B", bound=Hashable)

# The spread of a head around where it is expected, in face heights.
_SPREAD, _SPREAD_PER_S, _MAX_SPREAD = 0.2, 2.0, 1.0
_SIZE_SPREAD = 0.17
_DEPTH_M_PER_SPREAD = 0.3
_MAX_DEVIATIONS = 3.0
_OUTBID = 5.0
_CLOTHING_WEIGHT = 20.0
_UNKNOWN_CLOTHING = 0.3
# Someone who was missed must wear the same; ever more surely so as their place grows stale.
_MISSED_S, _MAX_UNLIKENESS = (0.3, 0.5), (0.5, 0.2)


def cheapest_pairs(options: Iterable[tuple[float, A, B]]) -> dict[A, B]:
    """Pairs taken in order of cost, each side at most once."""
    pairs: dict[A, B] = {}
    for _, a, b in sorted(options, key=lambda option: option[0]):
        if a not in pairs and b not in pairs.values():
            pairs[a] = b
    return pairs


def match(
    subjects: Sequence[Subject], sightings: Sequence[Sighting], now_s: float
) -> dict[Subject, Sighting]:
    options = [
        (cost, subject, sighting)
        for subject in subjects
        for sighting in sightings
        if (cost := _motion_cost(subject, sighting, now_s)) is not None
    ]
    best: dict[object, float] = {}
    for cost, *sides in options:
        best |= {side: min(best.get(side, cost), cost) for side in sides}
    # Two who sit side by side need not be told apart anew in every frame.
    options = [(cost, a, b) for cost, a, b in options if cost < max(best[a], best[b]) + _OUTBID]
    claims = Counter(side for _, *sides in options for side in sides)
    weighed = []
    for cost, subject, sighting in options:
        was_missed = subject.sighting is None
        # Clothing is read only where motion leaves a doubt.
        if was_missed or claims[subject] > 1 or claims[sighting] > 1:
            unlike = _unlikeness(subject, sighting)
            if was_missed and unlike > np.interp(
                now_s - subject.seen_s, _MISSED_S, _MAX_UNLIKENESS
            ):
                continue
            cost += _CLOTHING_WEIGHT * unlike
        weighed.append((cost, subject, sighting))
    return cheapest_pairs(weighed)


def _motion_cost(subject: Subject, sighting: Sighting, now_s: float) -> float | None:
    """Twice a negative log-likelihood; None where nobody could have moved so."""
    spread = min(_SPREAD + _SPREAD_PER_S * (now_s - subject.seen_s), _MAX_SPREAD)
    growth = abs(math.log(sighting.height / subject.height)) / _SIZE_SPREAD
    if max(subject.faces_from(sighting.centre, now_s) / spread, growth) > _MAX_DEVIATIONS:
        return None
    miss = math.dist(sighting.centre, subject.expected_centre(now_s)) / subject.height / spread
    cost = miss**2 + growth**2 + 4 * math.log(spread)
    if sighting.depth_m and subject.depth_m and subject.identity.face_height_m:
        cost += (
            min(
                abs(sighting.depth_m - subject.depth_m) / (_DEPTH_M_PER_SPREAD * spread),
                _MAX_DEVIATIONS,
            )
            ** 2
        )
    return cost


def _unlikeness(subject: Subject, sighting: Sighting) -> float:
    looks = (subject.clothing, subject.identity.clothing)
    found = [difference(sighting.clothing, look) for look in looks]
    return min((value for value in found if value is not None), default=_UNKNOWN_CLOTHING)
