"""People in one still picture."""

from dataclasses import replace
from functools import lru_cache

import numpy as np

from vfoa_ros.core.frame import Frame
from vfoa_ros.core.geometry import CAMERA_UP
from vfoa_ros.core.scene import Scene
from vfoa_ros.core.settings import PerceptionSettings
from vfoa_ros.core.tracks import Tracks
from vfoa_ros.perception.body.blazepose import BlazePose, BodyPose
from vfoa_ros.perception.body.facing import facing, is_pose_of, unflipped
from vfoa_ros.perception.body.schedule import MAX_ROLL
from vfoa_ros.perception.detection.head import Detection
from vfoa_ros.perception.detection.search import HeadSearch
from vfoa_ros.perception.tracking.distance import Distances
from vfoa_ros.perception.tracking.output import tracked_person
from vfoa_ros.perception.tracking.track import Track


@lru_cache(maxsize=1)
def _models(settings: PerceptionSettings) -> tuple[HeadSearch, BlazePose]:
    return HeadSearch(settings), BlazePose()


def tracks_in_photo(frame: Frame, settings: PerceptionSettings, bodies: bool = True) -> Tracks:
    """Every head of one still: faces first, largest first. Leaving out `bodies` saves time."""
    search, body_model = _models(settings)
    quick_px, thorough_px = search.faces.network.sweep_px
    # From a face that fills the picture down to those of a group, but never enlarged.
    longest_px = max(frame.color.shape)
    sizes = {min(size, longest_px) for size in (quick_px // 2, thorough_px, 2 * thorough_px)}
    found = search.everywhere(frame, sorted(sizes), views=bodies)
    heads = [_steadied(search, seen) for seen in found if seen.may_be_new]
    heads.sort(key=lambda seen: (0, -seen.face.size.prod()) if seen.face else (1, -seen.height))
    tracks = {f"person_{n}": Track(seen, None, 0.0) for n, seen in enumerate(heads, start=1)}
    people = []
    for name, location in Distances(Scene()).locate(tracks, {}, 0.0, CAMERA_UP).items():
        pose = _pose(body_model, tracks[name].detection) if bodies else None
        body, keypoints = (facing(pose, frame, CAMERA_UP), pose.keypoints) if pose else (None, None)
        people.append(tracked_person(name, tracks[name], location, body, keypoints))
    return Tracks(frame.stamp_ns, tuple(people), alerts=search.alerts)


def _steadied(search: HeadSearch, seen: Detection) -> Detection:
    if seen.face is None:
        return seen
    face = search.faces.steadied(seen.frame.color, seen.face)
    return replace(seen, centre=face.centre, height=face.height, face=face)


def _pose(model: BlazePose, seen: Detection) -> BodyPose | None:
    """The mean of a reading and its mirror image."""
    centre, height, roll = seen.place
    if abs(roll) >= MAX_ROLL:
        return None
    readings = (model.pose(seen.frame.color, centre, height, flip) for flip in (False, True))
    poses = [unflipped(pose, seen.face) for pose in readings if is_pose_of(pose, centre, height)]
    if not poses:
        return None
    keypoints = np.mean([pose.keypoints for pose in poses], axis=0)
    return BodyPose(keypoints, np.mean([pose.skeleton for pose in poses], axis=0), poses[0].score)
