"""REP-155's TF frames. Imported only where tf2_msgs is installed."""

from typing import Any

import numpy as np
from geometry_msgs.msg import Quaternion, Transform, TransformStamped
from tf2_msgs.msg import TFMessage

from vfoa_ros.core.geometry import Array, Vector, body_from_camera, cross, unit
from vfoa_ros.core.records import Snapshot
from vfoa_ros.graph.topics import token
from vfoa_ros.nodes.runtime.convert import vector_message

# Columns: x out of the face, y to its left, z up, in a frame with x right, y down and z ahead.
_OPTICAL_FROM_FACE = np.array([[0.0, -1.0, 0.0], [0.0, 0.0, -1.0], [1.0, 0.0, 0.0]])


def frames_of(prefix: str, header: Any, snapshot: Snapshot, fixations: dict[str, str]) -> Any:
    """`prefix` keeps the frames of graphs in different namespaces apart."""
    places = snapshot.places
    transforms = []

    def add(frame: str, position: Vector, rotation: Array) -> None:
        if np.isfinite(rotation).all():
            pose = Transform(translation=vector_message(position), rotation=_quaternion(rotation))
            transforms.append(
                TransformStamped(header=header, child_frame_id=prefix + frame, transform=pose)
            )

    # A level frame at the camera, in which RViz shows the room upright.
    level = body_from_camera([0.0, 0.0, 1.0], snapshot.up).T
    add("vfoa_room", np.zeros(3), level @ _OPTICAL_FROM_FACE)
    for person in snapshot.people:
        head = person.gaze if person.head is None else person.head
        if person.position is None or head is None:
            continue
        identifier = token(person.name)
        face = _looking_along(head, snapshot.up) @ _OPTICAL_FROM_FACE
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


def _quaternion(rotation: Array) -> Any:
    from scipy.spatial.transform import Rotation  # Large, and unused until someone reads /tf.

    x, y, z, w = Rotation.from_matrix(rotation).as_quat().tolist()
    return Quaternion(x=x, y=y, z=z, w=w)
