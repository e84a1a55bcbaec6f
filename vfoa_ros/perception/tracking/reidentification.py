"""Knowing someone again by place, size and clothing: after an absence, or after a mix-up."""

import math
from collections.abc import Sequence

import numpy as np

from vfoa_ros.perception.tracking.clothing import difference
from vfoa_ros.perception.tracking.track import KNOWN_CLOTHING_S, Seat, Subject

SETTLED_S = 0.5
"""Whoever keeps to one spot for this long is not passing by."""

# The most that clothing may differ. The less else speaks for someone, the closer it must be.
# One outfit mostly stays within 0.25 of itself; two others are mostly 0.3 to 0.7 apart.
MAX_DIFFERENCE = 0.5
_REAPPEARING_DIFFERENCE = 0.35
_BY_STAYING_S = ((SETTLED_S, 2.0, 5.0), (0.17, 0.25, 0.42))
_BY_SITTING_S = ((0.25, 0.5, 2.0, 3.0), (0.17, 0.21, 0.25, 0.45))
# A restless child never stays, but unlike a passer-by does not leave either.
_BY_TIME_IN_VIEW_S = ((8.0, 20.0), (0.17, 0.33))

_SAME_SPOT_FACES = 1.5
_SAME_SPOT_SIZE_RATIO = 1.4
_SAME_HEAD_RATIO = 1.15
_SEAT_DEPTH_M = 0.2
_BRIEF_ABSENCE_S = 2.0
_COVERED_S = 5.0
_FIRST_IMPRESSION_S = 0.15
_ABSENT_DIFFERENCE = 0.35
_RIVAL_MARGIN = 0.15
_MIX_UP_MARGIN = 0.12


def lookalikes(newcomer: Subject, missing: Sequence[Subject]) -> list[Subject]:
    """Those whom a newcomer may be: not someone whose clothes fit far worse than another's."""
    unlike = {s: difference(newcomer.identity.clothing, s.identity.clothing) for s in missing}
    best = min((value for value in unlike.values() if value is not None), default=0)
    return [subject for subject in missing if (unlike[subject] or 0) < best + _RIVAL_MARGIN]


def return_cost(newcomer: Subject, missing: Subject, now_s: float) -> float | None:
    """How unlike a missing person a newcomer is; None if they are not the same."""
    last_s = missing.sure_s if missing.sighting else missing.proven_s
    if last_s >= newcomer.born_s:
        return None
    is_brief = newcomer.born_s - missing.seen_s < _BRIEF_ABSENCE_S
    distance = missing.faces_from(newcomer.centre, now_s)
    if missing.sure_at is not None and is_brief:
        distance = min(distance, math.dist(newcomer.centre, missing.sure_at) / missing.height)
    same_spot = (
        distance < _SAME_SPOT_FACES
        and _ratio(newcomer.height, missing.height) < _SAME_SPOT_SIZE_RATIO
    )
    head_ratio = _ratio(newcomer.identity.face_height_m, missing.identity.face_height_m)
    # A face that is still half hidden has a wrong size, so only a long absence asks for it.
    if head_ratio > _SAME_HEAD_RATIO and not (is_brief and same_spot):
        return None
    unlike = difference(newcomer.identity.clothing, missing.identity.clothing)
    if unlike is None:
        # With no clothing in view, only the place is left, or staying for long.
        needed_s = (0 if is_brief else SETTLED_S) if same_spot else 4 * SETTLED_S
        return 1 + distance if newcomer.staying_s >= needed_s else None
    if is_brief and (lately := difference(newcomer.clothing, missing.clothing)) is not None:
        unlike = min(unlike, lately)
    if unlike >= _most_difference(newcomer, missing, same_spot, is_brief):
        return None
    return unlike + math.log(head_ratio) + 0.02 * min(distance, 10)


def _most_difference(newcomer: Subject, missing: Subject, same_spot: bool, is_brief: bool) -> float:
    if same_spot and is_brief:
        return MAX_DIFFERENCE
    in_view_s = newcomer.seen_s - newcomer.born_s
    # Strangers come in from the side. Whoever turns up in mid-room, where or just when someone
    # vanished, has come out from behind something.
    has_turned_up = newcomer.staying_s >= in_view_s and not _is_at_edge(newcomer)
    if has_turned_up and (same_spot or is_brief):
        return _REAPPEARING_DIFFERENCE
    if in_view_s < _FIRST_IMPRESSION_S:
        return 0.0
    ramp = _BY_SITTING_S if _is_in_seat(newcomer, missing.seat) else _BY_STAYING_S
    by_staying = np.interp(newcomer.staying_s, *ramp)
    return float(max(by_staying, np.interp(in_view_s, *_BY_TIME_IN_VIEW_S)))


def _is_in_seat(subject: Subject, seat: Seat | None) -> bool:
    if seat is None or math.dist(subject.centre, seat.centre) > seat.height:
        return False
    if seat.depth_m and subject.sighting and subject.sighting.depth_m:
        return abs(seat.depth_m - subject.sighting.depth_m) < _SEAT_DEPTH_M
    return _ratio(subject.height, seat.height) < _SAME_HEAD_RATIO


def _is_at_edge(subject: Subject) -> bool:
    width = subject.sighting.frame.camera.width if subject.sighting else 0
    return bool(
        min(subject.centre[0], width - subject.centre[0]) < _SAME_SPOT_FACES * subject.height
    )


def may_be_carried_off(subject: Subject, now_s: float) -> bool:
    """Whether a track without a face may have left with whatever covered that face."""
    is_covered = not (subject.shows_face or subject.torso.is_back_turned(now_s))
    return is_covered and now_s - subject.sure_s < _COVERED_S


def are_mixed_up(a: Subject, b: Subject) -> bool:
    """Whether each well-known outfit of the two is now clearly on the other one."""
    gains = []
    for owner, other in ((a, b), (b, a)):
        if owner.identity.clothing_s < KNOWN_CLOTHING_S:
            continue
        on_owner, on_other = (
            difference(wearer.clothing, owner.identity.clothing)
            if wearer.sighting
            else _ABSENT_DIFFERENCE
            for wearer in (owner, other)
        )
        if on_owner is None or on_other is None:
            return False
        gains.append(on_owner - on_other)
    return min(gains, default=0) > _MIX_UP_MARGIN and sum(gains) > 3 * _MIX_UP_MARGIN


def _ratio(a: float | None, b: float | None) -> float:
    return max(a, b) / min(a, b) if a and b else 1.0
