"""The eye back end of the `mediapipe` model set: where each iris sits between the eye's corners."""

import math

import numpy as np

from vfoa_ros.core.geometry import Array
from vfoa_ros.core.tracks import Face
from vfoa_ros.perception.face.angles import facing, rolled, turn_and_lift_deg
from vfoa_ros.perception.gaze.backend import FaceView, GazeReading
from vfoa_ros.perception.gaze.mesh import IrisNetwork, Mesh, MeshNetwork

# The iris turns about a point 10.5 mm behind it, and the eyes are 63 mm apart.
_RADIUS_PER_EYE_DISTANCE = 10.5 / 63
# A level iris sits above the line of the corners. `benchmarks/perception_fit.py` fits this.
_LEVEL_LIFT_DEG = 8.4
_HEAD_IN_LIFT = 0.4
_FRONTAL_ERROR_DEG = 10.0


class IrisGaze:
    def __init__(self) -> None:
        self._mesh_network, self._iris_network = MeshNetwork(), IrisNetwork()

    def read_eyes(self, view: FaceView, mesh: Mesh) -> GazeReading:
        head_turn, head_lift = turn_and_lift_deg(view.head)
        # A degree is a third of a pixel of eye corner, so frame the face as well as can be.
        mesh = self._mesh_network.read(view.face, head_turn > 0, rough=mesh)
        angles = self.eye_angles_deg(view.face, mesh)
        turn, lift = angles.mean(axis=0)
        lift -= _LEVEL_LIFT_DEG
        lift += _HEAD_IN_LIFT * (head_lift - lift)
        error_deg = math.hypot(_FRONTAL_ERROR_DEG, math.dist(*angles) / 4, 0.15 * head_turn)
        return GazeReading(rolled(facing(turn, lift), mesh.roll), error_deg)

    def eye_angles_deg(self, face: Face, mesh: Mesh) -> Array:
        """(2, 2): each eye's turn and lift, with roll undone, as the head's plus the iris's."""
        centres = np.array([self._iris_network.read(face, mesh, side).iris for side in (0, 1)])
        cos, sin = math.cos(mesh.roll), math.sin(mesh.roll)
        right_and_up = (centres - mesh.eye_centres[:, :2]) @ np.array([[cos, sin], [sin, -cos]])
        in_head = np.degrees(right_and_up / (_RADIUS_PER_EYE_DISTANCE * mesh.eye_distance))
        return np.asarray(in_head + turn_and_lift_deg(rolled(mesh.forward, -mesh.roll)))
