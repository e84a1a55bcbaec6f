"""Following a head by its pixels, so that the detectors rest while little moves."""

import math

import cv2
import numpy as np

from vfoa_ros.core.geometry import Array
from vfoa_ros.perception.detection.face import Place
from vfoa_ros.perception.pixels import Image, cut_out, is_inside

_SAMPLES_PER_FACE = 36
# In face heights.
_MAX_SHIFT = 0.2
# What may still differ after the shift, as a share of the picture's contrast.
_MAX_DIFFERENCE = 0.2
_GREEN = 1
_FACE_ASPECT = 0.75

# The coarser search by correlation, in the pixels of its own small pictures.
_PX_PER_FACE, _HEAD_PX, _REACH_PX = 16, 24, 8
_MIN_CORRELATION = 0.8
_MIN_CONTRAST = 4.0


class Patch:
    """How a head looked when it was last measured."""

    def __init__(self, image: Image, place: Place) -> None:
        self._place = centre, height, _ = place
        step = self._step = max(round(height / _SAMPLES_PER_FACE), 1)
        reach = (0.5 + _MAX_SHIFT) * height
        left, top = (max(round(at - reach), 0) for at in centre)
        right, bottom = (round(at + reach) + 1 for at in centre)
        self._region = slice(top, bottom, step), slice(left, right, step), _GREEN
        self._centre = ((centre - (left, top)) / step).astype(np.float32)[None]
        self._picture = self._sample(image)
        self._size = [max(round(side / step), 3) for side in (_FACE_ASPECT * height, height)]
        _, contrast = cv2.meanStdDev(cv2.getRectSubPix(self._picture, self._size, self._centre[0]))
        self._max_difference = _MAX_DIFFERENCE * float(contrast[0, 0])

    def shift(self, image: Image) -> Array | None:
        """How far it has moved in a later image. None if it did more than shift a little."""
        centre, is_found, difference = cv2.calcOpticalFlowPyrLK(
            self._picture,
            self._sample(image),
            self._centre,
            self._centre.copy(),
            winSize=self._size,
            maxLevel=0,
        )
        shift = np.asarray((centre - self._centre)[0] * self._step, dtype=np.float64)
        is_same = is_found[0, 0] and difference[0, 0] < self._max_difference
        is_near = math.hypot(*shift) < _MAX_SHIFT * self._place.height
        return (
            shift if is_same and is_near and is_inside(self._place.centre + shift, image) else None
        )

    def _sample(self, image: Image) -> Image:
        return np.asarray(cv2.blur(np.ascontiguousarray(image[self._region]), (3, 3)))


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
