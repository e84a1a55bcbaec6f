"""Starting rclpy with our middleware settings."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import rclpy
from rclpy.logging import LoggingSeverity, set_logger_level
from rclpy.signals import SignalHandlerOptions

from vfoa_ros.graph.middleware import configured_middleware

_MIDDLEWARE_LOG = "rmw_fastrtps_shared_cpp"


@contextmanager
def starting_ros(stack: ExitStack, sends_images: bool, reads_images: bool) -> Iterator[None]:
    """Create the process's nodes inside. ROS shuts down when `stack` closes."""
    with configured_middleware(sends_images, reads_images):
        rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
        stack.callback(rclpy.try_shutdown)
        # Kilted warns of the profile variable that Jazzy needs.
        set_logger_level(_MIDDLEWARE_LOG, LoggingSeverity.ERROR)
        yield
        set_logger_level(_MIDDLEWARE_LOG, LoggingSeverity.UNSET)
