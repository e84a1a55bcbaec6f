"""The graph as a ROS `launch` description. Only the launch files import this."""

import atexit
import shlex
import sys
from collections.abc import Callable, Mapping
from typing import Any

from launch.actions import DeclareLaunchArgument, OpaqueFunction, Shutdown
from launch_ros.actions import Node

from launch import LaunchDescription
from vfoa_ros.graph.arguments import PARAMS_FILE, PARAMS_FILE_DESCRIPTION
from vfoa_ros.graph.description import (
    RESTART_DELAY_S,
    Graph,
    describe_graph,
)
from vfoa_ros.graph.options import DESCRIPTIONS, GraphOptions
from vfoa_ros.study.results.live import write_live_results

Arguments = dict[str, str]


def launch_description(
    extra: Mapping[str, str] | None = None, adapt: Callable[[Arguments], Arguments] = dict
) -> Any:
    """`extra` describes further arguments, which `adapt` turns into the usual ones."""
    descriptions = {**(extra or {}), **DESCRIPTIONS, PARAMS_FILE: PARAMS_FILE_DESCRIPTION}

    def start(context: Any) -> list[Any]:
        given = {k: v for k, v in context.launch_configurations.items() if k in descriptions}
        graph = describe_graph(adapt(given))
        atexit.register(graph.clean_up)
        return [_node(graph, executable) for executable in graph.executables]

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


def _node(graph: Graph, executable: str) -> Any:
    def on_exit(event: Any, context: Any) -> list[Any]:
        if executable == "recorder" and context.is_shutdown:
            write_live_results(graph)
        ends = graph.ends_with(event.returncode) and not context.is_shutdown
        return [Shutdown(reason=f"{executable} has ended")] if ends else []

    return Node(
        package="vfoa_ros",
        executable=executable,
        # This interpreter has our libraries; the first python3 on the path may not.
        prefix=shlex.quote(sys.executable),
        ros_arguments=graph.ros_arguments,
        env=graph.environment(),
        output="screen",
        respawn=True,
        respawn_delay=RESTART_DELAY_S,
        on_exit=on_exit,
    )
