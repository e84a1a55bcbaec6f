"""A level frame at the camera, in which RViz shows the room upright."""

from typing import Any

import numpy as np
from geometry_msgs.msg import Quaternion

from vfoa_ros.core.geometry import Array, Vector, body_from_camera

LEVEL_FRAME = "vfoa_room"
OPTICAL_FROM_ROS = np.array([[0.0, -1.0, 0.0], [0.0, 0.0, -1.0], [1.0, 0.0, 0.0]])
"""Columns: ROS's x ahead, y left and z up, in a frame with x right, y down and z ahead."""


def camera_from_level(up: Vector) -> Array:
    return np.asarray(body_from_camera([0.0, 0.0, 1.0], up).T @ OPTICAL_FROM_ROS)


def quaternion_message(rotation: Array) -> Any:
    from scipy.spatial.transform import Rotation  # Large, and unused until someone listens.

    x, y, z, w = Rotation.from_matrix(rotation).as_quat().tolist()
    return Quaternion(x=x, y=y, z=z, w=w)
