"""REP-155's TF frames. Imported only where tf2_msgs is installed."""

from typing import Any

import numpy as np
from geometry_msgs.msg import Transform, TransformStamped
from tf2_msgs.msg import TFMessage

from vfoa_ros.core.geometry import Array, Vector, cross, unit
from vfoa_ros.core.records import Snapshot
from vfoa_ros.graph.topics import token
from vfoa_ros.nodes.display.level_frame import (
    LEVEL_FRAME,
    OPTICAL_FROM_ROS,
    camera_from_level,
    quaternion_message,
)
from vfoa_ros.nodes.runtime.convert import vector_message


def frames_of(prefix: str, header: Any, snapshot: Snapshot, fixations: dict[str, str]) -> Any:
    """`prefix` keeps the frames of graphs in different namespaces apart."""
    places = snapshot.places
    transforms = []

    def add(frame: str, position: Vector, rotation: Array) -> None:
        if np.isfinite(rotation).all():
            pose = Transform(
                translation=vector_message(position), rotation=quaternion_message(rotation)
            )
            transforms.append(
                TransformStamped(header=header, child_frame_id=prefix + frame, transform=pose)
            )

    add(LEVEL_FRAME, np.zeros(3), camera_from_level(snapshot.up))
    for person in snapshot.people:
        head = person.gaze if person.head is None else person.head
        if person.position is None or head is None:
            continue
        identifier = token(person.name)
        face = _looking_along(head, snapshot.up) @ OPTICAL_FROM_ROS
        add(f"face_{identifier}", person.position, face)
        add(f"person_{identifier}", person.position, face)
        gaze = head if person.gaze is None else person.gaze
        add(f"gaze_{identifier}", person.position, _looking_along(gaze, snapshot.up))
        if (focus := places.get(fixations.get(person.name, ""))) is not None:
            add(f"focus_{identifier}", focus, np.eye(3))
    return TFMessage(transforms=transforms)


def _looking_along(ahead: Vector, up: Vector) -> Array:
    right = unit(cross(ahead, up))
    return np.stack([right, cross(ahead, right), ahead], axis=-1)
