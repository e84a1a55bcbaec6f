"""Following one person's eyes and lips from frame to frame."""

from dataclasses import replace

import numpy as np

from vfoa_ros.core.tracks import Face
from vfoa_ros.perception.face.angles import turn_and_lift_deg
from vfoa_ros.perception.face.change import ChangeWatch
from vfoa_ros.perception.face.patches import box_side, cut_patch, face_roll, gray, well_lit
from vfoa_ros.perception.gaze.backend import EyeBackend, FaceView, GazeReading
from vfoa_ros.perception.gaze.lids import is_lowered, is_shut, with_lids
from vfoa_ros.perception.gaze.mesh import IrisNetwork, Mesh, MeshNetwork
from vfoa_ros.perception.gaze.visibility import facing_share, near_side, size_share, uncovered_share
from vfoa_ros.perception.pixels import Image

_EYE_CHANGE_THRESHOLD, _LIP_CHANGE_THRESHOLD = 0.2, 0.4
_EYES_PER_BOX, _LIPS_PER_BOX = np.array([0.55, 0.14]), 0.28
_BLINK_NS = 200_000_000
# A face on which the mesh has failed twice, as on most profiles, is tried this seldom.
_RETRY_NS = 450_000_000


class Eyes:
    """The networks look again only when the eyes or the lips have changed, or after a while."""

    def __init__(self, mesh: MeshNetwork, iris: IrisNetwork, backend: EyeBackend | None) -> None:
        self._mesh_network, self._iris_network, self._backend = mesh, iris, backend
        self._eye_watch = ChangeWatch(_EYE_CHANGE_THRESHOLD)
        self._lip_watch = ChangeWatch(_LIP_CHANGE_THRESHOLD)
        self._shut_since_ns: int | None = None
        self._is_blinking = False
        self._misses, self._missed_ns = 0, -_RETRY_NS
        self.in_view = 0.0
        """From 0 to 1: whether the eyes face the camera and are large enough to judge."""
        self.uncovered = 0.0
        """From 0 to 1: whether nothing covers eyes that are in view."""
        self.reading: GazeReading | None = None
        self.mouth_opening: float | None = None

    def update(self, view: FaceView) -> None:
        face, turn_deg = view.face, turn_and_lift_deg(view.head)[0]
        if (facing := facing_share(turn_deg)) == 0:
            self.in_view, self.reading, self.mouth_opening = 0.0, None, None
            self._eye_watch.forget()
            return
        if 0 < view.stamp_ns - self._missed_ns < _RETRY_NS:
            return
        if self._is_blinking and not self._may_be_a_blink(view.stamp_ns):
            self._eye_watch.forget()
        eyes_are_due = self._eye_watch.is_due(_eye_picture(face), view.stamp_ns)
        lips = _lip_picture(face)
        if not (eyes_are_due or self._lip_watch.is_due(lips, view.stamp_ns)):
            return
        view = replace(view, face=well_lit(face))
        # The network always sees the face turned to the same side, so mirror images agree.
        mesh = self._mesh_network.read(view.face, mirrored=turn_deg > 0)
        found = mesh.is_face and mesh.eye_widths.min() > 0
        self._misses = 0 if found else self._misses + 1
        if self._misses > 1:
            self._missed_ns = view.stamp_ns
        self.mouth_opening = mesh.lip_gap / mesh.eye_distance if found else None
        if eyes_are_due:
            self._lip_watch.remember(lips, view.stamp_ns)
            self.in_view = facing * size_share(mesh) if found else 0.0
            self._read_eyes(view, mesh, turn_deg)

    def _read_eyes(self, view: FaceView, mesh: Mesh, turn_deg: float) -> None:
        uncovered = uncovered_share(view.face, mesh, turn_deg) if self.in_view else 0.0
        reading = self._backend.read_eyes(view, mesh) if uncovered and self._backend else None
        eye = None
        if reading is not None and is_lowered(reading):
            eye = self._iris_network.read(view.face, mesh, near_side(turn_deg))
            reading = with_lids(reading, eye, view.head)
        if eye is None or not is_shut(eye):
            self._shut_since_ns = None
        elif self._shut_since_ns is None:
            self._shut_since_ns = view.stamp_ns
        # In one picture, a blink cannot be told from a look down. It ends sooner.
        self._is_blinking = self.reading is not None and self._may_be_a_blink(view.stamp_ns)
        if not self._is_blinking:
            self.uncovered, self.reading = uncovered, reading

    def _may_be_a_blink(self, stamp_ns: int) -> bool:
        return self._shut_since_ns is not None and 0 <= stamp_ns - self._shut_since_ns < _BLINK_NS


def _eye_picture(face: Face) -> Image:
    centre = (face.landmarks[0] + face.landmarks[1]) / 2
    return gray(cut_patch(face.crop, centre, box_side(face) * _EYES_PER_BOX, 24, face_roll(face)))


def _lip_picture(face: Face) -> Image:
    centre = (face.landmarks[3] + face.landmarks[4]) / 2
    return gray(cut_patch(face.crop, centre, box_side(face) * _LIPS_PER_BOX, 12))
