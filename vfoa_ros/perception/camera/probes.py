"""Telling, at almost no cost, that a picture's background is still where it was."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from vfoa_ros.core.frame import Frame
from vfoa_ros.core.geometry import Array
from vfoa_ros.core.records import Person
from vfoa_ros.perception.camera.background import Thumbnail, is_background
from vfoa_ros.perception.pixels import Image

# In the thumbnail's pixels. A turn of about a degree carries an edge past one end of its probe.
_CELL_PX = 20
_REACH_PX = 3
_MIN_CONTRAST = 12
_MIN_PROBES = 6


class _Pairs(NamedTuple):
    rows: NDArray[np.intp]
    """(2, n), as are the columns."""
    columns: NDArray[np.intp]

    def contrast(self, color: Image) -> Array:
        first, second = color[self.rows, self.columns, 1].astype(np.float64)
        return np.asarray(second - first)


class Probes:
    """Pairs of pixels on the two sides of the background's edges."""

    def __init__(self, picture: Thumbnail, frame: Frame, people: Sequence[Person]) -> None:
        self._shape = frame.color.shape
        self._sets: list[tuple[_Pairs, Array]] = []
        for across in np.eye(2, dtype=np.intp):
            centres = _strongest_edges(picture.grey, across)
            centres = centres[is_background(picture.in_image(centres), frame.camera, people)]
            ends = np.array([picture.in_image(centres + n * _REACH_PX * across) for n in (-1, 1)])
            pairs = _Pairs(ends[..., 1].astype(np.intp), ends[..., 0].astype(np.intp))
            contrast = pairs.contrast(frame.color)
            kept = np.abs(contrast) >= _MIN_CONTRAST
            if kept.sum() >= _MIN_PROBES:
                self._sets.append((_Pairs(*(side[:, kept] for side in pairs)), contrast[kept]))

    def hold(self, color: Image) -> bool:
        """Whether most upright edges, and most level ones, keep half of their contrast."""
        return color.shape == self._shape and all(
            2 * np.count_nonzero(pairs.contrast(color) / before > 0.5) > len(before)
            for pairs, before in self._sets
        )


def _strongest_edges(grey: Image, across: NDArray[np.intp]) -> Array:
    """One in each cell of a grid, so that no single thing has most of them."""
    cell, margin = _CELL_PX, _REACH_PX + 1
    rows, columns = ((side - 2 * margin) // cell for side in grey.shape)
    if min(rows, columns) < 1:
        return np.empty((0, 2))
    slope = np.abs(cv2.Sobel(cv2.blur(grey, (5, 5)), cv2.CV_16S, *across.tolist()))
    inner = slope[margin : margin + rows * cell, margin : margin + columns * cell]
    cells = inner.reshape(rows, cell, columns, cell).transpose(0, 2, 1, 3)
    best = cells.reshape(rows, columns, -1).argmax(axis=2)
    v, u = np.indices((rows, columns)) * cell + np.divmod(best, cell) + margin
    return np.column_stack([u.ravel(), v.ravel()]).astype(np.float64)
