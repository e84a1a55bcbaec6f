"""Undoing the networks' under-rotation.

`benchmarks/perception_fit.py` fits these numbers on Pointing'04 (Gourier, Hall and Crowley, 2004).
Its labels are markers, which people reach partly with their eyes, so the fit is bounded.
The offsets are moved from the fitted 5.1 and 3.8 to suit the lead that the gaze stage adds.
"""

import math
from dataclasses import dataclass

import numpy as np

from vfoa_ros.core.geometry import Vector
from vfoa_ros.perception.face.angles import facing, turn_and_lift_deg

# On sharp video a full profile already reads as about 90°, so there the correction has faded.
_PROFILE_DEG = 92.0
_LIFT_SCALE_DEG = 12.0
_DOUBT_DEG = (5.0, 35.0)


@dataclass(frozen=True)
class HeadCorrection:
    """Both corrections are bounded, so a pose outside the fitted range keeps its own size."""

    turns_read_deg: tuple[float, ...]
    turns_deg: tuple[float, ...]
    """The true turns behind those readings."""
    lift_gain_deg: float
    """The most that is added to a nod."""
    lift_offset_deg: float
    doubted_bow_deg: float = 0.0
    """The most by which a face is lowered whose readings disagree; most such faces are bowed."""

    def apply(self, forward: Vector, doubt_deg: float = 0.0) -> Vector:
        turn, lift = turn_and_lift_deg(forward)
        read, true = (0, *self.turns_read_deg, 90, 180), (0, *self.turns_deg, _PROFILE_DEG, 180)
        size = np.interp(abs(turn), read, true)
        lift += self.lift_offset_deg + self.lift_gain_deg * math.tanh(lift / _LIFT_SCALE_DEG)
        lift -= float(np.interp(doubt_deg, _DOUBT_DEG, (0, self.doubted_bow_deg)))
        return facing(math.copysign(size, turn), min(max(lift, -89.0), 89.0))


CORRECTIONS = {
    "default": HeadCorrection((25, 45, 60), (28.5, 53.0, 80.0), 10.0, 4.5, doubted_bow_deg=10.0),
    "mediapipe": HeadCorrection((25, 40, 52), (28.5, 55.0, 82.0), 11.0, 5.5),
}
