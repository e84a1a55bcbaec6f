"""Carrying a measured face along with its pixels, so that the detector rests while little moves."""

import math
from dataclasses import replace

import cv2
import numpy as np

from vfoa_ros.perception.detection.face import Detection
from vfoa_ros.perception.pixels import Image, is_inside

_MAX_AGE_S = 0.19
_SAMPLES_PER_FACE = 36
# In face heights.
_MAX_SHIFT = 0.2
# What may still differ after the shift, as a share of the picture's contrast.
_MAX_DIFFERENCE = 0.2
_GREEN = 1


class CarriedFace:
    """A face as the detector measured it, and how it looked then."""

    def __init__(self, image: Image, face: Detection, now_s: float) -> None:
        self._face, self._measured_s, self._image_shape = face, now_s, image.shape
        step = self._step = max(round(face.height / _SAMPLES_PER_FACE), 1)
        reach = (0.5 + _MAX_SHIFT) * face.height
        left, top = (max(round(at - reach), 0) for at in face.centre)
        right, bottom = (round(at + reach) for at in face.centre)
        self._region = slice(top, bottom, step), slice(left, right, step), _GREEN
        self._centre = ((face.centre - (left, top)) / step).astype(np.float32)[None]
        self._picture = self._sample(image)
        self._size = [max(round(side / step), 3) for side in face.size]
        _, contrast = cv2.meanStdDev(cv2.getRectSubPix(self._picture, self._size, self._centre[0]))
        self._max_difference = _MAX_DIFFERENCE * float(contrast[0, 0])

    def find(self, image: Image, now_s: float) -> Detection | None:
        """The face in a later image. None if it is time to measure, or it did more than shift."""
        if now_s - self._measured_s >= _MAX_AGE_S or image.shape != self._image_shape:
            return None
        centre, is_found, difference = cv2.calcOpticalFlowPyrLK(
            self._picture,
            self._sample(image),
            self._centre,
            self._centre.copy(),
            winSize=self._size,
            maxLevel=0,
        )
        face, shift = self._face, (centre - self._centre)[0] * self._step
        is_same = is_found[0, 0] and difference[0, 0] < self._max_difference
        if not (is_same and math.hypot(*shift) < _MAX_SHIFT * face.height):
            return None
        face = replace(face, centre=face.centre + shift, landmarks=face.landmarks + shift)
        return face if is_inside(face.centre, image) else None

    def _sample(self, image: Image) -> Image:
        return np.asarray(cv2.blur(np.ascontiguousarray(image[self._region]), (3, 3)))
