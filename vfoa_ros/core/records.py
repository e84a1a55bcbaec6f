"""What is known about one instant. Metres and unit vectors, in the camera's optical frame."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

from vfoa_ros.core.geometry import CAMERA_UP, Vector

ELSEWHERE = "elsewhere"
UNSEEN = "unseen"
RESERVED_NAMES = (ELSEWHERE, UNSEEN)
"""What an estimator may say in place of a target's name."""
EXCLUDED = "excluded"
UNSURE = "unsure"
ANSWER_WORDS = (EXCLUDED, UNSURE)
"""What only a person's answer may say. A target may be called so, but not be an answer."""


@dataclass(frozen=True, eq=False)
class Person:
    """One person in one frame. None is unknown."""

    name: str
    position: Vector | None = None
    """The point between the eyes."""
    gaze: Vector | None = None
    head: Vector | None = None
    body: Vector | None = None
    gaze_error_deg: float | None = None
    """The angular error that perception expects of `gaze` in this frame."""
    head_error_deg: float | None = None
    speaking: bool | None = None
    mouth_opening: float | None = None
    """The gap between the lips, as a share of the distance between the eyes."""
    pixel: tuple[float, float] | None = None
    """Where the point between the eyes is in the picture: u, v."""
    eye_weight: float | None = None
    """How much of `gaze` rests on the eyes, from 0 (the head alone) to 1."""
    hands: Vector | None = None
    distance_spread: float | None = None
    """The standard deviation of the log of the distance along the camera's ray."""


@dataclass(frozen=True, eq=False)
class Target:
    """A thing to look at that is not a person."""

    name: str
    position: Vector
    size: tuple[float, float]
    """Width and height."""
    speaking: bool | None = None
    distance_spread: float | None = None
    """As for a person; the size scales with the distance. None for a typed position."""


@dataclass(frozen=True, eq=False)
class Snapshot:
    """The room in one frame: all that inference needs, and no image."""

    stamp_ns: int
    people: tuple[Person, ...] = ()
    targets: tuple[Target, ...] = ()
    up: Vector = field(default_factory=lambda: CAMERA_UP)
    alerts: tuple[str, ...] = ()
    """Problems that perception notices in this frame, one line each."""

    @property
    def places(self) -> dict[str, Vector]:
        """Where each target is, and each person who has a position."""
        people = {p.name: p.position for p in self.people if p.position is not None}
        return people | {target.name: target.position for target in self.targets}

    def with_speaking(self, speaking: Mapping[str, bool]) -> "Snapshot":
        """Those who are not named keep what they had."""
        people = (replace(p, speaking=speaking.get(p.name, p.speaking)) for p in self.people)
        targets = (replace(t, speaking=speaking.get(t.name, t.speaking)) for t in self.targets)
        return replace(self, people=tuple(people), targets=tuple(targets))


@dataclass(frozen=True)
class Focus:
    """What one person looks at in one frame."""

    person: str
    target: str = UNSEEN
    probability: float | None = None
    distribution: dict[str, float] = field(default_factory=dict)
    """A probability for every target and `elsewhere`; empty while the person is `unseen`."""


@dataclass(frozen=True)
class Mark:
    """A moment that the therapist or the robot's controller noted."""

    stamp_ns: int
    kind: Literal["phase", "prompt", "answer"]
    label: str
    """A phase's name (empty ends the phase), or a prompt's words."""
    person: str = ""
    """Who was prompted, or whom the answer is about."""
    target: str = ""
    """What they were asked to look at, or the answer."""
    window_s: float | None = None
    """How long a response to the prompt may take, if not the usual time."""
    distractors: tuple[str, ...] = ()
    """The other things on offer, at which a look is a wrong response."""
    prompter: str = ""
    """Who gave the prompt."""


class Question(NamedTuple):
    """A moment to ask a coder about."""

    time_s: float
    person: str


@dataclass(frozen=True)
class Answer:
    """What a coder or an operator confirmed that somebody looked at."""

    time_s: float
    """From the recording's first frame."""
    person: str
    target: str
    """A target, a person, `elsewhere`, `unsure` or `excluded`."""
    end_s: float | None = None
    """The answer holds for the whole stretch up to here."""
    source: str = field(default="", compare=False)
    """The file that it was read from."""

    @classmethod
    def from_mark(cls, mark: Mark, start_ns: int) -> "Answer":
        return cls(round((mark.stamp_ns - start_ns) / 1e9, 6), mark.person, mark.target)
