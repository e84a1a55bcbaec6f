"""Heads without a face, as domes on shoulders in MediaPipe's outline of the people in an image.

Unlike BlazePose's own detector, which looks for faces too, this finds long hair seen from behind.
"""

import math
from collections.abc import Sequence

import cv2
import numpy as np
from numpy.typing import NDArray

from vfoa_ros.core.geometry import Array
from vfoa_ros.models.store import weights_path
from vfoa_ros.models.tflite_network import TfliteNetwork
from vfoa_ros.perception.detection.face import Place, is_held
from vfoa_ros.perception.pixels import Image, cut_out, grid

Mask = NDArray[np.bool_]

_NETWORK_PX = 256
_MASK_PX = 256
# A head is about as wide, with its hair, as its face is high.
_HEAD_WIDTHS_PX = np.geomspace(10, 80, 18)
_MAX_CROWNS = 40

# Sample points in head widths from the crown, and the least share of each set that must agree.
_CENTRE = np.array([0.0, 0.6])
_ANGLES = np.radians(np.linspace(-100, 100, 15))
_ARC = np.stack([np.sin(_ANGLES), -np.cos(_ANGLES)], axis=-1)
_HEAD = np.concatenate([_CENTRE + _ARC * (0.4, 0.5), _CENTRE + grid(3, 3) * 0.6])
_AROUND = _CENTRE + _ARC * (0.68, 0.8)
_SHOULDERS = grid(7, 2) * (1.7, 0.6) + (0.0, 2.1)
_MIN_HEAD, _MIN_SHOULDERS, _MIN_CLEAR, _MIN_CLEAR_OR_TAKEN = 0.9, 0.75, 0.55, 0.78
_FACE_BELOW_CROWN = 0.7
_LIMB_SIZE_RATIO = 0.9
# The corners of the space that a person fills, in face heights from their face.
_KNOWN_PERSON = np.array([(-1.1, -1.2), (1.1, 5.0)])


class Silhouettes:
    def __init__(self) -> None:
        self._network = TfliteNetwork(weights_path("selfie_segmentation.tflite"), black=0)

    def heads(self, image: Image, known: Sequence[Place]) -> list[Place]:
        """Where each head's face would be, clearest first, but for people with `known` faces."""
        extent = np.array(image.shape[1::-1])
        step = 2 ** max(math.floor(math.log2(extent.max() / _NETWORK_PX)), 0)
        small = cut_out(
            image, (extent - 1) / 2, step, tuple(np.maximum(extent // step, 1).tolist())
        )
        (mask,) = self._network(np.asarray(cv2.resize(small, (_NETWORK_PX, _NETWORK_PX))))
        scale = float(extent.max()) / _MASK_PX
        mask = np.asarray(cv2.resize(mask, np.ceil(extent / scale).astype(int).tolist()))
        taken = np.zeros(mask.shape, np.uint8)
        for centre, height in known:
            first, last = np.rint((centre + height * _KNOWN_PERSON) / scale).astype(int).tolist()
            cv2.rectangle(taken, first, last, 1, cv2.FILLED)
        found = domes(mask > 0.5, taken > 0)
        heads = [((centre + 0.5) * scale - 0.5, width * scale) for centre, width in found]
        # A shoulder or a raised hand is a dome too.
        return [head for head in heads if not is_held(head, known, _LIMB_SIZE_RATIO)]


def domes(mask: Mask, taken: Mask) -> list[Place]:
    """Heads in a mask of people. What is `taken` may touch a head, but cannot be one."""
    crowns = _crowns(mask, taken)[:_MAX_CROWNS]
    head, shoulders = _cover(mask & ~taken, crowns, _HEAD), _cover(mask, crowns, _SHOULDERS)
    clear, excused = _cover(~mask, crowns, _AROUND), _cover(mask & taken, crowns, _AROUND)
    fits = (head >= _MIN_HEAD) & (shoulders >= _MIN_SHOULDERS)
    fits &= (clear >= _MIN_CLEAR) & (clear + excused >= _MIN_CLEAR_OR_TAKEN)
    quality = fits * (head + clear + shoulders)
    found: list[Place] = []
    for index in np.argsort(-quality.max(axis=1, initial=0)):
        if not fits[index].any():
            break
        width = float(_HEAD_WIDTHS_PX[fits[index]].mean())
        centre = crowns[index] + (0, _FACE_BELOW_CROWN * width)
        if all(math.dist(centre, other) > 0.8 * max(width, size) for other, size in found):
            found.append((centre, width))
    return found


def _crowns(mask: Mask, taken: Mask) -> Array:
    """The middles of the level stretches of outline that have nothing above or beside them."""
    above = cv2.dilate(mask.view(np.uint8), np.ones((1, 7), np.uint8))
    peaks = np.zeros(mask.shape, np.uint8)
    peaks[1:] = mask[1:] & ~taken[1:] & (above[:-1] == 0)
    return np.asarray(cv2.connectedComponentsWithStats(peaks)[3][1:], dtype=np.float64)


def _cover(mask: Mask, crowns: Array, points: Array) -> Array:
    """The share of the points that lie on a person, by crown and head width."""
    pixels = crowns[:, None, None] + _HEAD_WIDTHS_PX[:, None, None] * points
    u, v = np.moveaxis(np.rint(pixels).astype(np.intp), -1, 0)
    return np.asarray(
        mask[v.clip(0, mask.shape[0] - 1), u.clip(0, mask.shape[1] - 1)].mean(axis=-1)
    )
