"""HDR10 and HLG pictures as the ordinary ones that the models were trained on."""

from functools import lru_cache

import cv2
import numpy as np
from numpy.typing import NDArray

from vfoa_ros.core.geometry import Array

# Transfer characteristics, as ITU-T H.273 numbers them.
PQ, HLG = 16, 18
_WHITE_NITS = 203  # ITU-R BT.2408.
_DISPLAY_GAMMA = 2.4
# Levels above this are compressed, so that a sunlit face is not clipped flat.
_KNEE = 0.85
# ITU-R BT.2087's matrix for BGR. It is meant for linear light; near grey and on skin it holds for
# gamma-coded levels too, which saves two passes over the picture in floats.
_BT709_FROM_BT2020 = np.array(
    [[1.1187, -0.1006, -0.0182], [-0.0083, 1.1329, -0.1246], [-0.0728, -0.5876, 1.6605]]
)
# HLG's display gamma is meant for luminance. Applied to each channel, it saturates by that factor.
_HLG_GAMMA = 1.2
_HLG_SATURATION = (np.eye(3) + (_HLG_GAMMA - 1) * np.array([0.0593, 0.6780, 0.2627])) / _HLG_GAMMA


def tone_mapped(color: NDArray[np.uint8], transfer: int) -> NDArray[np.uint8]:
    """BT.709 levels from those of BT.2100."""
    matrix = _BT709_FROM_BT2020 if transfer == PQ else _BT709_FROM_BT2020 @ _HLG_SATURATION
    return np.asarray(cv2.transform(cv2.LUT(color, _levels(transfer)), matrix))


@lru_cache
def _levels(transfer: int) -> NDArray[np.uint8]:
    signal = np.linspace(0, 1, 256)
    nits = _pq_nits(signal) if transfer == PQ else _hlg_nits(signal)
    level = (nits / _WHITE_NITS) ** (1 / _DISPLAY_GAMMA)
    compressed = _KNEE + (1 - _KNEE) * np.tanh((level - _KNEE) / (1 - _KNEE))
    return np.asarray(np.rint(255 * np.where(level > _KNEE, compressed, level)), np.uint8)


def _pq_nits(signal: Array) -> Array:
    """ITU-R BT.2100, table 4."""
    root = signal ** (1 / 78.84375)
    light = np.maximum(root - 0.8359375, 0) / (18.8515625 - 18.6875 * root)
    return np.asarray(10_000 * light ** (1 / 0.1593017578125))


def _hlg_nits(signal: Array) -> Array:
    """ITU-R BT.2100, table 5, on its reference display of 1000 nits."""
    high = (np.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12
    return np.asarray(1000 * np.where(signal <= 0.5, signal**2 / 3, high) ** _HLG_GAMMA)
