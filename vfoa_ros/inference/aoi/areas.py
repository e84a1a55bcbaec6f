"""Silva's areas of interest: ranges of azimuth around targets, in degrees."""

import numpy as np

from vfoa_ros.core.geometry import Array, wrap_deg
from vfoa_ros.core.timeline import Indices

BINS = 25
"""Around the circle, so each is 0.25 rad wide, as the paper found best for children."""
_BIN_CENTRES_DEG = (np.arange(BINS) - BINS // 2) * 360 / BINS
_RIVALS = 8


def half_width_deg(width_m: Array, distance_m: Array) -> Array:
    """Equation 7: an area stands square to the line of sight."""
    return np.degrees(np.arctan2(width_m / 2, distance_m))


def area_hit(miss: Array, half_width: Array, sigmas: float) -> Indices:
    """(n,) the column of the area that holds the gaze, or -1.

    `miss` (n, k) is the gaze's azimuth from each area's centre, NaN for an absent target. Columns
    are in order of priority.
    """
    if miss.shape[1] == 0:
        return np.full(len(miss), -1)
    # Only the nearest few can matter, and comparing every pair of many targets would be slow.
    nearest = np.sort(np.argsort(np.abs(miss) - half_width, kind="stable")[:, :_RIVALS], axis=1)
    rows = np.arange(len(miss))
    miss, half = miss[rows[:, None], nearest], half_width[rows[:, None], nearest]
    apart = np.abs(wrap_deg(miss[:, :, None] - miss[:, None]))
    nested = apart <= np.abs(half[:, :, None] - half[:, None])
    deleted = (nested & np.tri(miss.shape[1], k=-1, dtype=bool)).any(axis=2)
    # Equations 9 and 10: where two areas overlap, the limit is where their Gaussians cross.
    sigma = np.maximum(half, 1e-6) / sigmas
    inside = (np.abs(miss) <= half) & ~deleted
    density = np.where(inside, -((miss / sigma) ** 2) / 2 - np.log(sigma), -np.inf)
    return np.where(inside.any(axis=1), nearest[rows, density.argmax(axis=1)], -1)


def histogram_entries(miss: Array) -> Array:
    """(..., BINS): one in the bin of each angle, and nothing for NaN."""
    return np.where(np.rint(miss * BINS / 360)[..., None] == np.arange(BINS) - BINS // 2, 1.0, 0.0)


def histogram_offsets(counts: Array) -> Array:
    """The position of the maximum that is closest to the centre; zero if there is none."""
    peak = (counts > np.roll(counts, 1, axis=-1)) & (counts >= np.roll(counts, -1, axis=-1))
    closest = np.where(peak, np.abs(_BIN_CENTRES_DEG), np.inf).argmin(axis=-1)
    return np.where(peak.any(axis=-1), _BIN_CENTRES_DEG[closest], 0.0)
