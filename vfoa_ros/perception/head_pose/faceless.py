"""A coarse direction for a head whose face does not show: it is turned away, or bowed."""

import math
from dataclasses import dataclass

import numpy as np

from vfoa_ros.core.geometry import Vector, camera_from_ray, cross, unit
from vfoa_ros.core.tracks import TrackedPerson
from vfoa_ros.perception.body.blazepose import EARS, NOSE

_EARS_TO_NOSE_PER_HEAD = 0.4
# The rest are shares of that length. The nose of a level head is lower than its ears.
_LEVEL_DROP = 0.15
# With the chest toward the camera, a nose that is nearer than this to the ears is behind a hand.
_MIN_ASIDE = 0.4
_BOWED = 0.5
_BY_KEYPOINTS_DEG, _BY_BODY_DEG, _BY_HEAD_ALONE_DEG = 35.0, 50.0, 65.0
_CAMERA_RIGHT = np.array([1.0, 0.0, 0.0])


@dataclass(frozen=True, eq=False)
class HeadGuess:
    forward: Vector
    """In the camera's frame."""
    error_deg: float


def guess_head(track: TrackedPerson, up: Vector) -> HeadGuess | None:
    """None where no head shows, and for a face that points at the camera but is covered."""
    position, body, head = track.person.position, track.person.body, track.head
    if head is None or position is None or not position[2] > 0:
        return None
    into_room = unit(cross(up, _CAMERA_RIGHT))
    faces_camera = body is not None and bool(body @ position < 0)
    if track.keypoints is None:
        if body is None:
            return HeadGuess(into_room, _BY_HEAD_ALONE_DEG)
        return None if faces_camera else HeadGuess(body, _BY_BODY_DEG)
    # The line from the ears to the nose is foreshortened as the head turns away or toward us.
    head_px = head.box[3] * head.window[2] / len(head.crop)
    line = track.keypoints[NOSE, :2] - track.keypoints[EARS, :2].mean(axis=0)
    right, down = line / (_EARS_TO_NOSE_PER_HEAD * head_px) - (0, _LEVEL_DROP)
    aside = math.hypot(right, down)
    if faces_camera and aside < _MIN_ASIDE:
        return None
    depth = math.sqrt(max(1 - aside**2, 0.0))
    if faces_camera:
        # A back is often mistaken for a chest, so only a bowed head is taken to face us.
        depth *= -1 if down > _BOWED else 0
    forward = camera_from_ray(position) @ (right, down, 0.0) + depth * into_room
    return HeadGuess(unit(forward), _BY_KEYPOINTS_DEG)
