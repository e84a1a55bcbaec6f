"""A coarse direction for a head that is seen from behind."""

import numpy as np

from vfoa_ros.core.geometry import Vector, camera_from_ray, unit
from vfoa_ros.core.tracks import TrackedPerson

BEHIND_ERROR_DEG = 45.0
_NOSE, _LEFT_EAR, _RIGHT_EAR = 0, 7, 8
_EAR_TO_EAR_M, _EARS_TO_NOSE_M = 0.15, 0.11


def direction_from_behind(track: TrackedPerson) -> Vector | None:
    """Halfway between the chest's direction and that of the ears and nose.

    None unless the back is turned to the camera, because a face may also be missing when it is
    covered, and then nothing says where it points.
    """
    position, body = track.person.position, track.person.body
    if position is None or body is None or not (position[2] > 0 and body @ position > 0):
        return None
    direction = body
    if track.keypoints is not None:
        nose, left, right = track.keypoints[[_NOSE, _LEFT_EAR, _RIGHT_EAR], 0]
        aside = (nose - (left + right) / 2) / _EARS_TO_NOSE_M
        # The body model often swaps the sides of a head without a face, so only the gap counts.
        away = abs(right - left) / _EAR_TO_EAR_M
        by_keypoints = camera_from_ray(position) @ unit([aside, 0.0, away])
        if np.isfinite(by_keypoints).all():
            direction = body + by_keypoints
    return unit(direction) if np.isfinite(direction).all() else None
