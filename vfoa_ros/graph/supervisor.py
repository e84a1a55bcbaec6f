"""Starts a graph without ROS's `launch`, restarts its nodes, and stops them all."""

import subprocess
import sys
import time

from vfoa_ros.graph.description import RESTART_DELAY_S, Graph
from vfoa_ros.graph.installation import executable_path
from vfoa_ros.graph.signals import catch_stop_signals
from vfoa_ros.graph.state import BAD_INPUT

_POLL_S = 0.1
_STOP_TIMEOUT_S = 5


def run_graph(graph: Graph) -> int:
    """Run until a signal, the end of a file, or bad input. Returns the exit status."""
    signals = catch_stop_signals()
    running: dict[str, subprocess.Popen[bytes]] = {}
    try:
        for name in graph.executables:
            running[name] = _start(graph, name)
        return _watch(graph, running, signals)
    finally:
        _stop(running)
        graph.clean_up()


def _start(graph: Graph, name: str) -> "subprocess.Popen[bytes]":
    command = [sys.executable, str(executable_path(name)), "--ros-args", *graph.ros_arguments]
    # In a session of its own, Ctrl-C cannot catch a node halfway through its imports.
    return subprocess.Popen(
        command, env=graph.environment(), stdin=subprocess.DEVNULL, start_new_session=True
    )


def _watch(graph: Graph, running: "dict[str, subprocess.Popen[bytes]]", signals: list[int]) -> int:
    while not signals:
        time.sleep(_POLL_S)
        for name, process in running.items():
            if (status := process.poll()) is None or signals:
                continue
            if graph.ends_with(status):
                return 0 if status == 0 else BAD_INPUT
            print(f"{name} stopped with status {status}, and starts again.", file=sys.stderr)
            time.sleep(RESTART_DELAY_S)
            running[name] = _start(graph, name)
    return 0


def _stop(running: "dict[str, subprocess.Popen[bytes]]") -> None:
    for process in running.values():
        process.terminate()
    for process in running.values():
        try:
            process.wait(_STOP_TIMEOUT_S)
        except subprocess.TimeoutExpired:
            process.kill()
            process.wait()
