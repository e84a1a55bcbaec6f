"""Random signals, sampled at the simulator's frame rate along the first axis."""

import math

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from vfoa_ros.core.geometry import Array

RATE_HZ = 30
Flags = NDArray[np.bool_]

# Hardly any look or turn lasts longer, but a log-normal tail would.
_LONGEST_S = 40.0


def frames_in(seconds: float) -> int:
    return max(1, round(seconds * RATE_HZ))


def log_normal_frames(rng: Generator, median_s: float, log_sd: float) -> int:
    return frames_in(min(median_s * math.exp(log_sd * rng.standard_normal()), _LONGEST_S))


def lagged(signal: Array, lag_s: float) -> Array:
    """A first-order low-pass of the columns of (n, d), at rest on the first row."""
    kernel = np.exp(-np.arange(frames_in(5 * lag_s)) / (lag_s * RATE_HZ))
    padded = np.pad(signal, ((len(kernel) - 1, 0), (0, 0)), mode="edge")
    return np.stack([np.convolve(x, kernel / kernel.sum(), "valid") for x in padded.T], axis=1)


def wander(rng: Generator, frames: int, columns: int, period_s: float) -> Array:
    """Noise of unit variance that forgets its value in about `period_s`."""
    place = np.arange(frames) / (period_s * RATE_HZ) + rng.random()
    index, turn = place.astype(np.intp), (place % 1)[:, None] * np.pi / 2
    knots = rng.standard_normal((index[-1] + 2, columns))
    return np.asarray(np.cos(turn) * knots[index] + np.sin(turn) * knots[index + 1])


def bursts(rng: Generator, frames: int, share: float, mean_s: float) -> Flags:
    """Flags that are set for about `share` of the time, in runs of about `mean_s`."""
    flags = np.zeros(frames, dtype=bool)
    count = rng.poisson(-math.log1p(-share) * frames / (mean_s * RATE_HZ))
    lengths_s = rng.gamma(4, mean_s / 4, count)
    for start, length_s in zip(rng.integers(frames, size=count), lengths_s, strict=True):
        flags[start : start + frames_in(length_s)] = True
    return flags
