"""Telling when a part of a face needs a new look, so that networks rest while nothing happens."""

import math
from functools import cache

import cv2
import numpy as np

from vfoa_ros.core.geometry import Array
from vfoa_ros.perception.pixels import Image

_MAX_AGE_NS = 290_000_000
# In a face that keeps moving, a change near the threshold is mostly noise, and can wait this long.
_RESTLESS, _RESTLESS_NS = 1.6, 150_000_000
# Keeps sensor noise on a featureless picture from counting as change.
_MIN_CONTRAST = 8.0
_RIDGE = 1e-3 * np.eye(6)


class ChangeWatch:
    """Compares a small gray picture with the one from the last look.

    A small shift, zoom or turn of the whole picture, or a change of exposure, is no change: the
    detector's box jitters in just those ways.
    """

    def __init__(self, threshold: float) -> None:
        """`threshold` is a share of the picture's contrast."""
        self._threshold = threshold
        self._stamp_ns = 0
        self._is_restless = False
        self._harmless: _HarmlessChanges | None = None

    def is_due(self, picture: Image, stamp_ns: int) -> bool:
        """Whether to look now. If so, this picture is the one to compare with from here on."""
        age_ns = stamp_ns - self._stamp_ns
        harmless = self._harmless if 0 < age_ns < _MAX_AGE_NS else None
        if harmless and harmless.distance(picture) < self._limit(age_ns):
            return False
        self._is_restless = harmless is not None
        self.remember(picture, stamp_ns)
        return True

    def remember(self, picture: Image, stamp_ns: int) -> None:
        self._stamp_ns, self._harmless = stamp_ns, _HarmlessChanges(picture)

    def forget(self) -> None:
        self._harmless = None

    def _limit(self, age_ns: int) -> float:
        may_wait = self._is_restless and age_ns < _RESTLESS_NS
        return _RESTLESS * self._threshold if may_wait else self._threshold


class _HarmlessChanges:
    """Every picture that differs from one only by exposure, or by a small shift, zoom or turn."""

    def __init__(self, picture: Image) -> None:
        du, dv = (gradient.ravel() for gradient in cv2.spatialGradient(picture))
        one, u, v = _coordinates(*picture.shape)
        self._layers = np.array([one, picture.ravel(), du, dv, u * du + v * dv, v * du - u * dv])
        # The ridge keeps a featureless picture solvable.
        _, self._inverse = cv2.invert(self._layers @ self._layers.T + _RIDGE)

    def distance(self, picture: Image) -> float:
        """What they cannot explain of a picture, as a share of its contrast."""
        values = picture.ravel().astype(np.float64)
        squares, parts = float(values @ values), self._layers @ values
        variance = max(squares - parts[0] ** 2 / len(values), _MIN_CONTRAST**2 * len(values))
        return math.sqrt(max(squares - parts @ self._inverse @ parts, 0.0) / variance)


@cache
def _coordinates(height: int, width: int) -> Array:
    v, u = np.indices((height, width)).reshape(2, -1)
    return np.array([np.ones(height * width), u, v])
