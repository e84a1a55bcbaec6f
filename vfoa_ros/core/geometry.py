"""Directions and rotations in the camera's optical frame: x right, y down, z forward.

Every function takes arrays with any leading dimensions, and passes NaN (unknown) through.
"""

import math

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[np.float64]
Vector = Array
"""An array of shape (3,)."""

CAMERA_UP: Vector = np.array([0.0, -1.0, 0.0])
CAMERA_UP.flags.writeable = False


def unit(vectors: ArrayLike) -> Array:
    """Scale to length one. A zero vector has no direction and becomes NaN."""
    v = np.asarray(vectors, dtype=np.float64)
    # Single vectors are the common case live, where NumPy's overhead is many times the work.
    if v.ndim == 1:
        return v / (math.hypot(*v.tolist()) or math.nan)
    length = np.sqrt((v * v).sum(axis=-1, keepdims=True))
    return v / np.where(length > 0, length, np.nan)


def cross(a: Array, b: Array) -> Array:
    """`np.cross`, without the overhead that dominates it on single vectors."""
    if a.ndim == b.ndim == 1:
        (ax, ay, az), (bx, by, bz) = a.tolist(), b.tolist()
        return np.array([ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx])
    return a[..., [1, 2, 0]] * b[..., [2, 0, 1]] - a[..., [2, 0, 1]] * b[..., [1, 2, 0]]


def angle_deg(a: ArrayLike, b: ArrayLike) -> Array:
    """The angle between directions."""
    cosine = (unit(a) * unit(b)).sum(axis=-1)
    return np.asarray(np.degrees(np.arccos(np.clip(cosine, -1.0, 1.0))))


def up_from_tilt(tilt_deg: float) -> Vector:
    """The room's up direction, for a camera that is tilted down by `tilt_deg`."""
    tilt = np.radians(tilt_deg)
    return np.array([0.0, -np.cos(tilt), -np.sin(tilt)])


def camera_from_ray(ray: ArrayLike) -> Array:
    """The rotation from a camera that is panned and tilted to look along `ray`, to the real one.

    Appearance models see a face as that turned camera would, so their answers need this rotation.
    """
    z = unit(ray)
    x = unit(cross(z, CAMERA_UP))
    return np.stack([x, cross(z, x), z], axis=-1)


def body_from_camera(facing: ArrayLike, up: Array = CAMERA_UP) -> Array:
    """The rotation into an upright body frame: x to the person's right, y down, z ahead.

    Only the horizontal part of `facing` counts (Siegfried and Odobez, section 3.1).
    """
    right = unit(cross(np.asarray(facing, dtype=np.float64), up))
    down = np.broadcast_to(-up, right.shape)
    return np.stack([right, down, cross(right, down)], axis=-2)


def rotate(rotation: Array, vectors: Array) -> Array:
    """Apply rotations (..., 3, 3) to vectors (..., 3)."""
    return np.asarray((rotation @ vectors[..., None])[..., 0])


def yaw_elevation_deg(directions: Array) -> Array:
    """Angles (..., 2) from the z axis of the directions' frame: yaw toward +x, elevation up."""
    x, y, z = directions[..., 0], directions[..., 1], directions[..., 2]
    angles = np.stack([np.arctan2(x, z), np.arctan2(-y, np.hypot(x, z))], axis=-1)
    return np.asarray(np.degrees(angles))


def direction_from(angles_deg: ArrayLike) -> Array:
    """The inverse of `yaw_elevation_deg`."""
    angles = np.radians(np.asarray(angles_deg, dtype=np.float64))
    yaw, elevation = angles[..., 0], angles[..., 1]
    flat = np.cos(elevation)
    return np.stack([flat * np.sin(yaw), -np.sin(elevation), flat * np.cos(yaw)], axis=-1)


def wrap_deg(angles: Array) -> Array:
    """The same angles, in [-180, 180)."""
    return (angles + 180.0) % 360.0 - 180.0
