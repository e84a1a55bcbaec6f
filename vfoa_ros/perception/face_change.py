"""Telling when a part of a face needs a new look, so that networks rest while nothing happens."""

import math

import cv2
import numpy as np

from vfoa_ros.core.geometry import Array
from vfoa_ros.perception.pixels import Image

# Between these two ages, the picture decides. The first passes every second frame at 30 Hz.
_MIN_AGE_NS = 55_000_000
_MAX_AGE_NS = 290_000_000
# However recent the last look, this many times the threshold calls for another.
_ABRUPT = 3.0
# Keeps sensor noise on a featureless picture from counting as change.
_MIN_CONTRAST = 8.0


class ChangeWatch:
    """Compares a small gray picture with the one from the last look.

    A small shift, zoom or turn of the whole picture, or a change of exposure, is no change: the
    detector's box jitters in just those ways.
    """

    def __init__(self, threshold: float) -> None:
        """`threshold` is a share of the picture's contrast."""
        self._threshold = threshold
        self._stamp_ns = 0
        self._harmless: Array | None = None

    def is_due(self, picture: Image, stamp_ns: int) -> bool:
        """Whether to look now. If so, this picture is the one to compare with from here on."""
        age_ns = stamp_ns - self._stamp_ns
        if self._harmless is not None and 0 < age_ns < _MAX_AGE_NS:
            limit = self._threshold * (_ABRUPT if age_ns < _MIN_AGE_NS else 1.0)
            if _change(picture, self._harmless) < limit:
                return False
        self.remember(picture, stamp_ns)
        return True

    def remember(self, picture: Image, stamp_ns: int) -> None:
        self._stamp_ns, self._harmless = stamp_ns, _harmless_changes(picture)

    def forget(self) -> None:
        self._harmless = None


def _harmless_changes(picture: Image) -> Array:
    """An orthonormal basis (6, pixels): exposure first, then small shifts, zoom and turn."""
    du, dv = (gradient.ravel() for gradient in cv2.spatialGradient(picture))
    v, u = np.divmod(np.arange(picture.size), picture.shape[1])
    layers = np.array(
        [np.ones(picture.size), picture.ravel(), du, dv, u * du + v * dv, v * du - u * dv]
    )
    # The added identity keeps a featureless picture solvable.
    lower = np.linalg.cholesky(layers @ layers.T + 1e-3 * np.eye(len(layers)))
    return np.asarray(np.linalg.inv(lower) @ layers)


def _change(picture: Image, harmless: Array) -> float:
    values = picture.ravel().astype(np.float64)
    squares, parts = float(values @ values), ((harmless @ values) ** 2).tolist()
    variance = max(squares - parts[0], _MIN_CONTRAST**2 * len(values))
    return math.sqrt(max(squares - sum(parts), 0.0) / variance)
