"""Knowing someone again by place, size and clothing: after an absence, or after a mix-up."""

import math

import numpy as np

from vfoa_ros.perception.people.clothing import difference
from vfoa_ros.perception.people.subject import Subject

SETTLED_S = 0.5
"""Whoever keeps to one spot for this long is not passing by."""

# The most that clothing may differ. The less else speaks for someone, the closer it must be.
# One outfit mostly stays within 0.2 of its mean; two different ones are 0.3 to 0.7 apart.
MAX_DIFFERENCE = 0.45
_STAYING_S = (SETTLED_S, 2.0, 6.0)
_DIFFERENCE_BY_STAYING = (0.2, 0.24, 0.38)
_SAME_SPOT_ALLOWANCE = 0.07

_SAME_SPOT_FACES = 1.5
_SAME_SPOT_SIZE_RATIO = 1.4
_SAME_HEAD_RATIO = 1.15
_BRIEF_ABSENCE_S = 2.0
_COVERED_S = 5.0
_FIRST_IMPRESSION_S = 0.15
_KNOWN_CLOTHING_S = 1.0
_ABSENT_DIFFERENCE = 0.35
_MIX_UP_MARGIN = 0.12


def return_cost(newcomer: Subject, absent: Subject, now_s: float) -> float | None:
    """How unlike an absent person a newcomer is; None if they are not the same."""
    if absent.proven_s >= newcomer.born_s:
        return None
    head_ratio = _ratio(newcomer.identity.face_height_m, absent.identity.face_height_m)
    is_brief = newcomer.born_s - absent.seen_s < _BRIEF_ABSENCE_S
    distance = absent.faces_from(newcomer.centre, now_s)
    same_spot = (
        distance < _SAME_SPOT_FACES
        and _ratio(newcomer.height, absent.height) < _SAME_SPOT_SIZE_RATIO
    )
    # A face that is still half hidden has a wrong size, so only a long absence asks for it.
    if head_ratio > _SAME_HEAD_RATIO and not (is_brief and same_spot):
        return None
    settled = newcomer.staying_s >= SETTLED_S
    unlike = difference(newcomer.identity.clothing, absent.identity.clothing)
    if unlike is None:
        # With no clothing in view, only the place is left, or staying long with no rival claim.
        known = same_spot and (settled or is_brief)
        return 1 + distance if known or newcomer.staying_s >= 4 * SETTLED_S else None
    if is_brief and (lately := difference(newcomer.clothing, absent.clothing)) is not None:
        unlike = min(unlike, lately)
    if not same_spot and now_s - newcomer.born_s < _FIRST_IMPRESSION_S:
        return None
    limit = float(np.interp(newcomer.staying_s, _STAYING_S, _DIFFERENCE_BY_STAYING))
    if same_spot and is_brief:
        limit = MAX_DIFFERENCE
    elif same_spot and settled:
        limit += _SAME_SPOT_ALLOWANCE
    return unlike + math.log(head_ratio) + 0.02 * min(distance, 10) if unlike < limit else None


def was_carried_off(faceless: Subject, newcomer: Subject) -> bool:
    """Whether a track left with whatever covered a face, and that face is still in its place."""
    if faceless.shows_face or faceless.sure_at is None or not newcomer.shows_face:
        return False
    return (
        0 < newcomer.born_s - faceless.sure_s < _COVERED_S
        and math.dist(newcomer.centre, faceless.sure_at) < _SAME_SPOT_FACES * newcomer.height
        and (difference(newcomer.clothing, faceless.identity.clothing) or 0) < MAX_DIFFERENCE
    )


def are_mixed_up(a: Subject, b: Subject) -> bool:
    """Whether each well-known outfit of the two is now clearly on the other one."""
    gains = []
    for owner, other in ((a, b), (b, a)):
        if owner.identity.clothing_s < _KNOWN_CLOTHING_S:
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
