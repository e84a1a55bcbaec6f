"""Directions in the ray frame: that of a camera which is turned to look straight at the face.

Appearance models answer in this frame. It is rolled with the crop, if that is rolled.
"""

import math

import numpy as np

from vfoa_ros.core.geometry import Array, Vector, camera_from_ray, cross
from vfoa_ros.perception.pixels import turning

MIRROR = np.array([-1.0, 1.0, 1.0])
"""Multiplies a direction into its mirror image."""


def turn_and_lift_deg(direction: Vector) -> tuple[float, float]:
    """The angles from facing the camera: toward the image's right, and upward."""
    x, y, z = direction.tolist()
    return math.degrees(math.atan2(x, -z)), math.degrees(math.atan2(-y, math.hypot(x, z)))


def facing(turn_deg: float, lift_deg: float) -> Vector:
    """The inverse of `turn_and_lift_deg`."""
    turn, lift = math.radians(turn_deg), math.radians(lift_deg)
    flat = math.cos(lift)
    return np.array([flat * math.sin(turn), -math.sin(lift), -flat * math.cos(turn)])


def rolled(direction: Vector, roll: float) -> Vector:
    """The direction after the image is turned clockwise by `roll` radians."""
    x, y, z = direction.tolist()
    cos, sin = math.cos(roll), math.sin(roll)
    return np.array([cos * x - sin * y, sin * x + cos * y, z])


def camera_from_crop(position: Vector, roll: float) -> Array:
    """The rotation out of the ray frame, for a crop that is turned clockwise by `roll` radians."""
    rotation = camera_from_ray(position)
    if roll:
        rotation[:, :2] = rotation[:, :2] @ turning(roll)
    return rotation


def head_rotation(forward: Vector, down: Vector) -> Array:
    """The rotation of a head that faces `forward`, with its chin as near to `down` as can be."""
    x = cross(forward, down)
    x /= max(math.hypot(*x), 1e-12)
    return np.stack([x, cross(x, forward), -forward], axis=-1)


def ramp(value: float, start: float, end: float) -> float:
    """A smooth step from 0 at `start` to 1 at `end`, which may be the smaller."""
    share = min(max((value - start) / (end - start), 0.0), 1.0)
    return share * share * (3 - 2 * share)
