"""How eyes, head and chest share the work of a look."""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from vfoa_ros.core.geometry import Array, direction_from, rotate, wrap_deg, yaw_elevation_deg
from vfoa_ros.simulation.looks import AWAY, Looks
from vfoa_ros.simulation.room import Room
from vfoa_ros.simulation.signals import lagged, wander

_EYE_REACH_DEG = np.array([35.0, 30.0])
_NECK_REACH_DEG = 70.0
_CANDIDATES = 24
_GLANCE_SHARE, _GLANCE_DEG = 0.6, 15.0


class Pose(NamedTuple):
    """Directions (frames, 3) in the camera's frame."""

    gaze: Array
    head: Array
    body: Array


def pose_for(rng: Generator, room: Room, person: int, looks: Looks, clearance_deg: float) -> Pose:
    """A look elsewhere passes every target's edge by `clearance_deg`, if the room allows."""
    rest_from_camera = room.rest_from_camera(person)
    gaze = _gaze_angles(rng, room, person, looks, rest_from_camera, clearance_deg)
    frames = len(gaze)

    beyond_reach = gaze - gaze.clip(-_NECK_REACH_DEG, _NECK_REACH_DEG)
    body = lagged(rng.uniform(0.05, 0.25) * gaze, 1.5) + lagged(0.7 * beyond_reach, 0.3)
    body = (body + 3 * wander(rng, frames, 2, 8.0)) * (1, 0)
    head_share = rng.uniform((0.35, 0.25), (0.85, 0.65))
    head = body + head_share * (gaze - body) + (5, 4) * wander(rng, frames, 2, 2.0)
    head = lagged(head.clip(gaze - _EYE_REACH_DEG, gaze + _EYE_REACH_DEG), 0.15)

    camera_from_rest = rest_from_camera.swapaxes(-1, -2)
    # A saccade is over in a frame or two.
    angles = lagged(gaze, 0.02), head, body
    return Pose(*(rotate(camera_from_rest, direction_from(part)) for part in angles))


def _gaze_angles(
    rng: Generator,
    room: Room,
    person: int,
    looks: Looks,
    rest_from_camera: Array,
    clearance_deg: float,
) -> Array:
    """(frames, 2): yaw and elevation from the body at rest."""
    offsets = room.positions - room.positions[:, person, None]
    centres = yaw_elevation_deg(offsets @ rest_from_camera.swapaxes(-1, -2))
    distances = np.linalg.norm(offsets, axis=-1, keepdims=True)
    half_sizes = np.degrees(np.arctan2(room.sizes / 2, distances))
    frames = np.arange(len(offsets))

    # The eyes roam over a target, mostly near its middle.
    roaming = (0.35 * wander(rng, len(frames), 2, 0.5)).clip(-0.9, 0.9)
    on_target = centres[frames, looks.target] + roaming * half_sizes[frames, looks.target]

    starts = np.flatnonzero(looks.starts)
    others = room.present[starts] & (np.arange(len(room.names)) != person)
    last = np.where(np.roll(looks.target, 1)[:, None] == AWAY, 0, np.roll(on_target, 1, axis=0))
    spots = _empty_spots(
        rng, last[starts], centres[starts], half_sizes[starts], others, clearance_deg
    )
    away = spots[np.cumsum(looks.starts) - 1] + 3 * roaming
    return np.asarray(np.where(looks.target[:, None] == AWAY, away, on_target))


def _empty_spots(
    rng: Generator,
    last: Array,
    centres: Array,
    half_sizes: Array,
    others: Array,
    clearance_deg: float,
) -> Array:
    """For each look, a glance to the side of the `last` direction, or any direction ahead."""
    shape = (len(last), _CANDIDATES)
    turn = rng.uniform(0, 2 * np.pi, shape)
    step = rng.lognormal(np.log(_GLANCE_DEG), 0.55, shape)[..., None]
    glances = last[:, None] + step * np.stack([np.cos(turn), np.sin(turn)], axis=-1) - (0, 3)
    anywhere = rng.normal((0, -12), (35, 20), (*shape, 2))
    spots = np.where(rng.random((*shape, 1)) < _GLANCE_SHARE, glances, anywhere)
    spots = spots.clip((-150, -65), (150, 50))

    outside = np.abs(wrap_deg(spots[:, :, None] - centres[:, None])) - half_sizes[:, None]
    clearance = np.where(others[:, None], outside.max(axis=-1), np.inf).min(axis=-1)
    first_clear = np.minimum(clearance, clearance_deg).argmax(axis=1)
    return np.asarray(spots[np.arange(len(last)), first_clear])
