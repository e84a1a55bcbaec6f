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

from vfoa_ros.core.errors import InputError
from vfoa_ros.perception.tracking.clothing import BINS
from vfoa_ros.perception.tracking.roster import Roster
from vfoa_ros.perception.tracking.track import Identity, Subject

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
    measured_s: NonNegativeFloat


class _State(BaseModel):
    format: Literal[1] = 1
    image_size: tuple[PositiveInt, PositiveInt] | None
    visitors: int
    people: list[_Person]


def save(roster: Roster, image_size: tuple[int, int] | None, now_s: float) -> str:
    people = []
    for subject in roster.subjects:
        identity = subject.identity
        if identity.name is None:
            continue
        people.append(
            _Person(
                name=identity.name,
                centre=tuple(subject.centre),
                height=subject.height,
                absent_s=now_s - subject.seen_s,
                clothing=None if identity.clothing is None else identity.clothing.round(5).tolist(),
                clothing_s=identity.clothing_s,
                face_height_m=identity.face_height_m,
                measured_s=identity.measured_s,
            )
        )
    return _State(image_size=image_size, visitors=roster.visitors, people=people).model_dump_json()


def restore(text: str, roster: Roster, now_s: float) -> tuple[int, int] | None:
    """Fill the roster, and return the image size that its places refer to."""
    try:
        state = _State.model_validate_json(text)
    except ValidationError:
        raise InputError(
            "The saved names are damaged or from another version. Start without them."
        ) from None
    roster.visitors, roster.subjects = state.visitors, []
    for person in state.people:
        clothing = None if person.clothing is None else np.array(person.clothing)
        identity = Identity(
            person.name, clothing, person.clothing_s, person.face_height_m, person.measured_s
        )
        seen_s = now_s + _LAST_SEEN_S - person.absent_s
        roster.subjects.append(
            Subject(np.array(person.centre), person.height, seen_s, seen_s, identity)
        )
    return state.image_size
