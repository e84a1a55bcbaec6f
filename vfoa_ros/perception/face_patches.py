"""Cutting a network's input out of a face crop."""

import math
from collections.abc import Sequence

import cv2
import numpy as np
from numpy.typing import NDArray

from vfoa_ros.core.geometry import Array
from vfoa_ros.core.tracks import Face

Image = NDArray[np.uint8]


def box_centre(face: Face) -> Array:
    return face.box[:2] + face.box[2:] / 2


def crop_from_patch(centre: Array, extent: float | Array, size: int, roll: float = 0.0) -> Array:
    """The affine map (2, 3) from the pixels of a square patch to those of the crop.

    `extent` is the side, or the width and height, that the patch covers in the crop. `roll` is
    the clockwise angle, in radians, that the patch undoes.
    """
    cos, sin = math.cos(roll), math.sin(roll)
    linear = np.array([[cos, -sin], [sin, cos]]) * (extent / size)
    return np.column_stack([linear, centre - linear.sum(axis=1) * ((size - 1) / 2)])


def cut_patch(
    crop: Image, centre: Array, extent: float | Array, size: int, roll: float = 0.0
) -> Image:
    """The patch that `crop_from_patch` describes."""
    # Interpolation alone would alias where it shrinks by much, so sample finely and average.
    fine = size * max(1, round(float(np.max(extent)) / size))
    patch = cv2.warpAffine(
        crop,
        crop_from_patch(centre, extent, fine, roll),
        (fine, fine),
        flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
        borderMode=cv2.BORDER_REPLICATE,
    )
    if fine != size:
        patch = cv2.resize(patch, (size, size), interpolation=cv2.INTER_AREA)
    return np.asarray(patch, dtype=np.uint8)


def channels_first(patches: Sequence[Image]) -> NDArray[np.float32]:
    """A batch (n, 3, height, width) of the patches."""
    return np.ascontiguousarray(np.stack(patches).transpose(0, 3, 1, 2), dtype=np.float32)
