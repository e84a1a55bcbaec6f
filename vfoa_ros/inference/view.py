"""What one person sees, in arrays over frames. A live frame is a view of length one."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, fields, replace
from functools import cache, cached_property, lru_cache, partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from vfoa_ros.core.geometry import (
    Array,
    Vector,
    body_from_camera,
    rotate,
    unit,
    yaw_elevation_deg,
)
from vfoa_ros.core.records import Person, Snapshot, Target
from vfoa_ros.core.timeline import (
    PERSON_FIELDS,
    Indices,
    Mask,
    PersonSeries,
    TargetSeries,
    Timeline,
)

FACE_SIZE_M = (0.2, 0.25)
"""The width and height of a person as a target."""
_PAIRS_PER_VIEW = 20_000
_DEFAULTS = {key: np.full(shape, np.nan).tolist() for key, shape in PERSON_FIELDS.items()}
_DEFAULTS["size"] = FACE_SIZE_M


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
    hands: Array
    gaze_error_deg: Array
    head_error_deg: Array
    distance_spread: Array
    speaking: Array
    target_position: Array
    """(n, k, 3); NaN while that target is absent."""
    target_size: Array
    """(n, k, 2): width and height in metres."""
    target_head: Array
    target_hands: Array
    target_distance_spread: Array
    target_speaking: Array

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

    def read(record: Person | Target, field: str) -> ArrayLike:
        value = getattr(record, field, None)
        return [_DEFAULTS[field] if value is None else value]

    people = {person.name: person for person in snapshot.people}
    things = {thing.name: thing for thing in snapshot.targets}
    time_s = np.array([(snapshot.stamp_ns - start_ns) / 1e9])
    return _views(people, people, things, read, time_s, snapshot.up)


def view_of_rows(timeline: Timeline, person: str, rows: slice | Indices = slice(None)) -> View:
    """One view of some of that person's rows."""
    frames = timeline.people[person].frames[rows]
    rows_at = cache(partial(_rows_at, frames=frames))

    def read(series: PersonSeries | TargetSeries, field: str) -> ArrayLike:
        values = np.full((len(frames), *np.shape(_DEFAULTS[field])), _DEFAULTS[field])
        if hasattr(series, field):
            shared, own_rows = rows_at(series)
            values[shared] = getattr(series, field)[own_rows]
        return values

    people = {name: timeline.people[name] for name in (person, *_others(timeline, person, frames))}
    return _views([person], people, timeline.targets, read, timeline.time_s[frames], timeline.up)[0]


def target_names(timeline: Timeline, person: str) -> tuple[str, ...]:
    """Everyone whose stay overlaps this person's, then every thing."""
    return (*_others(timeline, person, timeline.people[person].frames), *timeline.targets)


def views_of_timeline(timeline: Timeline, person: str) -> Iterator[View]:
    """That person's rows in consecutive views, each small enough to keep memory flat."""
    frames, start = timeline.people[person].frames, 0
    while start < len(frames):
        length = _PAIRS_PER_VIEW // (len(timeline.targets) + 1) + 1
        # A view has columns only for the people who are there at the time.
        others = _others(timeline, person, frames[start : start + length])
        length = _PAIRS_PER_VIEW // (len(timeline.targets) + len(others) + 1) + 1
        yield view_of_rows(timeline, person, slice(start, start + length))
        start += length


def _views(
    onlookers: Collection[str],
    people: Mapping[str, Any],
    things: Mapping[str, Any],
    read: Callable[[Any, str], ArrayLike],
    time_s: Array,
    up: Vector,
) -> list[View]:
    """`onlookers` are the first of `people`. `read` gives one field, with a row for each frame."""
    if not people:
        return []
    names, items = [*people, *things], [*people.values(), *things.values()]

    def stacked(some: Iterable[Any], *keys: str) -> Array:
        """(keys, frames, items, ...)."""
        return np.array([[read(x, key) for x in some] for key in keys], np.float64).swapaxes(1, 2)

    position, head, hands = _finite(stacked(items, "position", "head", "hands"))
    head = unit(head)
    speaking, spread = stacked(items, "speaking", "distance_spread")
    (size,) = stacked(items, "size")
    watching = [people[name] for name in onlookers]
    gaze, body = unit(_finite(stacked(watching, "gaze", "body")))
    gaze_error_deg, head_error_deg = stacked(watching, "gaze_error_deg", "head_error_deg")
    views = []
    for index, name in enumerate(onlookers):
        others = np.array([other for other in range(len(names)) if other != index], np.intp)
        view = View(
            person=name,
            names=(*names[:index], *names[index + 1 :]),
            people_count=len(people) - 1,
            up=up,
            time_s=time_s,
            position=position[:, index],
            gaze=gaze[:, index],
            head=head[:, index],
            body=body[:, index],
            hands=hands[:, index],
            gaze_error_deg=gaze_error_deg[:, index],
            head_error_deg=head_error_deg[:, index],
            distance_spread=spread[:, index],
            speaking=speaking[:, index],
            target_position=position.take(others, axis=1),
            target_size=size.take(others, axis=1),
            target_head=head.take(others, axis=1),
            target_hands=hands.take(others, axis=1),
            target_distance_spread=spread.take(others, axis=1),
            target_speaking=speaking.take(others, axis=1),
        )
        views.append(view)
    return views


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


def _rows_at(series: PersonSeries | TargetSeries, frames: Indices) -> tuple[Mask | slice, Indices]:
    """Which of `frames` the series has, and its rows for those."""
    if isinstance(series, TargetSeries):
        return slice(None), frames
    rows = np.minimum(np.searchsorted(series.frames, frames), len(series.frames) - 1)
    shared = series.frames[rows] == frames
    return shared, rows[shared]


def _finite(vectors: Array) -> Array:
    """A vector with any part that is not a number is wholly unknown."""
    return np.where(np.isfinite(vectors).all(axis=-1, keepdims=True), vectors, np.nan)
