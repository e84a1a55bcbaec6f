"""How precise one person's gaze is, and how far the room's geometry can be trusted."""

from dataclasses import dataclass

import numpy as np

from vfoa_ros.core.geometry import Array, angle_deg
from vfoa_ros.inference.adaptive.bearings import Bearings
from vfoa_ros.inference.adaptive.priors import PRIORS

SAMPLE_S = 0.25
_SAMPLES_PER_S = round(1 / SAMPLE_S)
_USUAL_MOVE_DEG = 4.0
"""Stands in for the moves between samples, until there are some."""


@dataclass(frozen=True)
class GazeNoise:
    gaze_deg: float = 3.0
    """The standard deviation of the measured gaze, while the true one is still."""
    blur_deg: float = 4.0
    """That, perception's stated error, and the doubt about where targets are."""
    looks: float = 0.0
    """How many independent looks were seen. A gaze that never shifts shows nothing of its bias."""

    @property
    def roughness(self) -> float:
        """From 0, where a tight cluster beside a target is another spot, to 1, where it is not."""
        share = (self.blur_deg - PRIORS.clean_deg) / (PRIORS.rough_deg - PRIORS.clean_deg)
        return min(max(share, 0.0), 1.0)

    @property
    def fade_s(self) -> float:
        """How long to average over: the noisier the gaze, the longer."""
        fade_s = PRIORS.fade_s_per_deg * self.gaze_deg * (1 + self.roughness)
        return min(fade_s + 1e-3, PRIORS.longest_fade_s)

    def sensor_variance(self, bearings: Bearings) -> Array:
        """(n,)."""
        stated = PRIORS.scatter_per_stated * bearings.error_deg
        return self.gaze_deg**2 + PRIORS.tremor_deg**2 + stated**2


def measure_noise(samples: Bearings) -> GazeNoise:
    """From how the gaze moves, so that it needs no knowledge of what is looked at."""
    looking = samples.looking.T
    moves = angle_deg(looking[1:], looking[:-1])
    slow = _resting_deg(moves[np.diff(samples.time_s) < 1 + SAMPLE_S / 2])
    # Shifts barely touch the move between neighbouring frames, but a smoothed gaze flatters it.
    fast = _quantile(samples.step_deg, 0.5) * 0.8
    stated = PRIORS.scatter_per_stated * samples.error_deg
    placement = np.zeros(len(samples))
    if samples.names:
        nearest = np.where(samples.share > 0, np.hypot(*samples.gaze), np.inf).argmin(axis=0)
        placement = samples.placement_deg[nearest, np.arange(len(samples))]
    # A gaze that holds still shows separate spots, however near and ill placed the targets are.
    second = angle_deg(looking[_SAMPLES_PER_S:], looking[:-_SAMPLES_PER_S])
    placement = np.minimum(placement, 2 * np.hypot(_resting_deg(second), stated))
    blur_deg = _quantile(slow**2 + stated**2 + placement**2, 0.5) ** 0.5
    # A shift shows in every move of a second that spans it.
    shifts = np.count_nonzero(second > 3 * blur_deg + PRIORS.tremor_deg) / _SAMPLES_PER_S
    gaze_deg = float(np.clip(fast, 0.6 * slow, slow))
    return GazeNoise(gaze_deg, blur_deg, min(shifts, PRIORS.most_looks))


def _resting_deg(moves: Array) -> float:
    """The scatter behind these moves. Even a restless gaze is still for a quarter of the time."""
    return 0.75 * _quantile(np.append(moves, [_USUAL_MOVE_DEG] * 2), 0.25)


def _quantile(values: Array, share: float) -> float:
    return float(np.sort(values)[int(share * len(values))])
