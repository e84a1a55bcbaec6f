"""Following one person's eyes and lips from frame to frame."""

import numpy as np

from vfoa_ros.core.tracks import Face
from vfoa_ros.perception.face.angles import turn_and_lift_deg
from vfoa_ros.perception.face.change import ChangeWatch
from vfoa_ros.perception.face.patches import box_side, cut_patch, face_roll, gray
from vfoa_ros.perception.gaze.backend import EyeBackend, FaceView, GazeReading
from vfoa_ros.perception.gaze.mesh import IrisNetwork, Mesh, MeshNetwork
from vfoa_ros.perception.gaze.visibility import facing_share, open_share, size_share
from vfoa_ros.perception.pixels import Image

_EYE_CHANGE_THRESHOLD, _LIP_CHANGE_THRESHOLD = 0.2, 0.4
_EYES_PER_BOX, _LIPS_PER_BOX = np.array([0.55, 0.14]), 0.28
_MAX_MESH_TURN_DEG = 95.0


class Eyes:
    """The networks look again only when the eyes or the lips have changed, or after a while."""

    def __init__(self, mesh: MeshNetwork, iris: IrisNetwork, backend: EyeBackend | None) -> None:
        self._mesh_network, self._iris_network, self._backend = mesh, iris, backend
        self._eye_watch = ChangeWatch(_EYE_CHANGE_THRESHOLD)
        self._lip_watch = ChangeWatch(_LIP_CHANGE_THRESHOLD)
        self.in_view = 0.0
        """From 0 to 1: whether the eyes face the camera and are large enough to judge."""
        self.open = 0.0
        """From 0 to 1: whether eyes that are in view are open and uncovered."""
        self.reading: GazeReading | None = None
        self.mouth_opening: float | None = None

    def update(self, view: FaceView) -> None:
        face, turn_deg = view.face, turn_and_lift_deg(view.head)[0]
        if abs(turn_deg) > _MAX_MESH_TURN_DEG:
            self.in_view, self.reading, self.mouth_opening = 0.0, None, None
            self._eye_watch.forget()
            return
        facing = facing_share(turn_deg)
        if facing == 0:
            self.in_view, self.reading = 0.0, None
            self._eye_watch.forget()
        eyes_are_due = facing > 0 and self._eye_watch.is_due(_eye_picture(face), view.stamp_ns)
        lips = _lip_picture(face)
        if not (eyes_are_due or self._lip_watch.is_due(lips, view.stamp_ns)):
            return
        # The network always sees the face turned to the same side, so mirror images agree.
        mesh = self._mesh_network.read(face, mirrored=turn_deg > 0)
        found = mesh.is_face and mesh.eye_widths.min() > 0
        self.mouth_opening = mesh.lip_gap / mesh.eye_distance if found else None
        if eyes_are_due:
            self._lip_watch.remember(lips, view.stamp_ns)
            self.in_view = facing * size_share(mesh) if found else 0.0
            self._read_eyes(view, mesh, turn_deg)

    def _read_eyes(self, view: FaceView, mesh: Mesh, turn_deg: float) -> None:
        self.open, self.reading = 0.0, None
        if self.in_view > 0:
            self.open = open_share(view.face, mesh, turn_deg, self._iris_network)
        if self.open > 0 and self._backend is not None:
            self.reading = self._backend.read_eyes(view, mesh)


def _eye_picture(face: Face) -> Image:
    centre = (face.landmarks[0] + face.landmarks[1]) / 2
    return gray(cut_patch(face.crop, centre, box_side(face) * _EYES_PER_BOX, 24, face_roll(face)))


def _lip_picture(face: Face) -> Image:
    centre = (face.landmarks[3] + face.landmarks[4]) / 2
    return gray(cut_patch(face.crop, centre, box_side(face) * _LIPS_PER_BOX, 12))
