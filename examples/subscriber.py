"""Prints what the child looks at, on each change.

vfoa run --source sim
python examples/subscriber.py
"""

from contextlib import suppress

import rclpy
from rclpy.executors import ExternalShutdownException
from rclpy.qos import DurabilityPolicy, QoSProfile
from std_msgs.msg import String


def show(message: String) -> None:
    print(f"The child looks at: {message.data}", flush=True)


def main() -> None:
    rclpy.init()
    node = rclpy.create_node("attention_subscriber")
    # The topic is latched: this durability brings the present value at once.
    latched = QoSProfile(depth=10, durability=DurabilityPolicy.TRANSIENT_LOCAL)
    node.create_subscription(String, "vfoa/child/target", show, latched)
    with suppress(KeyboardInterrupt, ExternalShutdownException):
        rclpy.spin(node)


if __name__ == "__main__":
    main()
