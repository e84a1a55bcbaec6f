"""The live part of `vfoa demo`: the real graph on the simulated child, heard as a robot would."""

import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress

import rclpy
from std_msgs.msg import String

from vfoa_ros.core.records import UNSEEN
from vfoa_ros.graph.installation import executable_path
from vfoa_ros.nodes.runtime import qos
from vfoa_ros.nodes.runtime.context import starting_ros

# Apart from /vfoa, on which a real robot may be listening.
_NAMESPACE = "demo"
_START_S = 60.0


def show_live(seconds: float, say: Callable[[str], None]) -> bool:
    """Until the time is up, or Ctrl-C. False if no result came."""
    topic = f"/{_NAMESPACE}/vfoa/child/target"
    heard_s: list[float] = []

    def on_target(message: String) -> None:
        if heard_s or message.data != UNSEEN:
            heard_s.append(time.monotonic())
            say(f"{heard_s[-1] - heard_s[0]:5.1f} s  {topic}: {message.data}")

    arguments = ["source:=sim", f"namespace:={_NAMESPACE}", "console:=true"]
    arguments.append(f"console_browser:={sys.stdout.isatty()}")
    with ExitStack() as stack, suppress(KeyboardInterrupt):
        graph = subprocess.Popen([sys.executable, executable_path("graph"), *arguments])
        stack.callback(graph.wait)
        stack.callback(graph.terminate)
        with starting_ros(stack, sends_images=False, reads_images=False):
            node = rclpy.create_node("demo_subscriber")
        node.create_subscription(String, topic, on_target, qos.LATCHED)
        give_up_s = time.monotonic() + _START_S
        while graph.poll() is None and time.monotonic() < (
            heard_s[0] + seconds if heard_s else give_up_s
        ):
            rclpy.spin_once(node, timeout_sec=0.2)
    return bool(heard_s)
