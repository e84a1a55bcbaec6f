"""Where people and objects are, frame by frame."""

from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np
from numpy.random import Generator

from vfoa_ros.core.geometry import Array, Vector, body_from_camera, direction_from, rotate
from vfoa_ros.core.records import Target
from vfoa_ros.core.scene import Scene
from vfoa_ros.simulation.signals import RATE_HZ, Flags, wander

Layout = Literal["interview", "meeting", "playroom"]
LAYOUTS: tuple[Layout, ...] = get_args(Layout)

HEAD_SIZE = (0.2, 0.25)
_SWAY_M = (0.025, 0.012, 0.025)
_WALK_S = 3.0
# The fewest and the most in a room.
_PEOPLE = {"interview": (2, 2), "meeting": (3, 6), "playroom": (2, 6)}
_OBJECTS = {"interview": (0, 0), "meeting": (0, 2), "playroom": (1, 5)}


@dataclass(frozen=True, eq=False)
class Room:
    """People come first along every axis that runs over all that can be looked at."""

    people: tuple[str, ...]
    objects: tuple[Target, ...]
    positions: Array
    """(frames, people + objects, 3); a person's is their seat while they are away."""
    present: Flags
    """(frames, people + objects)."""
    facing: Array
    """(frames, people, 3): where each chest points at rest."""
    up: Vector

    @property
    def names(self) -> tuple[str, ...]:
        return (*self.people, *(target.name for target in self.objects))

    @property
    def sizes(self) -> Array:
        return np.array([HEAD_SIZE] * len(self.people) + [target.size for target in self.objects])

    def rest_from_camera(self, person: int) -> Array:
        """(frames, 3, 3): into the frame of that person's body at rest."""
        return body_from_camera(self.facing[:, person], self.up)


def seated_room(rng: Generator, scene: Scene, frames: int) -> Room:
    """The scene's people stay in their places, turned to a spot between them and the camera."""
    people = tuple(scene.people) or ("person_1", "person_2")
    row = [(1.1 * (i - (len(people) - 1) / 2), 0.0, 1.8) for i in range(len(people))]
    wishes = [spec.near for spec in scene.people.values()] or [None] * len(people)
    seats = np.array([wish or spare for wish, spare in zip(wishes, row, strict=True)])
    paths = np.broadcast_to(seats, (frames, *seats.shape))
    # The small step keeps the spot apart from someone who sits exactly at the camera.
    spot = 0.4 * seats.mean(axis=0) - (0, 0, 0.01)
    return _furnish(rng, people, scene.placed_targets(), paths, spot, scene.camera.up)


def random_room(rng: Generator, frames: int, layout: Layout) -> Room:
    """People on an arc that is open to the camera, and objects among and around them.

    In an interview they are face to face. In a meeting they stay seated. In a playroom they
    change places, and all but the first two may come late or leave early.
    """
    count = _count(rng, _PEOPLE, layout)
    radius = rng.uniform(0.6, 1.2) + 0.08 * count
    centre = np.array([rng.uniform(-0.3, 0.3), rng.uniform(-0.2, 0.2), rng.uniform(1.0, 1.6)])
    if layout == "interview":
        bearings = rng.uniform(-35, 35) + np.array([0, rng.uniform(140, 220)])
    else:
        bearings = np.linspace(-1, 1, count) * rng.uniform(50, 75) * np.sqrt(count / 2)
        bearings = rng.permutation(bearings + rng.uniform(-8, 8, count))
    seats = centre + radius * direction_from(np.stack([bearings, np.zeros(count)], axis=1))
    seats[:, 1] += rng.normal(0, 0.2 if layout == "playroom" else 0.08, count)
    objects = _random_objects(rng, _count(rng, _OBJECTS, layout), centre, radius, seats)
    paths = np.repeat(seats[None], frames, axis=0)
    if layout == "playroom":
        paths += np.stack([_walks(rng, frames) for _ in seats], axis=1)
    people = tuple(f"person_{i + 1}" for i in range(count))
    room = _furnish(rng, people, objects, paths, centre, Scene().camera.up)
    if layout == "playroom":
        for person in range(2, count):
            arrives, leaves = (rng.uniform(-0.4, 0.4, 2) * frames).clip(0).astype(int)
            room.present[:arrives, person] = room.present[frames - leaves :, person] = False
    return room


def _count(rng: Generator, ranges: dict[str, tuple[int, int]], layout: Layout) -> int:
    """Draws for every layout, so that a seed's later draws do not depend on which is wanted."""
    counts = {name: rng.integers(fewest, most + 1) for name, (fewest, most) in ranges.items()}
    return int(counts[layout])


def _furnish(
    rng: Generator,
    people: tuple[str, ...],
    objects: tuple[Target, ...],
    paths: Array,
    spot: Vector,
    up: Vector,
) -> Room:
    frames = len(paths)
    sway = wander(rng, frames, 3 * len(people), 3.0).reshape(paths.shape) * _SWAY_M
    places = np.array([target.position for target in objects]).reshape(-1, 3)
    positions = np.concatenate([paths + sway, np.tile(places, (frames, 1, 1))], axis=1)
    askew = direction_from(rng.normal(0, 8, (len(people), 1)) * (1, 0))
    facing = rotate(body_from_camera(spot - paths, up).swapaxes(-1, -2), askew)
    return Room(people, objects, positions, np.ones(positions.shape[:2], dtype=bool), facing, up)


def _random_objects(
    rng: Generator, count: int, centre: Vector, radius: float, seats: Array
) -> tuple[Target, ...]:
    objects: list[Target] = []
    while len(objects) < count:
        on_table = rng.random() < 0.5
        distance = radius * (rng.uniform(0, 0.7) if on_table else rng.uniform(1.2, 2.2))
        position = centre + distance * direction_from((rng.uniform(-180, 180), 0))
        position[1] += rng.uniform(0.25, 0.6) if on_table else rng.uniform(-0.5, 0.3)
        width = rng.uniform(0.1, 0.45) if on_table else rng.uniform(0.3, 1.0)
        taken = np.array([*seats, *(target.position for target in objects)])
        if np.linalg.norm(taken - position, axis=1).min() > 0.4:
            size = (round(width, 2), round(width * rng.uniform(0.6, 1.2), 2))
            objects.append(Target(f"object_{len(objects) + 1}", position.round(3), size))
    return tuple(objects)


def _walks(rng: Generator, frames: int) -> Array:
    """(frames, 3): steps away from one's seat, about once a minute."""
    pauses_s = _WALK_S + rng.exponential(60, 2 + frames // (30 * RATE_HZ))
    times_s = (np.cumsum(pauses_s)[:, None] + (0, _WALK_S)).ravel()
    stops = rng.uniform(-1, 1, (len(pauses_s) + 1, 3)) * (0.3, 0.15, 0.3)
    stops[0] = 0
    knots = np.repeat(stops, 2, axis=0)[1:-1]
    return np.stack([np.interp(np.arange(frames) / RATE_HZ, times_s, x) for x in knots.T], axis=1)
