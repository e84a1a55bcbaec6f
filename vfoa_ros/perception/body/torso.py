"""One person's body between the rare runs of the body model."""

import math

import numpy as np

from vfoa_ros.core.geometry import Array, Vector, angle_deg, unit
from vfoa_ros.perception.body.blazepose import BodyPose

_LIFETIME_S = 6.0
_FLIP_DEG = 100
_NEW_SHARE = 0.6


class Torso:
    def __init__(self) -> None:
        self.tried_s = -math.inf
        self.found_s = -math.inf
        self.tries = 0
        self._direction: Vector | None = None
        self._doubted: Vector | None = None
        self._from_head: Array | None = None

    @property
    def is_in_doubt(self) -> bool:
        return self._doubted is not None

    def note_try(self, now_s: float) -> None:
        self.tried_s = now_s
        self.tries += 1

    def update(self, now_s: float, pose: BodyPose, direction: Vector, head: Array) -> None:
        known = self.direction(now_s)
        self.found_s = now_s
        doubted, self._doubted = self._doubted, None
        if known is not None and angle_deg(known, direction) < _FLIP_DEG:
            direction = unit(known + _NEW_SHARE * (direction - known))
        elif known is not None and (doubted is None or angle_deg(doubted, direction) > _FLIP_DEG):
            # An about-turn is believed when it is seen twice.
            self._doubted = direction
            return
        self._direction = direction
        self._from_head = pose.keypoints - np.append(head, 0)

    def direction(self, now_s: float) -> Vector | None:
        return self._direction if self._is_fresh(now_s) else None

    def keypoints(self, now_s: float, head: Array) -> Array | None:
        """The last keypoints, carried along with the head."""
        if self._from_head is None or not self._is_fresh(now_s):
            return None
        return np.asarray(self._from_head + np.append(head, 0))

    def _is_fresh(self, now_s: float) -> bool:
        return now_s - self.found_s <= _LIFETIME_S
