"""Handing out the scene's names by a box, a starting place, stature or a worn colour."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from vfoa_ros.core.geometry import Vector
from vfoa_ros.core.scene import PersonSpec, PixelBox
from vfoa_ros.perception.assignment import best_pairs
from vfoa_ros.perception.detection.clothing import share_of
from vfoa_ros.perception.detection.head import Detection
from vfoa_ros.perception.tracking.track import Track

NEAR_M = 0.75
# Without depth, distance rests on a guessed head size and often a guessed lens.
_GUESSED_DISTANCE_WEIGHT = 0.25
_MIN_COLOR_SHARE = 0.2
_MIN_STATURE_GAP_M = 0.03
_TALLER_M_PER_LOG_SIZE = 0.3


def assign_roles(
    roles: Mapping[str, PersonSpec],
    candidates: Sequence[Track],
    cast_already: Sequence[Track],
    up: Vector,
) -> dict[str, Track]:
    """Who takes which open role. Stature is also judged against those who have one already."""
    everyone = [track.detection for track in (*candidates, *cast_already)]
    cued = [name for name, spec in roles.items() if _has_cue(spec)]
    chosen = best_pairs(
        cued, candidates, lambda name, track: _fit(roles[name], track.detection, everyone, up)
    )
    waiting = [roles[name] for name in cued if name not in chosen]
    plain = [name for name in roles if name not in cued]
    rest = [track for track in candidates if track not in chosen.values()]
    # Someone left over may yet turn out to be the shortest, or one too many may wear the colour.
    if waiting and (len(rest) > len(plain) or any(spec.stature for spec in waiting)):
        return chosen
    nearest = sorted(rest, key=lambda track: (not track.detection.face, -track.last.height))
    left_to_right = sorted(nearest[: len(plain)], key=lambda track: track.last.centre[0])
    return chosen | dict(zip(plain, left_to_right, strict=False))


def in_boxes(roles: Mapping[str, PersonSpec], tracks: Sequence[Track]) -> dict[str, Track]:
    """Whose head is in each role's box."""
    return best_pairs(
        list(roles), tracks, lambda name, track: _box_fit(roles[name].box, track.detection)
    )


def _has_cue(spec: PersonSpec) -> bool:
    return bool(spec.box or spec.near or spec.stature or spec.wears)


def _fit(spec: PersonSpec, seen: Detection, everyone: Sequence[Detection], up: Vector) -> float:
    """Higher for a better fit; zero unless every cue holds."""
    fit = _box_fit(spec.box, seen) if spec.box else 1.0
    if spec.near and not spec.box:
        fit *= max(1 - (_distance_m(seen, spec) / NEAR_M), 0)
    if spec.wears:
        share = max((share_of(spec.wears, colors) for colors in seen.worn_colors), default=0)
        fit *= share * (share >= _MIN_COLOR_SHARE)
    if spec.stature:
        sign = 1 if spec.stature == "tallest" else -1
        gaps = [sign * _taller_m(seen, other, up) for other in everyone if other is not seen]
        fit *= min(gaps, default=0) >= _MIN_STATURE_GAP_M
    return fit


def _taller_m(a: Detection, b: Detection, up: Vector) -> float:
    """How much higher the eyes of one are."""
    at_a, at_b = a.position(), b.position()
    gap_m = (at_a - at_b) @ up
    if a.depth_m and b.depth_m:
        return float(gap_m)
    # The head that looks smaller is further away, or just as likely beside the other and a child's.
    side_by_side_m = (at_a / at_a[2] - at_b / at_b[2]) @ up * min(at_a[2], at_b[2])
    return (
        float(gap_m + side_by_side_m + _TALLER_M_PER_LOG_SIZE * math.log(a.height / b.height)) / 2
    )


def _box_fit(box: PixelBox | None, seen: Detection) -> float:
    """A box may be drawn around the head or the whole person. The head is at its top either way."""
    u, v = seen.centre
    if box is None or not (box.left <= u <= box.right and box.top <= v <= box.bottom):
        return 0.0
    expected = (box.left + box.right) / 2, min(box.top + seen.height, (box.top + box.bottom) / 2)
    return seen.height / (seen.height + math.dist(seen.centre, expected))


def _distance_m(seen: Detection, spec: PersonSpec) -> float:
    position, place = seen.position(spec.head_width), np.array(spec.near)
    if seen.depth_m is not None or place[2] <= 0:
        return math.dist(position, place)
    sideways = math.dist(position * place[2] / position[2], place)
    return math.hypot(sideways, _GUESSED_DISTANCE_WEIGHT * (position[2] - place[2]))
