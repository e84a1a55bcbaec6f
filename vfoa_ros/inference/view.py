"""What one person sees, in arrays over frames. A live frame is a view of length one."""

from collections.abc import Iterator
from dataclasses import dataclass, fields, replace
from functools import cached_property, lru_cache

import numpy as np
from numpy.typing import NDArray

from vfoa_ros.core.geometry import (
    Array,
    Vector,
    body_from_camera,
    rotate,
    unit,
    yaw_elevation_deg,
)
from vfoa_ros.core.records import Person, Snapshot, Target
from vfoa_ros.core.timeline import Indices, PersonSeries, Timeline

Mask = NDArray[np.bool_]

FACE_SIZE_M = (0.2, 0.25)
"""The width and height of a person as a target."""
_PAIRS_PER_VIEW = 20_000
_UNKNOWN = (np.nan, np.nan, np.nan)


@dataclass(frozen=True, eq=False)
class View:
    """One person over n frames, with k targets. Camera frame, unit vectors; NaN is unknown."""

    person: str
    names: tuple[str, ...]
    """The k targets: other people, then things."""
    people_count: int
    """How many of `names` are people."""
    up: Vector
    time_s: Array
    position: Array
    gaze: Array
    head: Array
    body: Array
    gaze_error_deg: Array
    head_error_deg: Array
    speaking: Array
    target_position: Array
    """(n, k, 3); NaN while that target is absent."""
    target_size: Array
    """(n, k, 2): width and height in metres."""
    target_speaking: Array
    """(n, k)."""

    def __len__(self) -> int:
        return len(self.time_s)

    def rows(self, rows: slice | Mask | Indices) -> "View":
        per_frame = [field.name for field in fields(self)[4:]]
        return replace(self, **{name: getattr(self, name)[rows] for name in per_frame})

    @cached_property
    def looking(self) -> Array:
        """(n, 3): the gaze, or the head's direction where there is no gaze."""
        return np.where(np.isnan(self.gaze[:, :1]), self.head, self.gaze)

    @cached_property
    def seen(self) -> Mask:
        """(n,): whether there is anything to estimate from."""
        return ~np.isnan(self.position[:, 0] + self.looking[:, 0])

    @cached_property
    def distance(self) -> Array:
        """(n, k) metres to each target."""
        offsets = self.target_position - self.position[:, None]
        distance = np.sqrt((offsets * offsets).sum(axis=-1))
        return np.where(distance > 0, distance, np.nan)

    @cached_property
    def present(self) -> Mask:
        """(n, k): whether the target has a direction."""
        return ~np.isnan(self.distance)

    @cached_property
    def directions(self) -> Array:
        """(n, k, 3) from the eyes to each target."""
        return (self.target_position - self.position[:, None]) / self.distance[..., None]

    @cached_property
    def half_size_deg(self) -> Array:
        """(n, k, 2): half of each target's angular width and height."""
        return np.degrees(np.arctan2(self.target_size / 2, self.distance[..., None]))

    @cached_property
    def body_from_camera(self) -> Array:
        """(n, 3, 3). Without a body direction, the person is taken to face the camera."""
        rotation = body_from_camera(self.body, self.up)
        # A direction along `up` has no heading, so it gives way to the next one too.
        for facing in (-self.position, np.broadcast_to((0.0, 0.0, -1.0), self.position.shape)):
            unknown = np.isnan(rotation[:, :1, :1])
            if unknown.any():
                rotation = np.where(unknown, body_from_camera(facing, self.up), rotation)
        return rotation

    def level(self, vectors: Array) -> Array:
        """Vectors (..., 3) in the frame of someone upright who faces along -z."""
        return vectors @ _level_from_camera(*self.up.tolist()).T

    def body_angles_deg(self, directions: Array) -> Array:
        """Yaw and elevation in the body frame, of directions (n, 3) or (n, k, 3)."""
        rotation = self.body_from_camera
        return yaw_elevation_deg(
            rotate(rotation[:, None] if directions.ndim == 3 else rotation, directions)
        )


def views_of_snapshot(snapshot: Snapshot, start_ns: int = 0) -> list[View]:
    """A view of one frame for each person, in order."""
    people, things = snapshot.people, snapshot.targets
    vectors = [
        [_UNKNOWN if v is None else v for v in (p.position, p.gaze, p.head, p.body)] for p in people
    ]
    own = _finite(np.array(vectors, dtype=np.float64).reshape(-1, 4, 3))
    own[:, 1:] = unit(own[:, 1:])
    errors = np.array([(p.gaze_error_deg, p.head_error_deg) for p in people], dtype=np.float64)
    everything: tuple[Person | Target, ...] = (*people, *things)
    names = [item.name for item in everything]
    positions = _finite(np.array([*own[:, 0], *(thing.position for thing in things)]))
    sizes = np.array([FACE_SIZE_M] * len(people) + [thing.size for thing in things])
    speaking = np.array([item.speaking for item in everything], dtype=np.float64)
    time_s = np.array([(snapshot.stamp_ns - start_ns) / 1e9])
    views = []
    for index, person in enumerate(people):
        others = [other for other in range(len(names)) if other != index]
        position, gaze, head, body = own[index, :, None]
        gaze_error_deg, head_error_deg = errors[index, :, None]
        views.append(
            View(
                person.name,
                tuple(names[other] for other in others),
                len(people) - 1,
                snapshot.up,
                time_s,
                position,
                gaze,
                head,
                body,
                gaze_error_deg,
                head_error_deg,
                speaking[index, None],
                positions[None, others],
                sizes[None, others],
                speaking[None, others],
            )
        )
    return views


def target_names(timeline: Timeline, person: str) -> tuple[str, ...]:
    """Everyone whose stay overlaps this person's, then every thing."""
    return (*_others(timeline, person, timeline.people[person].frames), *timeline.targets)


def views_of_timeline(timeline: Timeline, person: str) -> Iterator[View]:
    """That person's rows in consecutive views, each small enough to keep memory flat."""
    series = timeline.people[person]
    length = _PAIRS_PER_VIEW // (len(target_names(timeline, person)) + 1) + 1
    for start in range(0, len(series.frames), length):
        yield view_of_rows(timeline, person, slice(start, start + length))


def view_of_rows(timeline: Timeline, person: str, rows: slice | Indices = slice(None)) -> View:
    """One view of some of that person's rows."""
    series = timeline.people[person]
    frames = series.frames[rows]
    others = _others(timeline, person, frames)
    names = (*others, *timeline.targets)
    positions = np.full((len(frames), len(names), 3), np.nan)
    sizes = np.full((len(frames), len(names), 2), FACE_SIZE_M)
    speaking = np.full((len(frames), len(names)), np.nan)
    for column, name in enumerate(others):
        other = timeline.people[name]
        shared, other_rows = _rows_at(other, frames)
        positions[shared, column] = other.position[other_rows]
        speaking[shared, column] = other.speaking[other_rows]
    for column, thing in enumerate(timeline.targets.values(), start=len(others)):
        positions[:, column] = thing.position[frames]
        sizes[:, column] = thing.size[frames]
        speaking[:, column] = thing.speaking[frames]
    return View(
        person,
        names,
        len(others),
        timeline.up,
        timeline.time_s[frames],
        _finite(series.position[rows]),
        unit(_finite(series.gaze[rows])),
        unit(_finite(series.head[rows])),
        unit(_finite(series.body[rows])),
        series.gaze_error_deg[rows],
        series.head_error_deg[rows],
        series.speaking[rows],
        _finite(positions),
        sizes,
        speaking,
    )


@lru_cache(maxsize=8)
def _level_from_camera(*up: float) -> Array:
    return body_from_camera((0.0, 0.0, -1.0), np.array(up))


def _others(timeline: Timeline, person: str, frames: Indices) -> list[str]:
    if len(frames) == 0:
        return []
    return [
        name
        for name, other in timeline.people.items()
        if name != person
        and len(other.frames)
        and other.frames[0] <= frames[-1]
        and other.frames[-1] >= frames[0]
    ]


def _rows_at(series: PersonSeries, frames: Indices) -> tuple[Mask, Indices]:
    """Which of `frames` the series has, and its rows for those."""
    rows = np.minimum(np.searchsorted(series.frames, frames), len(series.frames) - 1)
    shared = series.frames[rows] == frames
    return shared, rows[shared]


def _finite(vectors: Array) -> Array:
    """A vector with any part that is not a number is wholly unknown."""
    return np.where(np.isfinite(vectors).all(axis=-1, keepdims=True), vectors, np.nan)
