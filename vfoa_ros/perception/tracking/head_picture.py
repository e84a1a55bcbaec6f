"""Following a head whose face is turned away or covered, by how it looked a moment ago."""

import cv2
import numpy as np

from vfoa_ros.core.geometry import Array
from vfoa_ros.perception.pixels import Image, cut_out, is_inside

_PX_PER_FACE = 16
_HEAD_PX = 24
_REACH_PX = 8
_MIN_CORRELATION = 0.8
_MIN_CONTRAST = 4.0


def find_head(
    before: Image, centre: Array, image: Image, expected: Array, face_height_px: float
) -> Array | None:
    """Where the head that was at `centre` a frame ago is now, if it is near `expected`."""
    scale, side = face_height_px / _PX_PER_FACE, _HEAD_PX + 2 * _REACH_PX
    picture = cut_out(before, centre, scale, (_HEAD_PX, _HEAD_PX))
    if picture.std(axis=(0, 1)).max() < _MIN_CONTRAST:
        return None
    area = cut_out(image, expected, scale, (side, side))
    correlation = cv2.matchTemplate(area, picture, cv2.TM_CCOEFF_NORMED)
    _, best, _, (u, v) = cv2.minMaxLoc(correlation)
    if best < _MIN_CORRELATION or not (0 < u < 2 * _REACH_PX and 0 < v < 2 * _REACH_PX):
        return None
    peak = (
        u + _vertex(*correlation[v, u - 1 : u + 2]),
        v + _vertex(*correlation[v - 1 : v + 2, u]),
    )
    found = expected + (np.array(peak) - _REACH_PX) * scale
    return found if is_inside(found, image) else None


def _vertex(before: float, peak: float, after: float) -> float:
    """Where the parabola through three neighbouring values is highest."""
    return float((after - before) / (2 * (2 * peak - before - after) + 1e-9))
