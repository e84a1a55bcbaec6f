"""How far away a thing is when only its place in the picture is known."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from vfoa_ros.core.geometry import Vector, unit

PRIOR_SPREAD = 0.35
"""Of the log of the distance."""
# People who face the camera have their things a forearm ahead of them, and more in a large room.
_AHEAD_M, _AHEAD_SHARE = 0.15, 0.1
_EMPTY_ROOM_M = 1.2
# Someone this far from the thing in the picture counts half.
_NEAR_RAD = 0.35


@dataclass
class PriorDepth:
    """A little short of the mean log depth of the people near the thing."""

    memory_s: float
    weight: float = 0.0
    log_sum: float = 0.0

    def add(self, ray: Vector, people: Sequence[Vector], elapsed_s: float) -> None:
        kept = math.exp(-elapsed_s / self.memory_s) if people else 1.0
        self.weight, self.log_sum = kept * self.weight, kept * self.log_sum
        for position in people:
            weight = 1 / (1 + (math.dist(unit(position), ray) / _NEAR_RAD) ** 2)
            self.weight += weight
            self.log_sum += weight * math.log(position[2])

    @property
    def metres(self) -> float:
        if not self.weight:
            return _EMPTY_ROOM_M
        people_m = math.exp(self.log_sum / self.weight)
        return max(people_m - _AHEAD_M - _AHEAD_SHARE * people_m, people_m / 2)
