"""Following a head whose face is turned away or covered, by how it looked a moment ago."""

import cv2
import numpy as np

from vfoa_ros.core.geometry import Array
from vfoa_ros.perception.pixels import Image, cut_out

_PX_PER_FACE = 16
_HEAD_PX = 24
_REACH_PX = 8
_MIN_CORRELATION = 0.8
_MIN_CONTRAST = 4.0


def head_picture(image: Image, centre: Array, face_height_px: float) -> Image:
    return cut_out(image, centre, face_height_px / _PX_PER_FACE, (_HEAD_PX, _HEAD_PX))


def find_head(image: Image, picture: Image, expected: Array, face_height_px: float) -> Array | None:
    """The centre of the pictured head, if it is still near where it is expected."""
    if picture.std(axis=(0, 1)).max() < _MIN_CONTRAST:
        return None
    scale, side = face_height_px / _PX_PER_FACE, _HEAD_PX + 2 * _REACH_PX
    area = cut_out(image, expected, scale, (side, side))
    correlation = cv2.matchTemplate(area, picture, cv2.TM_CCOEFF_NORMED)
    _, best, _, (u, v) = cv2.minMaxLoc(correlation)
    if best < _MIN_CORRELATION or not (0 < u < 2 * _REACH_PX and 0 < v < 2 * _REACH_PX):
        return None
    peak = (
        u + _vertex(*correlation[v, u - 1 : u + 2]),
        v + _vertex(*correlation[v - 1 : v + 2, u]),
    )
    centre = expected + (np.array(peak) - _REACH_PX) * scale
    return centre if (centre >= 0).all() and (centre < image.shape[1::-1]).all() else None


def _vertex(before: float, peak: float, after: float) -> float:
    """Where the parabola through three neighbouring values is highest."""
    return float((after - before) / (2 * (2 * peak - before - after) + 1e-9))
