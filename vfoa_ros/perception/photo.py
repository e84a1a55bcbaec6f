"""People in one still picture."""

from functools import lru_cache

import numpy as np

from vfoa_ros.core.frame import Frame
from vfoa_ros.core.geometry import CAMERA_UP, Array, Vector
from vfoa_ros.core.records import Person
from vfoa_ros.core.settings import PerceptionSettings
from vfoa_ros.core.tracks import Track, Tracks
from vfoa_ros.perception.body.blazepose import BlazePose, BodyPose
from vfoa_ros.perception.body.facing import facing, is_pose_of, unflipped
from vfoa_ros.perception.detection.crop import crop_face
from vfoa_ros.perception.detection.face import Detection
from vfoa_ros.perception.detection.finder import FaceFinder, distinct
from vfoa_ros.perception.tracking.detection import Sighting


@lru_cache(maxsize=1)
def _models(settings: PerceptionSettings) -> tuple[FaceFinder, BlazePose]:
    return FaceFinder(settings), BlazePose()


def tracks_in_photo(frame: Frame, settings: PerceptionSettings, bodies: bool = True) -> Tracks:
    """Every face of one still, largest first. Leaving out `bodies` saves most of the time."""
    finder, body_model = _models(settings)
    quick_px, thorough_px = finder.network.sweep_px
    # From a face that fills the picture down to those of a group, but never enlarged.
    longest_px = max(frame.color.shape)
    sizes = {min(size, longest_px) for size in (quick_px // 2, thorough_px, 2 * thorough_px)}
    proposals = [face for size in sorted(sizes) for face in finder.sweep(frame.color, size)]
    faces = finder.confirm(frame.color, distinct(proposals))
    faces = [finder.steadied(frame.color, face) for face in faces if finder.is_person(face, faces)]
    tracks = []
    for number, face in enumerate(sorted(faces, key=lambda face: -face.size.prod()), start=1):
        keypoints, body = _body(body_model, frame, face) if bodies else (None, None)
        person = Person(f"person_{number}", Sighting.of(frame, face).position(), body=body)
        tracks.append(Track(person, crop_face(frame, face), keypoints))
    return Tracks(frame.stamp_ns, tuple(tracks))


def _body(model: BlazePose, frame: Frame, face: Detection) -> tuple[Array | None, Vector | None]:
    readings = (
        model.pose(frame.color, face.centre, face.height, mirrored) for mirrored in (False, True)
    )
    poses = [
        unflipped(pose, face) for pose in readings if is_pose_of(pose, face.centre, face.height)
    ]
    if not poses:
        return None, None
    keypoints = np.mean([pose.keypoints for pose in poses], axis=0)
    skeleton = np.mean([pose.skeleton for pose in poses], axis=0)
    return keypoints, facing(BodyPose(keypoints, skeleton, poses[0].score), frame, CAMERA_UP)
