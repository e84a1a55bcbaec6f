"""Where the chest points: across the shoulders and level (Siegfried and Odobez, section 3.1)."""

import numpy as np

from vfoa_ros.core.frame import Frame
from vfoa_ros.core.geometry import Array, Vector, angle_deg, camera_from_ray, cross, unit
from vfoa_ros.perception.body.blazepose import OTHER_SIDE, SHOULDERS, BodyPose
from vfoa_ros.perception.detection.face import FaceBox
from vfoa_ros.perception.positions import depth_at

# The less sure the network is of a person, the nearer its head must be to the known one.
_SCORES, _MAX_HEAD_OFFSETS_FACES = (0.1, 0.5), (0.2, 0.75)
# Shoulder keypoints lie on the silhouette, where depth is that of the wall.
_INSET = 0.2
_INSET_WIDTHS_M = (0.1, 0.4)
_MAX_DISAGREEMENT_DEG = 50
_BACK_TURNED_DEG = 110
# About 30° of head yaw.
_FRONTAL_NOSE_OFFSET = 0.2


def is_pose_of(pose: BodyPose, head: Array, face_height_px: float) -> bool:
    """Whether the network found this person, and not a neighbour or nobody."""
    offset = np.linalg.norm(pose.head - head) / face_height_px
    return bool(offset < np.interp(pose.score, _SCORES, _MAX_HEAD_OFFSETS_FACES, left=0))


def unflipped(pose: BodyPose, face: FaceBox | None) -> BodyPose:
    """A hood or long hair can make a chest look like a back, but no neck turns that far."""
    if face is None or abs(face.nose_offset) > _FRONTAL_NOSE_OFFSET or not shows_back(pose):
        return pose
    return BodyPose(pose.keypoints[OTHER_SIDE], pose.skeleton[OTHER_SIDE], pose.score)


def shows_back(pose: BodyPose) -> bool:
    left, right = pose.skeleton[SHOULDERS]
    return bool(angle_deg(left - right, (1, 0, 0)) > _BACK_TURNED_DEG)


def facing(pose: BodyPose, frame: Frame, up: Vector) -> Vector | None:
    pixels = pose.keypoints[SHOULDERS, :2]
    left, right = pose.skeleton[SHOULDERS]
    across = camera_from_ray(frame.camera.rays(pixels.mean(axis=0))) @ unit(left - right)
    measured = _across_from_depth(pixels, frame)
    if measured is not None and angle_deg(measured, across) < _MAX_DISAGREEMENT_DEG:
        across = across + 2 * measured
    direction = unit(cross(across, up))
    return direction if np.isfinite(direction).all() else None


def _across_from_depth(shoulders: Array, frame: Frame) -> Vector | None:
    inset = shoulders + _INSET * (shoulders[::-1] - shoulders)
    radius = 0.1 * float(np.linalg.norm(shoulders[0] - shoulders[1]))
    left_m, right_m = (depth_at(frame, pixel, radius) for pixel in inset)
    if left_m is None or right_m is None:
        return None
    left, right = frame.camera.unproject(inset)
    across = left * left_m - right * right_m
    return (
        unit(across) if _INSET_WIDTHS_M[0] < np.linalg.norm(across) < _INSET_WIDTHS_M[1] else None
    )
