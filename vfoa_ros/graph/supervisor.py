"""Starts a graph without ROS's `launch`, restarts its nodes, and stops them all."""

import signal
import subprocess
import sys
import threading
import time

from vfoa_ros.graph.description import RESTART_DELAY_S, Graph
from vfoa_ros.graph.installation import executable_path
from vfoa_ros.graph.state import BAD_INPUT

_POLL_S = 0.1


def run_graph(graph: Graph) -> int:
    """Run until a signal, the end of a file, or bad input. Returns the exit status."""
    stop = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda *_: stop.set())
    running: dict[str, subprocess.Popen[bytes]] = {}
    try:
        for name in graph.executables:
            running[name] = _start(graph, name)
        return _watch(graph, running, stop)
    finally:
        _stop(graph, running)
        graph.clean_up()


def _start(graph: Graph, name: str) -> "subprocess.Popen[bytes]":
    command = [sys.executable, str(executable_path(name)), "--ros-args", *graph.ros_arguments]
    # In a session of its own, Ctrl-C cannot catch a node halfway through its imports.
    return subprocess.Popen(
        command, env=graph.environment(), stdin=subprocess.DEVNULL, start_new_session=True
    )


def _watch(
    graph: Graph, running: "dict[str, subprocess.Popen[bytes]]", stop: threading.Event
) -> int:
    while not stop.is_set():
        time.sleep(_POLL_S)
        for name, process in running.items():
            if (status := process.poll()) is None or stop.is_set():
                continue
            if graph.ends_with(status):
                return BAD_INPUT if status == BAD_INPUT else 0
            print(f"{name} stopped with status {status}, and starts again.", file=sys.stderr)
            time.sleep(RESTART_DELAY_S)
            running[name] = _start(graph, name)
    return 0


def _stop(graph: Graph, running: "dict[str, subprocess.Popen[bytes]]") -> None:
    for process in running.values():
        process.terminate()
    for name, process in running.items():
        try:
            process.wait(graph.stop_timeout_s(name))
        except subprocess.TimeoutExpired:
            process.kill()
            process.wait()
