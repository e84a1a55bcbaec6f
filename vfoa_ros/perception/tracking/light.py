"""The room's light, so that clothes look the same when it changes; and cuts in the picture."""

import math

import numpy as np

from vfoa_ros.core.geometry import Array
from vfoa_ros.perception.pixels import Image

_SAMPLES_PER_SIDE = 12
_CELLS = (np.arange(_SAMPLES_PER_SIDE) + 0.5) / _SAMPLES_PER_SIDE
# Keeps the noise of dark pixels out of the ratios.
_OFFSET = 4.0
_DARK_LEVEL = 15.0
# Two pictures show one view if half of their log ratios lie this near to the median.
_SAME_VIEW_SPREAD = 0.12
# A mean change below this is not worth measuring.
_STILL = 0.05


class RoomLight:
    def __init__(self) -> None:
        self.gain: Array = np.ones(3)
        """For blue, green and red, since the first picture."""
        self.is_cut = False
        """Whether this picture differs from the one before by more than its light."""
        self.lost_s = -math.inf
        """When the picture last changed so much that `gain` could not follow."""
        self._was_dark = False
        self._previous: Array | None = None
        self._reference = np.zeros((_SAMPLES_PER_SIDE**2, 3))
        """An earlier picture of this view, as it would be in the first one's light."""

    def update(self, image: Image, now_s: float) -> None:
        rows, columns = ((_CELLS * side).astype(int) for side in image.shape[:2])
        samples = image[rows[:, None], columns].reshape(-1, 3)
        was_dark, self._was_dark = self._was_dark, samples.sum() < _DARK_LEVEL * samples.size
        self.is_cut = False
        if self._was_dark:
            return
        picture = np.log(samples + _OFFSET)
        previous = self._previous
        if previous is not None and np.abs(picture - previous).sum() < _STILL * picture.size:
            return
        self._previous = picture
        # Measuring against a reference, and not from frame to frame, keeps the gain from drifting.
        log_gain, is_same_view = _log_gain(picture, self._reference)
        if previous is not None and is_same_view:
            self.gain = np.exp(log_gain)
            return
        if previous is not None:
            step, is_same_view = _log_gain(picture, previous)
            if is_same_view or was_dark:
                self.gain = self.gain * np.exp(step)
            if not is_same_view:
                self.is_cut, self.lost_s = True, now_s
        self._reference = picture - np.log(self.gain)


def _log_gain(picture: Array, earlier: Array) -> tuple[Array, bool]:
    """Also whether the two show one view. Medians ignore the people who have moved."""
    ratios, middle = picture - earlier, len(picture) // 2
    gain = np.partition(ratios, middle, axis=0)[middle]
    alike = int(np.count_nonzero(np.abs(ratios - gain) < _SAME_VIEW_SPREAD))
    return gain, alike > ratios.size / 2
