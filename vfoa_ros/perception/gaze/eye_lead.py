"""Where the eyes probably point when only the head is known: they lead it, most of all downward."""

import math
from dataclasses import dataclass

from vfoa_ros.core.geometry import Array, Vector
from vfoa_ros.perception.face.angles import facing, turn_and_lift_deg

EYE_IN_HEAD_DEG = 18.0
"""The mean angle by which that guess misses, on top of the head's own error."""


@dataclass(frozen=True)
class _Lead:
    from_deg: float
    gain: float
    most_deg: float

    def __call__(self, head_deg: float) -> float:
        return min(self.gain * max(head_deg - self.from_deg, 0.0), self.most_deg)


_SIDEWAYS = _Lead(from_deg=30.0, gain=0.2, most_deg=10.0)
_DOWNWARD = _Lead(from_deg=5.0, gain=0.7, most_deg=20.0)


def led_turn_deg(head_turn_deg: float) -> float:
    return head_turn_deg + math.copysign(_SIDEWAYS(abs(head_turn_deg)), head_turn_deg)


def gaze_from_head(head: Vector, camera_from_ray: Array, up: Vector) -> Vector:
    """In the camera's frame. A nod counts from the horizon, wherever the camera stands."""
    turn, lift = turn_and_lift_deg(head @ camera_from_ray)
    nod_deg = math.degrees(math.asin(min(max(-float(head @ up), -1), 1)))
    return camera_from_ray @ facing(led_turn_deg(turn), max(lift - _DOWNWARD(nod_deg), -89.0))
