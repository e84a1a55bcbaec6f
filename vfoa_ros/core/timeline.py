"""A whole recording in arrays: the offline counterpart of a stream of snapshots."""

from array import array
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from vfoa_ros.core.geometry import CAMERA_UP, Array, Vector
from vfoa_ros.core.records import ELSEWHERE, UNSEEN, Person, Snapshot, Target

Indices = NDArray[np.intp]

VECTOR_FIELDS = ("position", "gaze", "head", "body")
SCALAR_FIELDS = ("gaze_error_deg", "head_error_deg", "speaking")


@dataclass(frozen=True, eq=False)
class PersonSeries:
    """`Person`'s fields over the n frames in which that person has a row. NaN is unknown."""

    frames: Indices
    """(n,) rising indices into `Timeline.time_s`."""
    position: Array
    gaze: Array
    head: Array
    body: Array
    gaze_error_deg: Array
    head_error_deg: Array
    speaking: Array

    def at(self, row: int, name: str) -> Person:
        vectors = [getattr(self, key)[row] for key in VECTOR_FIELDS]
        position, gaze, head, body = (None if np.isnan(v).any() else v for v in vectors)
        errors = _known(self.gaze_error_deg[row]), _known(self.head_error_deg[row])
        return Person(name, position, gaze, head, body, *errors, _flag(self.speaking[row]))


@dataclass(frozen=True, eq=False)
class TargetSeries:
    """`Target`'s fields over every frame. The position is NaN while the target is absent."""

    position: Array
    size: Array
    speaking: Array

    @classmethod
    def still(cls, target: Target, frames: int) -> "TargetSeries":
        """A target that never changes, at no cost in memory."""
        return cls(
            np.broadcast_to(target.position, (frames, 3)),
            np.broadcast_to(np.array(target.size, dtype=np.float64), (frames, 2)),
            np.broadcast_to(_number(target.speaking), (frames,)),
        )

    def at(self, frame: int, name: str) -> Target:
        width, height = self.size[frame].tolist()
        return Target(name, self.position[frame], (width, height), _flag(self.speaking[frame]))


@dataclass(frozen=True, eq=False)
class Timeline:
    time_s: Array
    """Strictly rising seconds from the first frame, including frames with nobody in them."""
    people: dict[str, PersonSeries]
    targets: dict[str, TargetSeries] = field(default_factory=dict)
    up: Vector = field(default_factory=lambda: CAMERA_UP)
    start_ns: int = 0
    """The capture stamp that `time_s` counts from."""

    @classmethod
    def from_snapshots(cls, snapshots: Iterable[Snapshot]) -> "Timeline":
        stamps = array("q")
        people: dict[str, array[float]] = {}
        targets: dict[str, array[float]] = {}
        up = CAMERA_UP
        for frame, snapshot in enumerate(snapshots):
            stamps.append(snapshot.stamp_ns)
            up = snapshot.up
            for person in snapshot.people:
                people.setdefault(person.name, array("d")).extend([frame, *_numbers(person)])
            for target in snapshot.targets:
                row = [frame, *target.position.tolist(), *target.size, _number(target.speaking)]
                targets.setdefault(target.name, array("d")).extend(row)
        start_ns = stamps[0] if stamps else 0
        return cls(
            (np.array(stamps, dtype=np.int64) - start_ns) / 1e9,
            {name: _person_series(rows) for name, rows in people.items()},
            {name: _target_series(rows, len(stamps)) for name, rows in targets.items()},
            up,
            start_ns,
        )

    def snapshots(self) -> Iterator[Snapshot]:
        next_row = dict.fromkeys(self.people, 0)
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
            yield Snapshot(self.start_ns + round(time_s * 1e9), tuple(people), targets, self.up)


@dataclass(frozen=True, eq=False)
class FocusSeries:
    """`Focus` over the rows of one `PersonSeries`."""

    names: tuple[str, ...]
    """The k things that this person may look at; the last is `elsewhere`."""
    probabilities: Array
    """(n, k). A row sums to one, or is NaN while the person is `unseen`."""
    chosen: Indices
    """(n,) indices into `names`, or -1 while the person is `unseen`."""

    def __post_init__(self) -> None:
        if self.names[-1] != ELSEWHERE:
            raise ValueError(f"The last name must be '{ELSEWHERE}', not '{self.names[-1]}'.")

    @property
    def target(self) -> NDArray[np.object_]:
        return np.array([*self.names, UNSEEN], dtype=object)[self.chosen]

    @property
    def probability(self) -> Array:
        return self.probabilities[np.arange(len(self.chosen)), self.chosen]


def _known(value: float) -> float | None:
    return None if np.isnan(value) else float(value)


def _flag(value: float) -> bool | None:
    return None if np.isnan(value) else bool(value)


def _number(value: float | None) -> float:
    return np.nan if value is None else float(value)


def _numbers(person: Person) -> list[float]:
    numbers: list[float] = []
    for key in VECTOR_FIELDS:
        vector = getattr(person, key)
        numbers += [np.nan] * 3 if vector is None else vector.tolist()
    return numbers + [_number(getattr(person, key)) for key in SCALAR_FIELDS]


def _person_series(numbers: "array[float]") -> PersonSeries:
    split = 1 + 3 * len(VECTOR_FIELDS)
    rows = np.array(numbers).reshape(-1, split + len(SCALAR_FIELDS))
    vectors = np.split(rows[:, 1:split], len(VECTOR_FIELDS), axis=1)
    return PersonSeries(rows[:, 0].astype(np.intp), *vectors, *rows[:, split:].T)


def _target_series(numbers: "array[float]", frames: int) -> TargetSeries:
    rows = np.array(numbers).reshape(-1, 7)
    dense = np.full((frames, 6), np.nan)
    dense[rows[:, 0].astype(np.intp)] = rows[:, 1:]
    return TargetSeries(dense[:, :3], dense[:, 3:5], dense[:, 5])
