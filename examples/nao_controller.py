"""NAO follows the child's gaze, and calls the child back when attention has left the task.

vfoa run --source sim
python examples/nao_controller.py

It speaks to naoqi_driver2. Without naoqi_bridge_msgs, it only logs where it would turn its head.
"""

import math
from contextlib import suppress

import numpy as np
import rclpy
from rclpy.executors import ExternalShutdownException
from rclpy.node import Node
from std_msgs.msg import Bool, String

from vfoa_ros.core.geometry import body_from_camera, direction_from, yaw_elevation_deg
from vfoa_ros.msg import Attention, Mark, Snapshot
from vfoa_ros.sources.our_messages import read_snapshot

try:
    from naoqi_bridge_msgs.msg import JointAnglesWithSpeed
except ImportError:
    JointAnglesWithSpeed = None

CALL = "Look at me!"


class NaoController(Node):
    def __init__(self) -> None:
        super().__init__("nao_controller")
        # The driver does not know where the camera is. 0 is facing the way that the camera faces.
        self.facing = direction_from([self.declare_parameter("facing_deg", 0.0).value, 0.0])
        self.room = None
        self.looking_at = ""
        self.speech = self.create_publisher(String, "/speech", 10)
        self.marks = self.create_publisher(Mark, "vfoa/marks", 10)
        if JointAnglesWithSpeed:
            self.joints = self.create_publisher(JointAnglesWithSpeed, "/joint_angles", 10)
        self.create_subscription(Snapshot, "vfoa/room", self.on_room, 10)
        self.create_subscription(Attention, "vfoa/child/attention", self.on_attention, 10)
        self.create_subscription(Bool, "vfoa/child/off_task", self.on_off_task, 10)

    def on_off_task(self, off_task: Bool) -> None:
        # It turns true once in a lapse, and never because the child is hidden or results stop.
        if off_task.data:
            self.speech.publish(String(data=CALL))
            self.marks.publish(Mark(kind=Mark.PROMPT, label=CALL, person="child", target="robot"))

    def on_room(self, message: Snapshot) -> None:
        self.room = read_snapshot(message, 0)

    def on_attention(self, attention: Attention) -> None:
        shared = attention.fixation not in ("robot", Attention.ELSEWHERE, Attention.UNSEEN)
        self.look_at(attention.fixation if shared else "child")

    def look_at(self, name: str) -> None:
        if self.room is None or name == self.looking_at:
            return
        places = {thing.name: thing.position for thing in (*self.room.people, *self.room.targets)}
        if places.get(name) is None or places.get("robot") is None:
            return
        self.looking_at = name
        seen = body_from_camera(self.facing, self.room.up) @ (places[name] - places["robot"])
        right_deg, up_deg = yaw_elevation_deg(seen)
        # NAO's yaw grows to its left, and its pitch downward.
        yaw = float(np.clip(math.radians(-right_deg), -2.086, 2.086))
        pitch = float(np.clip(math.radians(-up_deg), -0.672, 0.515))
        self.get_logger().info(f"Looking at {name}: yaw {yaw:.2f}, pitch {pitch:.2f}")
        if JointAnglesWithSpeed:
            names, angles = ["HeadYaw", "HeadPitch"], [yaw, pitch]
            self.joints.publish(
                JointAnglesWithSpeed(joint_names=names, joint_angles=angles, speed=0.2)
            )


def main() -> None:
    rclpy.init()
    with suppress(KeyboardInterrupt, ExternalShutdownException):
        rclpy.spin(NaoController())


if __name__ == "__main__":
    main()
