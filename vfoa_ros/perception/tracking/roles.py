"""Handing out the scene's names by starting place, stature or a worn colour."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from vfoa_ros.core.geometry import Vector
from vfoa_ros.core.scene import PersonSpec
from vfoa_ros.perception.tracking.association import cheapest_pairs
from vfoa_ros.perception.tracking.clothing import share_of
from vfoa_ros.perception.tracking.detection import Sighting
from vfoa_ros.perception.tracking.track import Subject

NEAR_M = 0.75
# Without depth, distance rests on a guessed head size and often a guessed lens.
_GUESSED_DISTANCE_WEIGHT = 0.25
_MIN_COLOR_SHARE = 0.2
_MIN_STATURE_GAP_M = 0.03


def assign_roles(
    roles: Mapping[str, PersonSpec],
    candidates: Sequence[Subject],
    cast_already: Sequence[Subject],
    up: Vector,
) -> dict[str, Subject]:
    """Who takes which open role. Stature is also judged against those who have one already."""
    seen = {
        subject: subject.sighting for subject in (*candidates, *cast_already) if subject.sighting
    }
    chosen = cheapest_pairs(
        (cost, name, subject)
        for name, spec in roles.items()
        if _has_cue(spec)
        for subject in candidates
        if (cost := _cost(spec, seen[subject], list(seen.values()), up)) is not None
    )
    waiting = [spec for name, spec in roles.items() if _has_cue(spec) and name not in chosen]
    plain = [name for name, spec in roles.items() if not _has_cue(spec)]
    rest = [subject for subject in candidates if subject not in chosen.values()]
    # Someone left over may yet turn out to be the shortest, or one too many may wear the colour.
    if waiting and (len(rest) > len(plain) or any(spec.stature for spec in waiting)):
        return chosen
    nearest = sorted(rest, key=lambda subject: -subject.height)[: len(plain)]
    left_to_right = sorted(nearest, key=lambda subject: subject.centre[0])
    return chosen | dict(zip(plain, left_to_right, strict=False))


def _has_cue(spec: PersonSpec) -> bool:
    return bool(spec.near or spec.stature or spec.wears)


def _cost(
    spec: PersonSpec, sighting: Sighting, everyone: Sequence[Sighting], up: Vector
) -> float | None:
    """Lower for a better fit; None unless every cue holds."""
    cost = 0.0
    if spec.near:
        cost += _distance_m(sighting, spec) / NEAR_M
        if cost > 1:
            return None
    if spec.wears:
        share = max((share_of(spec.wears, colors) for colors in sighting.worn_colors), default=0)
        if share < _MIN_COLOR_SHARE:
            return None
        cost -= share
    if spec.stature:
        upward = up if spec.stature == "tallest" else -up
        own = sighting.position() @ upward
        others = [other.position() @ upward for other in everyone if other is not sighting]
        if not others or own < max(others) + _MIN_STATURE_GAP_M:
            return None
    return cost


def _distance_m(sighting: Sighting, spec: PersonSpec) -> float:
    position, place = sighting.position(spec.head_width), np.array(spec.near)
    if sighting.depth_m is not None or place[2] <= 0:
        return math.dist(position, place)
    sideways = math.dist(position * place[2] / position[2], place)
    return math.hypot(sideways, _GUESSED_DISTANCE_WEIGHT * (position[2] - place[2]))
