"""The newest TF transforms. It needs tf2_msgs alone, and listens only once it is needed."""

from importlib.util import find_spec
from typing import Any

import numpy as np
from rclpy.qos import DurabilityPolicy, QoSProfile

from vfoa_ros.core.errors import InputError
from vfoa_ros.core.geometry import Array, Vector
from vfoa_ros.nodes.runtime import qos
from vfoa_ros.nodes.runtime.base import StageNode

HAS_TF = find_spec("tf2_msgs") is not None
_STATIC = QoSProfile(depth=100, durability=DurabilityPolicy.TRANSIENT_LOCAL)


class Transforms:
    def __init__(self, node: StageNode) -> None:
        self._node = node
        self._is_listening = False
        self._to_parent: dict[str, Any] = {}

    def listen(self) -> None:
        if not HAS_TF:
            raise InputError(
                "A target can follow a TF frame only where tf2_msgs is installed, which pip cannot "
                "do. Give the target a 'topic' of geometry_msgs/PoseStamped, or build vfoa_ros "
                "with colcon (docs/install.md)."
            )
        if not self._is_listening:
            from tf2_msgs.msg import TFMessage

            self._node.subscribe(TFMessage, "/tf", self._on_transforms, qos.FROM_ANYONE)
            self._node.subscribe(TFMessage, "/tf_static", self._on_transforms, _STATIC)
            self._is_listening = True

    def move(self, point: Vector, source: str, destination: str) -> Vector | None:
        """The point in another frame, or None while no transforms link the two."""
        if source == destination:
            return point
        if HAS_TF:
            self.listen()
        source_root, root_from_source = self._root_of(source)
        destination_root, root_from_destination = self._root_of(destination)
        if source_root != destination_root:
            return None
        moved = np.linalg.solve(root_from_destination, root_from_source @ np.append(point, 1.0))
        return np.asarray(moved[:3]) if np.isfinite(moved).all() else None

    def _root_of(self, frame: str) -> tuple[str, Array]:
        frame, root_from_frame, visited = frame.lstrip("/"), np.eye(4), set()
        while frame in self._to_parent and frame not in visited:
            visited.add(frame)
            link = self._to_parent[frame]
            root_from_frame = _matrix(link.transform) @ root_from_frame
            frame = link.header.frame_id.lstrip("/")
        return frame, root_from_frame

    def _on_transforms(self, message: Any) -> None:
        for link in message.transforms:
            q = link.transform.rotation
            if 0.5 < q.x * q.x + q.y * q.y + q.z * q.z + q.w * q.w < 2:
                self._to_parent[link.child_frame_id.lstrip("/")] = link


def _matrix(transform: Any) -> Array:
    from scipy.spatial.transform import Rotation

    q, t = transform.rotation, transform.translation
    matrix = np.eye(4)
    matrix[:3, :3] = Rotation.from_quat([q.x, q.y, q.z, q.w]).as_matrix()
    matrix[:3, 3] = t.x, t.y, t.z
    return matrix
