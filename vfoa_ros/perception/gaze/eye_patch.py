"""The default back end: Intel's network on two 60x60 eye patches."""

import math

import numpy as np

from vfoa_ros.core.geometry import angle_deg, unit
from vfoa_ros.models.catalogue import INTEL_GAZE
from vfoa_ros.models.intel import open_intel
from vfoa_ros.perception.face.angles import MIRROR, facing, ramp, rolled, turn_and_lift_deg
from vfoa_ros.perception.face.patches import channels_first, cut_patch, flipped
from vfoa_ros.perception.gaze.backend import FaceView, GazeReading
from vfoa_ros.perception.gaze.eye_lead import led_turn_deg
from vfoa_ros.perception.gaze.mesh import Mesh

_EXTENT_PER_EYE_WIDTH = 1.8
_FRONTAL_ERROR_DEG = 5.0
# The network never answers beyond about 48° sideways or 24° up and down.
_TURN_LIMIT_DEG = (32.0, 52.0)
_LIFT_LINEAR_DEG, _LIFT_STRETCH = 15.0, 0.75
# The head's part in each angle. The network is the less sure of the vertical one.
_HEAD_IN_TURN, _HEAD_IN_LIFT = 0.1, 0.25
_Y_DOWN = np.array([1.0, -1.0, 1.0])


class EyePatch:
    def __init__(self, provider: str) -> None:
        self._network = open_intel(INTEL_GAZE, provider)

    def read_eyes(self, view: FaceView, mesh: Mesh) -> GazeReading:
        left, right = (
            cut_patch(view.face.crop, centre[:2], _EXTENT_PER_EYE_WIDTH * width, 60, mesh.roll)
            for centre, width in zip(mesh.eye_centres, mesh.eye_widths, strict=True)
        )
        head_turn, head_lift = turn_and_lift_deg(rolled(view.head, -mesh.roll))
        # The network leans about 4° to one side, which the mirror image cancels.
        head_angles = [[head_turn, -head_lift, 0], [-head_turn, -head_lift, 0]]
        inputs = {
            "left_eye_image": channels_first([left, flipped(right)]),
            "right_eye_image": channels_first([right, flipped(left)]),
            "head_pose_angles": np.array(head_angles, dtype=np.float32),
        }
        direct, mirrored = unit(self._network.run(None, inputs)[0]) * _Y_DOWN
        mirrored = mirrored * MIRROR
        turn, lift = turn_and_lift_deg(direct + mirrored)
        upright = facing(_true_turn(turn, led_turn_deg(head_turn)), _true_lift(lift, head_lift))
        doubt_deg = float(angle_deg(direct, mirrored)) / 3
        error_deg = math.hypot(_FRONTAL_ERROR_DEG, doubt_deg, 0.12 * head_turn, 0.12 * head_lift)
        return GazeReading(rolled(upright, mesh.roll), error_deg)


def _true_turn(eyes_deg: float, head_deg: float) -> float:
    """A reading near the network's limit means "at least so far"; the head may say how far."""
    if head_deg * eyes_deg > eyes_deg**2:
        eyes_deg += ramp(abs(eyes_deg), *_TURN_LIMIT_DEG) * (head_deg - eyes_deg)
    return eyes_deg + _HEAD_IN_TURN * (head_deg - eyes_deg)


def _true_lift(eyes_deg: float, head_deg: float) -> float:
    """Readings are squeezed together as they near the limit."""
    eyes_deg += math.copysign(_LIFT_STRETCH * max(abs(eyes_deg) - _LIFT_LINEAR_DEG, 0), eyes_deg)
    return eyes_deg + _HEAD_IN_LIFT * (head_deg - eyes_deg)
