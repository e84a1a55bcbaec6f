"""The scene: who is in the room, what there is to look at, and how the camera stands."""

import datetime
import unicodedata
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple

import numpy as np
from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from vfoa_ros.core.clock import parse_clock, parse_date
from vfoa_ros.core.errors import suggestion
from vfoa_ros.core.geometry import Vector, up_from_tilt
from vfoa_ros.core.limits import MAX_DISTANCE_M, MAX_PEOPLE_AT_ONCE, MAX_TARGETS
from vfoa_ros.core.records import RESERVED_NAMES, Snapshot, Target

SCENE_FORMAT = 1
DEFAULT_TARGET_SIZE = (0.3, 0.3)
HANDS_SIZE = (0.2, 0.2)
_MAX_SIZE_M = 8.0
_BREAKS_A_LINE = {"Cc", "Cs", "Zl", "Zp"}
"""Unicode's categories. Joiners, which emoji and Persian need, are not among them."""


def checked_name(name: str) -> str:
    name = unicodedata.normalize("NFC", name).strip()
    categories = set(map(unicodedata.category, name))
    if categories <= {"Cf"} or categories & _BREAKS_A_LINE:
        raise ValueError("a name must be one line of text")
    if name.casefold() in RESERVED_NAMES:
        raise ValueError(f"'{name}' is a reserved name; choose another")
    return name


def _metres_up_to(limit: float) -> AfterValidator:
    def checked(value: float) -> float:
        if abs(value) > limit:
            raise ValueError(f"{value:g} looks like millimetres or centimetres; give it in metres")
        return value

    return AfterValidator(checked)


def _in_seconds(value: Any) -> Any:
    """Also from h:mm:ss or m:ss."""
    return parse_clock(value) if isinstance(value, str) and ":" in value else value


def _plain_date(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    readings = {parse_date(value, day_first) for day_first in (True, False)} - {None}
    if len(readings) != 1:
        raise ValueError("expected a date as year-month-day, such as 2025-03-14")
    return readings.pop()


class PixelBox(NamedTuple):
    """In the pixels of the upright picture."""

    left: float
    top: float
    right: float
    bottom: float


def _has_area(box: PixelBox) -> PixelBox:
    if box.right <= box.left or box.bottom <= box.top:
        raise ValueError(
            "expected [left, top, right, bottom] in pixels, with right beyond left and bottom "
            "beyond top; the last two are not a width and a height"
        )
    if max(box) <= 1:
        raise ValueError("these look like fractions of the picture; give pixels")
    return box


def _whole(value: Any) -> Any:
    return int(value) % 360 if isinstance(value, str) and value.lstrip("-").isdigit() else value


def _listed(value: Any) -> Any:
    return [name for name in value.split(",") if name.strip()] if isinstance(value, str) else value


Name = Annotated[str, AfterValidator(checked_name)]
Metres = Annotated[float, _metres_up_to(MAX_DISTANCE_M)]
Point = tuple[Metres, Metres, Metres]
Length = Annotated[float, Field(ge=0), _metres_up_to(_MAX_SIZE_M)]
Seconds = Annotated[float, Field(ge=0), BeforeValidator(_in_seconds)]
Box = Annotated[PixelBox, AfterValidator(_has_area)]
Color = Literal["red", "orange", "yellow", "green", "blue", "purple", "pink"]


class Section(BaseModel):
    model_config = ConfigDict(
        extra="forbid", frozen=True, allow_inf_nan=False, coerce_numbers_to_str=True
    )

    @model_validator(mode="before")
    @classmethod
    def _tidy_keys(cls, data: Any) -> Any:
        """A key with nothing after it counts as absent, and letter case does not matter."""
        if data is None:
            return {}
        if not isinstance(data, dict):
            return data
        return {str(key).lower(): value for key, value in data.items() if value is not None}


class CameraSpec(Section):
    hfov_deg: float | None = Field(default=None, ge=1, lt=180)
    tilt_deg: float | None = Field(default=None, ge=-89, le=89)
    """Positive when the camera looks down."""
    mirrored: bool = False
    calibration: Path | None = None
    """The lens, for a video. `load_scene` takes a relative path from the scene file's folder."""
    rotation_deg: Annotated[Literal[0, 90, 180, 270], BeforeValidator(_whole)] | None = None
    """The clockwise turn that makes the picture upright. None finds it from the faces."""

    @property
    def up(self) -> Vector:
        return up_from_tilt(self.tilt_deg or 0.0)


class PersonSpec(Section):
    """How to tell that a track is this person."""

    near: Point | None = None
    stature: Literal["shortest", "tallest"] | None = None
    wears: Color | None = None
    head_width: float | None = Field(default=None, ge=0.08, le=0.25)
    box: Box | None = None
    """Where this person is in the picture at `at_s`."""
    at_s: Seconds = 0.0


class TimedBox(Section):
    at_s: Seconds
    box: Box


class TargetSpec(Section):
    position: Point | None = None
    size: tuple[Length, Length] = DEFAULT_TARGET_SIZE
    frame: str | None = None
    """A TF frame to follow."""
    topic: str | None = None
    """A geometry_msgs/PoseStamped topic to follow."""
    box: Box | None = None
    """Where the thing is in the picture at `at_s`."""
    at_s: Seconds = 0.0
    moves: bool = False
    """Follow the box through the picture."""
    later: tuple[TimedBox, ...] = ()
    """Where the thing is at other times, to find it again."""
    hands_of: Name | None = None
    """The target is this person's hands."""

    @model_validator(mode="after")
    def _is_placed(self) -> "TargetSpec":
        sources = [key for key in ("frame", "topic", "box", "hands_of") if getattr(self, key)]
        if self.position is None and not sources:
            raise ValueError(
                "give a 'box: [left, top, right, bottom]', a 'position: [x, y, z]', "
                "'hands_of' a person, or a 'frame' or 'topic' to follow"
            )
        if self.hands_of and self.position is not None:
            sources.insert(0, "position")
        if len(sources) > 1:
            raise ValueError(f"give either '{sources[0]}' or '{sources[1]}', not both")
        if self.box is None and (self.moves or self.later):
            raise ValueError("'moves' and 'later' need a 'box: [left, top, right, bottom]'")
        return self

    @property
    def boxes(self) -> list[TimedBox]:
        """`box` and those of `later`, in order of time."""
        first = [TimedBox(at_s=self.at_s, box=self.box)] if self.box else []
        return sorted([*first, *self.later], key=lambda timed: timed.at_s)


class VoiceSpec(Section):
    """Where one speaker's voice comes from, besides their Bool topic."""

    microphone: str | None = None
    """An input device's name, or `default`."""
    audio_topic: str | None = None
    channel: int = Field(default=0, ge=0)
    """Of the microphone, the audio topic, or a video's sound track."""
    text_topic: str | None = None
    """A std_msgs/String topic of sentences that a robot is told to say."""
    sample_rate: int = Field(default=16000, ge=8000, le=192000)
    """Of the audio topic."""
    channels: int = Field(default=1, ge=1, le=64)
    """Of the audio topic or the microphone."""


class PhaseSpec(Section):
    """A part of the session. Without times, phase marks say when it runs."""

    start_s: Seconds | None = None
    end_s: Seconds | None = None
    on_task: Annotated[tuple[Name, ...], BeforeValidator(_listed)] = ()

    @model_validator(mode="after")
    def _runs_forward(self) -> "PhaseSpec":
        _check_order(self.start_s, self.end_s)
        return self


class Correction(Section):
    """Two names to exchange over a time range, offline."""

    swap: tuple[Name, Name]
    start_s: Seconds = 0.0
    end_s: Seconds | None = None

    @model_validator(mode="after")
    def _runs_forward(self) -> "Correction":
        _check_order(self.start_s, self.end_s)
        return self


class SessionSpec(Section):
    """Whose session a recording is, for a study's tables and pages."""

    child: Name | None = None
    date: Annotated[datetime.date, BeforeValidator(_plain_date)] | None = None
    group: Name | None = None


class Scene(Section):
    format: int = Field(default=SCENE_FORMAT, ge=1, le=SCENE_FORMAT)
    camera: CameraSpec = CameraSpec()
    people: dict[Name, PersonSpec] = Field(default={}, max_length=MAX_PEOPLE_AT_ONCE)
    targets: dict[Name, TargetSpec] = Field(default={}, max_length=MAX_TARGETS)
    voices: dict[Name, VoiceSpec] = {}
    """By speaker. Speakers who have the same channel of the same input share one microphone."""
    phases: dict[Name, PhaseSpec] = {}
    corrections: tuple[Correction, ...] = ()
    about: Name | None = None
    """The person whom the report is about."""
    session: SessionSpec = SessionSpec()

    @model_validator(mode="after")
    def _names_are_distinct(self) -> "Scene":
        names = [name.casefold() for name in (*self.people, *self.targets)]
        for name in names:
            if names.count(name) > 1:
                raise ValueError(f"'{name}' names two people or targets; rename one")
        for name, target in self.targets.items():
            if target.hands_of and self.people and target.hands_of not in self.people:
                raise ValueError(
                    f"'{name}' is the hands of '{target.hands_of}', who is not under 'people'. "
                    f"{suggestion(target.hands_of, self.people).rstrip('.')}"
                )
        return self

    @property
    def robot(self) -> str | None:
        """The target that is called `robot` or `nao`."""
        return next((name for name in self.targets if name.casefold() in ("robot", "nao")), None)

    def text_topics(self) -> dict[str, str]:
        """By speaker. Unless told otherwise, a robot says what is sent to naoqi_driver2."""
        topics = {name: voice.text_topic for name, voice in self.voices.items() if voice.text_topic}
        return topics if topics or self.robot is None else {self.robot: "/speech"}

    def placed_targets(self) -> tuple[Target, ...]:
        """The targets that have a position in the file, and that perception does not follow."""
        return tuple(
            Target(name, np.array(spec.position), spec.size)
            for name, spec in self.targets.items()
            if spec.position is not None and not spec.moves
        )

    def hand_targets(self) -> dict[str, tuple[str, tuple[float, float]]]:
        """Whose hands each such target is, and its size."""
        return {
            name: (spec.hands_of, spec.size if "size" in spec.model_fields_set else HANDS_SIZE)
            for name, spec in self.targets.items()
            if spec.hands_of
        }

    def targets_in(self, snapshot: Snapshot) -> tuple[Target, ...]:
        """The placed targets, the hands that show, and, prevailing, the snapshot's own."""
        people = {person.name: person for person in snapshot.people}
        targets = {target.name: target for target in self.placed_targets()}
        for name, (owner, size) in self.hand_targets().items():
            if (person := people.get(owner)) and person.hands is not None:
                targets[name] = Target(name, person.hands, size, None, person.distance_spread)
        return tuple((targets | {target.name: target for target in snapshot.targets}).values())


def _check_order(start_s: float | None, end_s: float | None) -> None:
    if end_s is not None and end_s <= (start_s or 0):
        raise ValueError("end_s must be later than start_s")
