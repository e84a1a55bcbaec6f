"""The eye back end of the `mediapipe` model set: where each iris sits between the eye's corners."""

import math

import numpy as np

from vfoa_ros.core.geometry import Array, unit
from vfoa_ros.core.tracks import Face
from vfoa_ros.perception.face_angles import rolled
from vfoa_ros.perception.gaze.backend import FaceView, GazeReading
from vfoa_ros.perception.gaze.mesh import IrisNetwork, Mesh

# The iris turns about a point 10.5 mm behind it, and the eyes are 63 mm apart.
_RADIUS_PER_EYE_DISTANCE = 10.5 / 63
# The corners lie in front of that point and below it. `benchmarks/perception_fit.py` fits these.
_HEAD_GAINS = (1.0, 1.19)
_RESTING_DROP = 0.06
_FRONTAL_ERROR_DEG = 8.0


class IrisGaze:
    def __init__(self) -> None:
        self._network = IrisNetwork()

    def read_eyes(self, view: FaceView, mesh: Mesh) -> GazeReading:
        shifts = self.iris_shifts(view.face, mesh)
        head = rolled(mesh.forward, -mesh.roll)[:2]
        x, y = shifts.mean(axis=0) + head * _HEAD_GAINS + (0.0, _RESTING_DROP)
        upright = unit([x, y, -math.sqrt(max(1 - x * x - y * y, 0.0))])
        doubt_deg = math.degrees(math.dist(*shifts)) / 4
        error_deg = math.hypot(_FRONTAL_ERROR_DEG, doubt_deg, 10 * head[0])
        return GazeReading(rolled(upright, mesh.roll), error_deg)

    def iris_shifts(self, face: Face, mesh: Mesh) -> Array:
        """(2, 2): each iris from the middle of its corners, in eyeball radii, with roll undone."""
        centres = np.array([self._network.read(face, mesh, side).centre for side in (0, 1)])
        cos, sin = math.cos(mesh.roll), math.sin(mesh.roll)
        upright = (centres - mesh.eye_centres[:, :2]) @ np.array([[cos, -sin], [sin, cos]])
        return np.asarray(upright / (_RADIUS_PER_EYE_DISTANCE * mesh.eye_distance))
