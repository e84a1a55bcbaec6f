"""What a camera and its models make of a true pose."""

from dataclasses import astuple, dataclass

import numpy as np
from numpy.random import Generator

from vfoa_ros.core.geometry import (
    Array,
    angle_deg,
    body_from_camera,
    direction_from,
    rotate,
    yaw_elevation_deg,
)
from vfoa_ros.core.timeline import PersonSeries
from vfoa_ros.simulation.coordination import Pose
from vfoa_ros.simulation.room import Room
from vfoa_ros.simulation.signals import Flags, bursts, wander

# Errors of elevation, as a share of those of yaw.
_AXES = np.array([1.0, 0.65])
_BLINK_S, _LOSS_S = 0.15, 1.2


@dataclass(frozen=True)
class Noise:
    """Standard deviations, of yaw where they are angles. The default is a perfect sensor."""

    gaze_deg: float = 0.0
    head_deg: float = 0.0
    body_deg: float = 0.0
    bias_deg: float = 0.0
    """Of each person's constant offset."""
    drift_deg: float = 0.0
    """Of an offset that changes over a minute."""
    under_rotation: float = 0.0
    """The mean share of a turn away from the camera that the models miss."""
    position_m: float = 0.0
    misplacement_m: float = 0.0
    """Of the error in each object's position in the scene file."""
    blink_share: float = 0.0
    """Of the time, in which there is a head direction but no gaze."""
    loss_share: float = 0.0
    """Of the time, in which the person is not found at all."""

    def toward(self, other: "Noise", share: float) -> "Noise":
        pairs = zip(astuple(self), astuple(other), strict=True)
        return Noise(*(mine + share * (theirs - mine) for mine, theirs in pairs))


CLEAN = Noise(2.5, 2.0, 4.0, 2.0, 0.7, 0.03, 0.003, 0.01, 0.02, 0.005)
TYPICAL = Noise(6.0, 4.0, 7.0, 4.0, 1.5, 0.1, 0.008, 0.04, 0.04, 0.04)
NOISY = Noise(20.0, 10.0, 12.0, 10.0, 4.0, 0.25, 0.02, 0.2, 0.05, 0.15)


def observe(
    rng: Generator, room: Room, person: int, pose: Pose, speaking: Flags, noise: Noise
) -> PersonSeries:
    frames = len(speaking)
    position = room.positions[:, person]
    # Someone who sits with their back to the camera has another in front, as in the papers' data.
    facing = room.facing[:, person]
    in_view = angle_deg(facing[0], -position[0]) < 80
    view_from_camera = body_from_camera(-position if in_view else facing, room.up)
    camera_from_view = view_from_camera.swapaxes(-1, -2)
    # Good and bad spells give the errors heavy tails. The mean square stays one.
    spell = np.exp(0.35 * wander(rng, frames, 1, 1.5) - 0.35**2)

    def measured(direction: Array, scatter_deg: float, systematic: float) -> Array:
        angles = yaw_elevation_deg(rotate(view_from_camera, direction))
        gain = 1 - systematic * noise.under_rotation * rng.uniform(0.3, 1.7, 2)
        offset = noise.bias_deg * rng.standard_normal(2)
        offset = offset + noise.drift_deg * wander(rng, frames, 2, 60.0)
        error = systematic * offset + scatter_deg * spell * _scatter(rng, frames)
        return rotate(camera_from_view, direction_from(gain * angles + error * _AXES))

    lost = ~room.present[:, person] | bursts(rng, frames, noise.loss_share, _LOSS_S)
    closed = lost | bursts(rng, frames, noise.blink_share, _BLINK_S)
    # Perception knows only roughly how good a frame is.
    felt = np.sqrt(spell[:, 0]) * np.exp(0.2 * wander(rng, frames, 1, 1.0)[:, 0])
    return PersonSeries(
        frames=np.arange(frames),
        position=_without(lost, position + noise.position_m * rng.standard_normal((frames, 3))),
        gaze=_without(closed, measured(pose.gaze, noise.gaze_deg, 1.0)),
        head=_without(lost, measured(pose.head, noise.head_deg, 0.7)),
        body=_without(lost, measured(pose.body, noise.body_deg, 0.0)),
        gaze_error_deg=_without(closed, felt * max(1.0, np.hypot(noise.gaze_deg, noise.bias_deg))),
        head_error_deg=_without(lost, felt * max(1.0, np.hypot(noise.head_deg, noise.bias_deg))),
        speaking=speaking.astype(np.float64),
    )


def _scatter(rng: Generator, frames: int) -> Array:
    """Unit noise that, like a gaze model's error, is partly new in each frame and partly lasts."""
    white = rng.standard_normal((frames, 2))
    return 0.35 * white + 0.55 * wander(rng, frames, 2, 0.17) + 0.76 * wander(rng, frames, 2, 1.4)


def _without(missing: Flags, values: Array) -> Array:
    values[missing] = np.nan
    return values
