"""How precise one person's gaze is, and how far the room's geometry can be trusted."""

from dataclasses import dataclass

import numpy as np

from vfoa_ros.core.geometry import Array, angle_deg
from vfoa_ros.inference.adaptive.bearings import Bearings

CLEAN_DEG, ROUGH_DEG = 3.5, 9.0
"""The blur up to which a set-up is clean, and from which it is rough."""

_TREMOR_DEG = 1.0
_OWN_OFFSET_DEG = 3.0
_SCATTERED_ERROR, _SYSTEMATIC_ERROR = 0.4, 0.8
"""The parts of perception's expected error that vary between frames, and that stay."""
_WIDEST_OFFSET_DEG = 13.0
_USUAL_MOVE_DEG = 4.0
_LONGEST_PAIR_S = 1.1
_WANDER_SAMPLES, _FEW_SAMPLES = 4, 40
"""About one second, and ten."""


@dataclass(frozen=True)
class GazeNoise:
    gaze_deg: float = 3.0
    """The standard deviation of the measured gaze, while the true one is still."""
    blur_deg: float = 4.0
    """That, perception's own expected error, and the doubt about where targets are."""

    @property
    def roughness(self) -> float:
        """From 0, where a tight cluster beside a target is another spot, to 1, where it is not."""
        return min(max((self.blur_deg - CLEAN_DEG) / (ROUGH_DEG - CLEAN_DEG), 0.0), 1.0)

    def between(self, clean: float, rough: float) -> float:
        return clean + self.roughness * (rough - clean)

    def sensor_variance(self, bearings: Bearings) -> Array:
        """(n,)."""
        return self.gaze_deg**2 + _TREMOR_DEG**2 + (_SCATTERED_ERROR * bearings.error_deg) ** 2

    def scatter_variance(self, bearings: Bearings) -> Array:
        """(2, n, k): of the gaze around a target's apparent direction, while it is on it."""
        placement = self.roughness * bearings.placement_deg
        # Looks crowd toward a target's middle: they spread evenly over half of its size.
        return self.sensor_variance(bearings)[:, None] + placement**2 + bearings.half_size**2 / 12

    def offset_variance(self, bearings: Bearings) -> Array:
        """(2, n, k): of a target's apparent direction, beyond the person's bias and gain."""
        placement = (0.25 + self.roughness**2) * bearings.placement_deg**2
        sensor = _OWN_OFFSET_DEG**2 + (_SYSTEMATIC_ERROR * bearings.error_deg) ** 2
        variance = sensor[:, None] + placement + (bearings.half_size / 3) ** 2
        return np.minimum(variance, _WIDEST_OFFSET_DEG**2)


def measure_noise(samples: Bearings) -> GazeNoise:
    """From how the gaze moves, so that it needs no knowledge of what is looked at."""
    looking = samples.looking
    neighbours = np.diff(samples.time_s) < _LONGEST_PAIR_S
    slow = _resting_deg(angle_deg(looking[1:], looking[:-1])[neighbours])
    # Shifts barely touch the move between neighbouring frames, but a smoothed gaze flatters it.
    fast = 0.8 * _median(samples.step_deg)
    stated = (_SCATTERED_ERROR * samples.error_deg) ** 2
    # The signs of a clean set-up that follow mean little in the first seconds.
    sure = len(samples) / (len(samples) + _FEW_SAMPLES)
    # What is new in every frame averages out, so it counts half.
    variance = slow**2 - sure * min(0.6 * fast, slow) ** 2 / 2 + stated
    if samples.names:
        nearest = np.where(samples.share > 0, np.hypot(*samples.gaze), np.inf).argmin(axis=1)
        placement = samples.placement_deg[np.arange(len(samples)), nearest]
        # A gaze that holds still shows separate spots, however near and ill placed the targets are.
        wander = _resting_deg(angle_deg(looking[_WANDER_SAMPLES:], looking[:-_WANDER_SAMPLES]))
        most = np.maximum(2 * np.sqrt(wander**2 + stated), _OWN_OFFSET_DEG) / sure
        variance += np.minimum(placement, most) ** 2
    return GazeNoise(float(np.clip(fast, 0.6 * slow, slow)), _median(variance) ** 0.5)


def _resting_deg(moves: Array) -> float:
    """The scatter behind these moves. Even a restless gaze is still for a quarter of the time."""
    moves = np.sort(np.append(moves, [_USUAL_MOVE_DEG] * 2))
    return float(0.75 * moves[len(moves) // 4])


def _median(values: Array) -> float:
    return float(np.sort(values)[len(values) // 2])
