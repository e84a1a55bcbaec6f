"""Where a person's hands are."""

import numpy as np

from vfoa_ros.core.frame import Frame
from vfoa_ros.core.geometry import Vector
from vfoa_ros.perception.detection.yolox import HeadBox
from vfoa_ros.perception.positions import depth_at

# Hands that show are mostly on the camera's side. Without depth, they are this much nearer.
_NEARER_M = 0.2
_ARM_M = 0.8


def hands_position(head: HeadBox, frame: Frame, eyes: Vector) -> Vector | None:
    """The mean of the hands that the detector gave to this head."""
    guess_m = eyes[2] - min(_NEARER_M, eyes[2] / 5)
    points = []
    for hand in head.hands:
        depth_m = depth_at(frame, hand.centre, hand.side / 4)
        if depth_m is None or abs(depth_m - eyes[2]) > _ARM_M:
            depth_m = guess_m
        points.append(frame.camera.unproject(hand.centre) * depth_m)
    return np.mean(points, axis=0) if points else None
