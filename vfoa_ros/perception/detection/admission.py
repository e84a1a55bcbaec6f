"""How much evidence it takes to believe in a person whom nobody has seen yet."""

from collections.abc import Sequence

import numpy as np

from vfoa_ros.perception.detection.head import Detection

CLEAR_HEAD_SCORE = 0.8
"""Toys and lamps stay below this."""
CLEAR_BODY_SCORE = 0.6

# The least score of a head: on a clear body of its own, on any, and without one.
_ON_CLEAR_BODY_SCORE, _ON_BODY_SCORE, _ALONE_SCORE = 0.3, 0.45, 0.6
# In a turned or a closer view, knees and bags reach 0.8.
_OTHER_VIEW_SCORE = 0.85
# An infant's head is larger than this share of an adult's.
_TOY_SIZE_RATIO = 0.6


def is_person(
    seen: Detection, everyone: Sequence[Detection], clear_face_score: float, is_other_view: bool
) -> bool:
    face, head = seen.face, seen.head
    score, body = (head.score, head.body) if head else (0.0, None)
    if face and face.score >= clear_face_score:
        return True
    if score < CLEAR_HEAD_SCORE and any(_may_hold(other, seen) for other in everyone):
        return False
    if face and face.is_sure:
        return True
    if is_other_view:
        return body is not None and score >= _OTHER_VIEW_SCORE
    if body is None:
        return score >= _ALONE_SCORE
    return score >= (_ON_CLEAR_BODY_SCORE if body.score > CLEAR_BODY_SCORE else _ON_BODY_SCORE)


def _may_hold(person: Detection, thing: Detection) -> bool:
    """Whether something is smaller than a person's head, and within their reach, as a toy is."""
    if thing.height >= _TOY_SIZE_RATIO * person.height:
        return False
    sideways, down = (thing.centre - person.centre) / person.height
    if not (person.head and (body := person.head.body)):
        return bool(abs(sideways) < 2.5 and -0.7 < down < 5)
    is_by_body = (np.abs(thing.centre - body.centre) < body.size / 2 + thing.height).all()
    # Heads at the level of the face, or above it, are mostly those of people further back.
    return bool(is_by_body and (down > 0.5 or not (thing.head and thing.head.body)))
