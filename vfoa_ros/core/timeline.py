"""A whole recording in arrays: the offline counterpart of a stream of snapshots."""

import math
from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from vfoa_ros.core.geometry import CAMERA_UP, Array, Vector
from vfoa_ros.core.records import ELSEWHERE, EXCLUDED, UNSEEN, Person, Snapshot, Target

Indices = NDArray[np.intp]
Mask = NDArray[np.bool_]

Shapes = Mapping[str, tuple[int, ...]]
PERSON_FIELDS: Shapes = {
    **dict.fromkeys(["position", "gaze", "head", "body", "hands"], (3,)),
    **dict.fromkeys(["gaze_error_deg", "head_error_deg", "speaking"], ()),
    **dict.fromkeys(["eye_weight", "distance_spread"], ()),
    "pixel": (2,),
}
"""The shape of one row of each of `PersonSeries`' values."""
_TARGET_FIELDS: Shapes = {"position": (3,), "size": (2,), "speaking": (), "distance_spread": ()}

_NOT_GIVEN: Any = None
"""An array that `__post_init__` fills in, once the number of rows is known."""


def _fill_in(series: object, name: str, value: float | bool, shape: tuple[int, ...]) -> None:
    if getattr(series, name) is None:
        object.__setattr__(series, name, np.broadcast_to(value, shape))


@dataclass(frozen=True, eq=False)
class PersonSeries:
    """`Person`'s fields over the n frames in which that person has a row. NaN is unknown."""

    frames: Indices
    """(n,) rising indices into `Timeline.time_s`."""
    position: Array = _NOT_GIVEN
    gaze: Array = _NOT_GIVEN
    head: Array = _NOT_GIVEN
    body: Array = _NOT_GIVEN
    gaze_error_deg: Array = _NOT_GIVEN
    head_error_deg: Array = _NOT_GIVEN
    speaking: Array = _NOT_GIVEN
    pixel: Array = _NOT_GIVEN
    eye_weight: Array = _NOT_GIVEN
    hands: Array = _NOT_GIVEN
    distance_spread: Array = _NOT_GIVEN

    def __post_init__(self) -> None:
        for name, shape in PERSON_FIELDS.items():
            _fill_in(self, name, np.nan, (len(self.frames), *shape))

    def at(self, row: int, name: str) -> Person:
        u, v = self.pixel[row].tolist()
        return Person(
            name,
            position=_vector(self.position[row]),
            gaze=_vector(self.gaze[row]),
            head=_vector(self.head[row]),
            body=_vector(self.body[row]),
            gaze_error_deg=_known(self.gaze_error_deg[row]),
            head_error_deg=_known(self.head_error_deg[row]),
            speaking=_flag(self.speaking[row]),
            pixel=None if math.isnan(u + v) else (u, v),
            eye_weight=_known(self.eye_weight[row]),
            hands=_vector(self.hands[row]),
            distance_spread=_known(self.distance_spread[row]),
        )

    def take(self, rows: Indices | Mask | slice) -> "PersonSeries":
        values = {name: getattr(self, name)[rows] for name in PERSON_FIELDS}
        return PersonSeries(self.frames[rows], **values)

    def over(self, frames: Indices) -> "PersonSeries":
        """A copy with a row in each of `frames`, which include its own. New rows are unknown."""
        rows = np.searchsorted(frames, self.frames)
        values = {
            name: spread_out(getattr(self, name), rows, len(frames)) for name in PERSON_FIELDS
        }
        return PersonSeries(frames, **values)


@dataclass(frozen=True, eq=False)
class TargetSeries:
    """`Target`'s fields over every frame. The position is NaN while the target is absent."""

    position: Array
    size: Array
    speaking: Array = _NOT_GIVEN
    distance_spread: Array = _NOT_GIVEN

    def __post_init__(self) -> None:
        for name, shape in _TARGET_FIELDS.items():
            _fill_in(self, name, np.nan, (len(self.position), *shape))

    @classmethod
    def still(cls, target: Target, frames: int) -> "TargetSeries":
        """A target that never changes, at no cost in memory."""
        values = {
            name: np.broadcast_to(np.array(getattr(target, name), np.float64), (frames, *shape))
            for name, shape in _TARGET_FIELDS.items()
        }
        return cls(**values)

    def at(self, frame: int, name: str) -> Target:
        width, height = self.size[frame].tolist()
        speaking, spread = _flag(self.speaking[frame]), _known(self.distance_spread[frame])
        return Target(name, self.position[frame], (width, height), speaking, spread)


@dataclass(frozen=True, eq=False)
class Timeline:
    time_s: Array
    """Strictly rising seconds from the first frame, including frames with nobody in them."""
    people: dict[str, PersonSeries]
    targets: dict[str, TargetSeries] = field(default_factory=dict)
    up: Vector = field(default_factory=lambda: CAMERA_UP)
    start_ns: int = 0
    """The capture stamp that `time_s` counts from."""
    alerts: dict[str, Indices] = field(default_factory=dict)
    """The frames in which each of perception's alerts was raised."""

    @classmethod
    def from_snapshots(cls, snapshots: Iterable[Snapshot]) -> "Timeline":
        stamps = array("q")
        people: dict[str, _Columns] = defaultdict(lambda: _Columns(PERSON_FIELDS))
        targets: dict[str, _Columns] = defaultdict(lambda: _Columns(_TARGET_FIELDS))
        alerts: dict[str, list[int]] = defaultdict(list)
        up = CAMERA_UP
        for frame, snapshot in enumerate(snapshots):
            stamps.append(snapshot.stamp_ns)
            up = snapshot.up
            for person in snapshot.people:
                people[person.name].append(frame, person)
            for target in snapshot.targets:
                targets[target.name].append(frame, target)
            for alert in snapshot.alerts:
                alerts[alert].append(frame)
        start_ns = stamps[0] if stamps else 0
        return cls(
            (np.array(stamps, dtype=np.int64) - start_ns) / 1e9,
            {name: PersonSeries(c.frames(), **c.values()) for name, c in people.items()},
            {name: TargetSeries(**c.dense(len(stamps))) for name, c in targets.items()},
            up,
            start_ns,
            {alert: np.array(frames, dtype=np.intp) for alert, frames in alerts.items()},
        )

    def snapshots(self) -> Iterator[Snapshot]:
        next_row = dict.fromkeys(self.people, 0)
        alerts: dict[int, tuple[str, ...]] = {}
        for alert, frames in self.alerts.items():
            alerts |= {frame: (*alerts.get(frame, ()), alert) for frame in frames.tolist()}
        for frame, time_s in enumerate(self.time_s.tolist()):
            people = []
            for name, series in self.people.items():
                row = next_row[name]
                if row < len(series.frames) and series.frames[row] == frame:
                    people.append(series.at(row, name))
                    next_row[name] += 1
            targets = tuple(
                series.at(frame, name)
                for name, series in self.targets.items()
                if not np.isnan(series.position[frame, 0])
            )
            stamp_ns = self.start_ns + round(time_s * 1e9)
            yield Snapshot(stamp_ns, tuple(people), targets, self.up, alerts.get(frame, ()))


@dataclass(frozen=True, eq=False)
class FocusSeries:
    """`Focus` over the rows of one `PersonSeries`."""

    names: tuple[str, ...]
    """The k things that this person may look at; the last is `elsewhere`."""
    probabilities: Array
    """(n, k). A row sums to one, or is NaN while the person is `unseen`."""
    chosen: Indices
    """(n,) indices into `names`, or -1 while the person is `unseen` or `excluded`."""
    answered: Mask = _NOT_GIVEN
    """(n,) whether a person's answer decided the row."""
    excluded: Mask = _NOT_GIVEN
    """(n,) whether an answer leaves the row out of every measure."""

    def __post_init__(self) -> None:
        for name in ("answered", "excluded"):
            _fill_in(self, name, False, self.chosen.shape)
        if self.names[-1] != ELSEWHERE:
            raise ValueError(f"The last name must be '{ELSEWHERE}', not '{self.names[-1]}'.")

    @property
    def target(self) -> NDArray[np.object_]:
        names = np.array([*self.names, EXCLUDED, UNSEEN], dtype=object)
        return names[np.where(self.excluded, len(self.names), self.chosen)]

    @property
    def probability(self) -> Array:
        return self.probabilities[np.arange(len(self.chosen)), self.chosen]


class _Columns:
    """The fields of one person or target, which grow by a frame at a time."""

    def __init__(self, shapes: Shapes) -> None:
        self._shapes = shapes
        self._frames = array("q")
        self._numbers = {name: array("d") for name in shapes}

    def append(self, frame: int, record: Person | Target) -> None:
        self._frames.append(frame)
        for name, shape in self._shapes.items():
            value = getattr(record, name)
            if not shape:
                self._numbers[name].append(math.nan if value is None else value)
            elif value is None:
                self._numbers[name].fromlist([math.nan] * shape[0])
            else:
                self._numbers[name].fromlist(np.asarray(value).tolist())

    def frames(self) -> Indices:
        return np.array(self._frames, dtype=np.intp)

    def values(self) -> dict[str, Array]:
        return {
            name: np.frombuffer(self._numbers[name]).reshape(-1, *shape)
            for name, shape in self._shapes.items()
        }

    def dense(self, count: int) -> dict[str, Array]:
        return {
            name: spread_out(rows, self.frames(), count) for name, rows in self.values().items()
        }


def spread_out(values: Array, rows: Indices, count: int) -> Array:
    """`count` rows, of which `rows` hold the values and the others NaN."""
    dense = np.full((count, *values.shape[1:]), np.nan)
    dense[rows] = values
    return dense


def _vector(value: Array) -> Vector | None:
    return None if math.isnan(sum(value.tolist())) else value


def _known(value: float) -> float | None:
    return None if math.isnan(value) else float(value)


def _flag(value: float) -> bool | None:
    return None if math.isnan(value) else bool(value)
