"""Looks far down, which the upper lid shows after the iris has gone behind it."""

import math

from vfoa_ros.core.geometry import Vector
from vfoa_ros.perception.face.angles import facing, ramp, turn_and_lift_deg
from vfoa_ros.perception.gaze.backend import GazeReading
from vfoa_ros.perception.gaze.mesh import EyeOutline

# The lift against the lid's height, as `benchmarks/perception_fit.py` fits it on Pointing'04.
_LIFT_AT_CORNERS_DEG, _DEG_PER_HEIGHT = -54.0, 643.0
# Eyes seldom turn further down in the head, but a smile narrows them further.
_MOST_BELOW_HEAD_DEG = 40.0
# Where each cue for a look down counts for nothing, and where in full. The shape of people's eyes
# differs, so only a very low lid counts, and only if the back end reads the eyes as lowered too.
_LID_HEIGHT = (0.06, 0.02)
_LIFT_DEG = (-3.0, -12.0)
_LID_ERROR_DEG = 12.0
_SHUT_OPENING = 0.15


def is_lowered(reading: GazeReading) -> bool:
    """Whether the lids can add anything to this reading."""
    return turn_and_lift_deg(reading.direction)[1] < _LIFT_DEG[0]


def is_shut(eye: EyeOutline) -> bool:
    return eye.opening < _SHUT_OPENING


def with_lids(reading: GazeReading, eye: EyeOutline, head: Vector) -> GazeReading:
    turn, lift = turn_and_lift_deg(reading.direction)
    lowest = max(turn_and_lift_deg(head)[1] - _MOST_BELOW_HEAD_DEG, -89.0)
    by_lid = max(_LIFT_AT_CORNERS_DEG + _DEG_PER_HEIGHT * eye.lid_height, lowest)
    weight = ramp(eye.lid_height, *_LID_HEIGHT) * ramp(lift, *_LIFT_DEG)
    return GazeReading(
        facing(turn, lift + weight * min(by_lid - lift, 0.0)),
        math.hypot(reading.error_deg, weight * _LID_ERROR_DEG),
    )
