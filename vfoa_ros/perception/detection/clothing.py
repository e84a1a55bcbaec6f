"""The colours that someone wears."""

import math

import cv2
import numpy as np

from vfoa_ros.core.geometry import Array
from vfoa_ros.core.scene import Color
from vfoa_ros.perception.pixels import Image

# Bins along log brightness and two axes of chromaticity. Each sample spreads over its neighbours,
# widely in brightness, so that a change of light moves a histogram only a little.
_BRIGHTNESS_BINS, _BRIGHTNESS_SPREAD = np.linspace(3.8, 7.2, 6), 0.45
_CHROMA_BINS, _CHROMA_SPREAD = np.linspace(-0.54, 0.54, 13), 0.05
_OPPONENT_AXES = np.array([[0.0, -1.0, 1.0], [-1.0, 0.5, 0.5]]).T
# Keeps the noise in black cloth from passing for colour.
_DARK_LEVEL = 45.0
BINS = 2 * len(_BRIGHTNESS_BINS) * len(_CHROMA_BINS) ** 2

# First and last hue in degrees, and least saturation. Skin is a pale red or orange.
_NAMED_COLORS: dict[Color, tuple[int, int, float]] = {
    "red": (340, 372, 0.55),
    "orange": (14, 42, 0.68),
    "yellow": (42, 70, 0.4),
    "green": (70, 175, 0.3),
    "blue": (185, 255, 0.35),
    "purple": (255, 305, 0.3),
    "pink": (305, 350, 0.2),
}
_MIN_VALUE = 0.2


def outfit(collar: Image, chest: Image, light: Array | float = 1.0) -> Array:
    """The share of BGR samples (n, 3) in each of BINS. Collars tell two dark tops apart.

    `light` is the gain of each channel that the room's light has had since the start.
    """
    bgr = np.concatenate([collar, chest]) / light
    total = bgr.sum(axis=1, keepdims=True) + _DARK_LEVEL
    brightness = _soft_bins(np.log(total), _BRIGHTNESS_BINS, _BRIGHTNESS_SPREAD)
    chroma = (bgr @ _OPPONENT_AXES / total).T[..., None]
    red, yellow = _soft_bins(chroma, _CHROMA_BINS, _CHROMA_SPREAD)
    hues = (red[:, :, None] * yellow[:, None, :]).reshape(len(bgr), -1)
    bands = slice(len(collar)), slice(len(collar), None)
    return np.ravel([brightness[band].T @ hues[band] / (2 * len(bgr[band])) for band in bands])


def _soft_bins(values: Array, bins: Array, spread: float) -> Array:
    weights = np.exp(-0.5 * ((values.clip(bins[0], bins[-1]) - bins) / spread) ** 2)
    return np.asarray(weights / weights.sum(axis=-1, keepdims=True))


def difference(a: Array | None, b: Array | None) -> float | None:
    """Hellinger's distance between outfits: 0 for the same colours, 1 for none in common."""
    if a is None or b is None:
        return None
    return math.sqrt(max(1 - float(np.sqrt(a * b).sum()), 0))


def share_of(color: Color, colors: Image) -> float:
    """The share of BGR samples (n, 3) that people would call by this name."""
    hue, saturation, value = cv2.cvtColor(colors[None] / np.float32(255), cv2.COLOR_BGR2HSV)[0].T
    first, last, least_saturation = _NAMED_COLORS[color]
    has_hue = (hue - first) % 360 < last - first
    return float((has_hue & (saturation >= least_saturation) & (value >= _MIN_VALUE)).mean())
