"""The colours that set a thing apart from its room (after Possegger et al., CVPR 2015)."""

import cv2
import numpy as np
from numpy.typing import NDArray

from vfoa_ros.core.geometry import Array
from vfoa_ros.perception.camera.thumbnail import shrunk
from vfoa_ros.perception.pixels import Image, cut_out
from vfoa_ros.perception.things.box import ImageBox

Weights = NDArray[np.float32]
"""For each colour bin, how much it speaks for the thing. The drawn box has a mean of one."""

# Luma and two chroma channels. Luma is coarse, as it changes when the thing turns to the light.
_BINS = (4, 64, 64)
_LUMA_BLUR = np.array([[3, 1, 0, 0], [1, 2, 1, 0], [0, 1, 2, 1], [0, 0, 1, 3]]) / 4
_ROOM_PX = 320
_SAMPLES = 48
# A drawn box has background in its corners.
_CORE = 0.75


def colour_weights(color: Image, box: ImageBox) -> Weights:
    scale = _CORE * float(box.size.max()) / _SAMPLES
    width, height = np.maximum(_CORE * box.size / scale, 1).astype(int).tolist()
    inside = _bins(cut_out(color, box.centre, scale, (width, height)))
    room = _bins(shrunk(color, _ROOM_PX))
    is_outside = np.ones(room.shape, bool)
    is_outside[_slices(box, color.shape[1] / room.shape[1])] = False
    own, other = _histogram(inside), _histogram(room[is_outside])
    # Bayes' rule, for a thing that takes up a tenth of what is searched.
    weights = own / (own + 10 * other + 1e-4)
    return np.asarray(weights / weights[inside].mean(), np.float32)


def colour_matches(weights: Weights, picture: Image, size: Array) -> Array:
    """The mean weight in a box of this size around each pixel."""
    width, height = np.maximum(_CORE * size, 1).astype(int).tolist()
    return np.asarray(cv2.blur(weights.take(_bins(picture)), (width, height)))


def best_colour_match(
    weights: Weights, color: Image, box: ImageBox, elsewhere: bool = False
) -> tuple[float, ImageBox]:
    """In the whole picture, or in all of it that is away from the box."""
    picture = shrunk(color, _ROOM_PX)
    scale = color.shape[1] / picture.shape[1]
    matches = colour_matches(weights, picture, box.size / scale)
    if elsewhere:
        matches[_slices(box._replace(size=2 * box.size), scale)] = 0
    _, match, _, peak = cv2.minMaxLoc(matches)
    return match, box._replace(centre=(np.array(peak) + 0.5) * scale - 0.5)


def _bins(picture: Image) -> NDArray[np.uint16]:
    channels = cv2.split(cv2.cvtColor(picture, cv2.COLOR_BGR2YCrCb))
    luma, red, blue = (channel.astype(np.uint16) for channel in channels)
    return np.asarray((luma // 64 * 64 + red // 4) * 64 + blue // 4)


def _histogram(bins: NDArray[np.uint16]) -> Array:
    counts = np.bincount(bins.ravel(), minlength=np.prod(_BINS)).reshape(_BINS) / max(bins.size, 1)
    blurred = np.array([cv2.GaussianBlur(plane, (3, 3), 0.7) for plane in counts])
    return np.asarray(np.tensordot(_LUMA_BLUR, blurred, 1).ravel())


def _slices(box: ImageBox, scale: float) -> tuple[slice, slice]:
    corners = (box.centre + np.array([[-0.5], [0.5]]) * box.size) / scale
    (left, top), (right, bottom) = np.maximum(corners, 0).astype(int).tolist()
    return slice(top, bottom + 1), slice(left, right + 1)
