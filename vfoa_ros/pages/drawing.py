"""The camera's picture and the room, in the terms that the pages draw them in."""

import base64
import math

import cv2
import numpy as np
from numpy.typing import ArrayLike

from vfoa_ros.core.camera import Camera
from vfoa_ros.core.frame import Frame
from vfoa_ros.core.geometry import Array, Vector, body_from_camera, rotate

HEAD_SIZE_M = (0.2, 0.24)
_JPEG_QUALITY = 80


def image_url(frame: Frame, longest_px: int) -> str:
    """The picture as a data URL, which no browser keeps on disk."""
    color = frame.color
    if (scale := longest_px / max(color.shape)) < 1:
        # INTER_AREA takes five times as long, and helps only when pixels would be skipped.
        method = cv2.INTER_LINEAR if scale >= 0.5 else cv2.INTER_AREA
        color = np.asarray(cv2.resize(color, None, fx=scale, fy=scale, interpolation=method))
    _, jpeg = cv2.imencode(".jpg", color, [cv2.IMWRITE_JPEG_QUALITY, _JPEG_QUALITY])
    return "data:image/jpeg;base64," + base64.b64encode(jpeg.tobytes()).decode()


def half_fov(camera: Camera) -> float:
    return math.atan(camera.width / 2 / camera.fx)


def from_above(points: ArrayLike, up: Vector) -> Array:
    """Points or directions (..., 3) as (..., 2): to the camera's right, and ahead of it."""
    level_from_camera = body_from_camera(np.array([0.0, 0.0, 1.0]), up)
    return rotate(level_from_camera, np.asarray(points, dtype=np.float64))[..., [0, 2]]


def box_in_picture(camera: Camera, centre: Vector, size: ArrayLike) -> Array | None:
    """Left, top, right and bottom of a thing that faces the camera. None if it is out of view."""
    # By rays and not by pixels, because a lens model folds far-off points back into the picture.
    low, high = camera.unproject([(0, 0), (camera.width, camera.height)])[:, :2] * centre[2]
    half = np.divide(size, 2)
    if not (
        centre[2] > 0 and (low - half <= centre[:2]).all() and (centre[:2] <= high + half).all()
    ):
        return None
    pixel, half_px = camera.project(centre), half * (camera.fx, camera.fy) / centre[2]
    return np.concatenate([pixel - half_px, pixel + half_px])
