"""Where the eyes probably point when only the head is known: they lead it, most of all downward."""

import math
from dataclasses import dataclass

from vfoa_ros.core.geometry import Vector
from vfoa_ros.perception.face.angles import facing, turn_and_lift_deg
from vfoa_ros.perception.gaze.backend import FaceView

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


def gaze_from_head(view: FaceView, up: Vector) -> Vector:
    """In the ray frame. A nod counts from the horizon: a camera above sees level heads as bowed."""
    turn, lift = turn_and_lift_deg(view.head)
    nod_deg = math.degrees(
        math.asin(min(max(-float(view.camera_from_ray @ view.head @ up), -1), 1))
    )
    return facing(led_turn_deg(turn), max(lift - _DOWNWARD(nod_deg), -89.0))
