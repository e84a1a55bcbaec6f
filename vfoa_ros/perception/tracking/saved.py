"""Who is who as JSON, so that names survive a restart. It holds no pixels."""

from typing import Annotated, Literal

import numpy as np
from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    NonNegativeFloat,
    PositiveFloat,
    PositiveInt,
    ValidationError,
)

from vfoa_ros.core.camera import Camera
from vfoa_ros.core.errors import InputError
from vfoa_ros.perception.detection.clothing import BINS
from vfoa_ros.perception.tracking.identity import Identity
from vfoa_ros.perception.tracking.likelihood import Appearance, HeadState
from vfoa_ros.perception.tracking.roster import Roster

# Long enough before the new start that nobody counts as followed, yet a brief absence.
_LAST_SEEN_S = -1.0


class _Person(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)

    name: str
    centre: tuple[float, float]
    height: PositiveFloat
    absent_s: NonNegativeFloat
    clothing: Annotated[list[NonNegativeFloat], Field(min_length=BINS, max_length=BINS)] | None
    clothing_s: NonNegativeFloat
    face_height_m: PositiveFloat | None


class _State(BaseModel):
    format: Literal[1] = 1
    lens: tuple[PositiveInt, PositiveInt, PositiveFloat] | None = None
    """Width, height and focal length."""
    visitors: int
    people: list[_Person]


def save(roster: Roster, camera: Camera | None, now_s: float) -> str:
    people = []
    for identity in roster.identities:
        last, clothing = identity.last, identity.appearance.clothing
        people.append(
            _Person(
                name=identity.name,
                centre=tuple(last.centre),
                height=last.height,
                absent_s=now_s - last.time_s,
                clothing=None if clothing is None else clothing.round(5).tolist(),
                clothing_s=identity.watched_s,
                face_height_m=identity.appearance.face_height_m,
            )
        )
    lens = (camera.width, camera.height, camera.fy) if camera else None
    return _State(lens=lens, visitors=roster.visitors, people=people).model_dump_json()


def restore(text: str, roster: Roster, now_s: float) -> Camera | None:
    """Fill the roster, and return the camera that its places refer to."""
    try:
        state = _State.model_validate_json(text)
    except ValidationError:
        raise InputError(
            "The saved names are damaged or from another version. Start without them."
        ) from None
    roster.visitors, roster.identities, roster.boxes_due = state.visitors, [], {}
    for person in state.people:
        clothing = None if person.clothing is None else np.array(person.clothing)
        seen_s = now_s + _LAST_SEEN_S - person.absent_s
        last = HeadState(seen_s, np.array(person.centre), person.height)
        appearance = Appearance(clothing, person.face_height_m)
        roster.identities.append(
            Identity(person.name, last, None, appearance, person.clothing_s, seat=last)
        )
    if state.lens is None:
        return None
    width, height, focal = state.lens
    return Camera(width, height, focal, focal, (width - 1) / 2, (height - 1) / 2)
