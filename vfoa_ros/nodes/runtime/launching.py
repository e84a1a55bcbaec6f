"""The graph as a ROS `launch` description. Only the launch files import this."""

import shlex
import sys
from collections.abc import Callable, Mapping
from typing import Any

from launch.actions import DeclareLaunchArgument, OpaqueFunction, Shutdown
from launch_ros.actions import Node

from launch import LaunchDescription
from vfoa_ros.graph.arguments import PARAMS_FILE, PARAMS_FILE_DESCRIPTION
from vfoa_ros.graph.options import DESCRIPTIONS, GraphOptions

Arguments = dict[str, str]

# After Ctrl-C, a long session's report takes more than the 10 s that launch would allow.
_REPORT_TIMEOUT_S = "600"


def launch_description(
    extra: Mapping[str, str] | None = None, adapt: Callable[[Arguments], Arguments] = dict
) -> Any:
    """`extra` describes further arguments, which `adapt` turns into the usual ones."""
    descriptions = {**(extra or {}), **DESCRIPTIONS, PARAMS_FILE: PARAMS_FILE_DESCRIPTION}

    def start(context: Any) -> list[Any]:
        given = {k: v for k, v in context.launch_configurations.items() if k in descriptions}
        return [_supervisor(adapt(given))]

    # Started before the declarations, so that it sees only what the user gave.
    return LaunchDescription(
        [
            OpaqueFunction(function=start),
            *(
                DeclareLaunchArgument(name, default_value=_default(name), description=text)
                for name, text in descriptions.items()
            ),
        ]
    )


def _default(name: str) -> str:
    value = getattr(GraphOptions, name, "")
    return str(value).lower() if isinstance(value, bool) else str(value)


def _supervisor(arguments: Arguments) -> Any:
    """It forks the nodes, since `launch` can neither share their memory nor see one freeze."""

    def on_exit(event: Any, context: Any) -> list[Any]:
        if event.returncode:
            # The only way to make `ros2 launch` itself fail.
            raise RuntimeError(f"vfoa ended with status {event.returncode}; the cause is above.")
        return [] if context.is_shutdown else [Shutdown(reason="vfoa has ended")]

    return Node(
        package="vfoa_ros",
        executable="graph",
        exec_name="vfoa",
        # This interpreter has our libraries; the first python3 on the path may not.
        prefix=shlex.quote(sys.executable),
        arguments=[f"{name}:={value}" for name, value in arguments.items()],
        output="screen",
        sigterm_timeout=_REPORT_TIMEOUT_S,
        on_exit=on_exit,
    )
