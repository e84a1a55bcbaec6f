"""How large each head is, where neither depth nor the scene says.

A head that looks small is a child's, or far away. People who are side by side in the picture are
mostly at a like distance, and a child's eyes are lower than an adult's, which tells the two apart.
"""

import math
from collections.abc import Container, Mapping
from typing import NamedTuple

import numpy as np

from vfoa_ros.core.geometry import Array, Vector, cross

# Logs of a face's height as a share of an adult's, from an infant's up.
_LOG_SIZES = np.arange(-45, 16) / 100
_LOG_PRIOR = np.where(_LOG_SIZES < 0, _LOG_SIZES / 0.25, -0.5 * (_LOG_SIZES / 0.05) ** 2)
# How much the distances of two companions differ: this, and a share of the gap between them.
_COMPANION_SIGMA_M, _SIGMA_PER_GAP = 0.2, 0.25
# Or they are apart, anywhere within this range.
_APART_SHARE, _APART_RANGE_M = 0.15, 4.0
# The eyes of a child whose face is a fifth smaller are about 0.3 m lower, sitting or standing.
_DROP_M_PER_LOG_SIZE, _DROP_SIGMA_M = 1.4, 0.2
_MEMORY = 40


class HeadSize(NamedTuple):
    share: float
    """Of an adult's."""
    spread: float
    """The standard deviation of its log."""


class HeadSizes:
    def __init__(self) -> None:
        self._evidence: dict[str, tuple[Array, int]] = {}
        """For each name, the mean log-likelihood of the sizes, and over how many looks."""

    def update(
        self,
        as_adults: Mapping[str, Vector],
        known: Mapping[str, HeadSize],
        with_face: Container[str],
        up: Vector,
    ) -> dict[str, HeadSize]:
        """Everyone's size, from where each would be with an adult's head."""
        sizes, before, self._evidence = dict(known), self._evidence, {}
        placed = [as_adults[name] * size.share for name, size in known.items()]
        # Whoever seems nearest has the largest head, and is the yardstick for the others.
        for name in sorted(as_adults.keys() - known.keys(), key=lambda n: (as_adults[n][2], n)):
            mean, looks = before.get(name, (np.zeros_like(_LOG_SIZES), 0))
            if placed:
                # Looks at one room are not independent, so they are averaged, not added.
                looks = min(looks + 1, _MEMORY)
                mean = mean + (_log_likelihood(as_adults[name], placed, up) - mean) / looks
            self._evidence[name] = mean, looks
            posterior = np.exp(_LOG_PRIOR + mean - mean.max())
            best = _LOG_SIZES[posterior.argmax()]
            spread = math.sqrt(np.average((_LOG_SIZES - best) ** 2, weights=posterior))
            sizes[name] = HeadSize(math.exp(best), spread)
            if name in with_face:  # Hair makes any other head too uncertain.
                placed.append(as_adults[name] * sizes[name].share)
        return sizes


def _log_likelihood(as_adult: Vector, others: list[Vector], up: Vector) -> Array:
    def gap_m(other: Vector) -> float:
        return math.hypot(*cross(as_adult * other[2] / as_adult[2] - other, up))

    neighbour = min(others, key=gap_m)
    offsets = np.exp(_LOG_SIZES)[:, None] * as_adult - neighbour
    sigma_m = _COMPANION_SIGMA_M + _SIGMA_PER_GAP * gap_m(neighbour)
    drop_miss_m = offsets @ up - _DROP_M_PER_LOG_SIZE * _LOG_SIZES
    together = np.exp(-0.5 * (offsets[:, 2] / sigma_m) ** 2) / (sigma_m * math.sqrt(math.tau))
    # An adult who sits beside one who stands is low too, so height alone never makes a child.
    height = np.exp(-0.5 * (drop_miss_m.clip(0) / _DROP_SIGMA_M) ** 2)
    return np.asarray(
        np.log((1 - _APART_SHARE) * together * height + _APART_SHARE / _APART_RANGE_M)
    )
