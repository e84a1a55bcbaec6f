"""How far away a head is: from depth where there is some, and from its size where there is none."""

import numpy as np

from vfoa_ros.core.frame import Frame
from vfoa_ros.core.geometry import Array
from vfoa_ros.core.limits import MAX_DISTANCE_M
from vfoa_ros.perception.pixels import grid, values_at

ADULT_HEAD_WIDTH_M = 0.152
# A frontal face's box is 2.78 times as high as its eyes are apart, which is 63 mm in adults.
# Unlike the box's width, its height hardly changes as the head turns.
ADULT_FACE_HEIGHT_M = 0.175

_SAMPLES = grid(7, 7)
_MIN_SAMPLES = 6
_SURFACE_THICKNESS_M = 0.15
_FACE_HEIGHTS_M = (0.05, 0.5)


def depths(frame: Frame, pixels: Array) -> Array:
    """Metres at the colour image's pixels (n, 2); NaN at holes and outside the image."""
    metres = np.full(len(pixels), np.nan)
    if frame.depth is not None:
        values = frame.depth.values
        scale = np.divide(values.shape[1::-1], frame.color.shape[1::-1])
        found, inside = values_at(values, (pixels + 0.5) * scale - 0.5)
        metres[inside] = found * np.float64(frame.depth.metres_per_unit)
        metres[(metres <= 0) | (metres > MAX_DISTANCE_M)] = np.nan
    return metres


def depth_at(frame: Frame, pixel: Array, radius_px: float) -> float | None:
    """The depth of the surface that fills most of a small square.

    Across an edge, a mean would give a depth at which nothing is.
    """
    if frame.depth is None:
        return None
    samples = depths(frame, pixel + 2 * radius_px * _SAMPLES)
    samples = np.sort(samples[np.isfinite(samples)])
    if len(samples) < _MIN_SAMPLES:
        return None
    ends = np.searchsorted(samples, samples + _SURFACE_THICKNESS_M)
    start = int((ends - np.arange(len(samples))).argmax())
    return float(samples[(start + ends[start] - 1) // 2])


def head_depth(frame: Frame, centre: Array, height_px: float) -> float | None:
    """The measured depth of a head, unless no head of that size could be there."""
    depth = depth_at(frame, centre, 0.25 * height_px)
    if depth is None:
        return None
    smallest, largest = _FACE_HEIGHTS_M
    return depth if smallest < depth * height_px / frame.camera.fy < largest else None


def metres_per_depth(frame: Frame, centre: Array, height_px: float) -> float:
    """The height that a face has at a depth of one metre, through the lens's distortion."""
    if not frame.camera.is_distorted:
        return height_px / frame.camera.fy
    top, bottom = frame.camera.unproject(centre + np.array([[0, -0.5], [0, 0.5]]) * height_px)
    return float(np.linalg.norm(bottom - top))


def face_height_m(head_width_m: float | None) -> float:
    return ADULT_FACE_HEIGHT_M * (head_width_m or ADULT_HEAD_WIDTH_M) / ADULT_HEAD_WIDTH_M
