"""Starts a graph's nodes, restarts those that die or freeze, and stops them in order."""

import gc
import json
import os
import signal
import sys
import time
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from pathlib import Path

import rclpy
from setproctitle import setproctitle

from vfoa_ros.core.errors import InputError
from vfoa_ros.core.scene import Scene
from vfoa_ros.graph.description import PERCEPTION, Graph
from vfoa_ros.graph.options import parse_options
from vfoa_ros.graph.shared_memory import free_segments, remove_state_folder
from vfoa_ros.graph.signals import catch_stop_signals
from vfoa_ros.graph.state import FINISHED, PARAMETERS, SCENE, STATE_VARIABLE, StateFolder
from vfoa_ros.models.runtime import check_provider
from vfoa_ros.nodes.runtime.context import starting_ros
from vfoa_ros.nodes.runtime.forked import FORK, ForkedNodes
from vfoa_ros.nodes.runtime.process import BAD_INPUT, node_class
from vfoa_ros.study.results.live import finish_recording

_LAUNCHER_VARIABLE = "VFOA_LAUNCHER"
_POLL_S = 0.1
_STOP_TIMEOUT_S = 5.0
_SAVE_TIMEOUT_S = 60.0
# A process that lived this long did not die of its start.
_SETTLED_S = 10.0
_FIRST_DELAY_S, _LONGEST_DELAY_S = 0.2, 3.0
_TRIES_TO_START = 3
# Fast DDS announces a participant every 3 s, and a link that carries images may lose one.
_DISCOVERY_S = 6.5


def main() -> int:
    """`graph NAME:=VALUE... [--ros-args ...]`, which `start_graph` runs again with its state."""
    if STATE_VARIABLE not in os.environ:
        return _start_from_launch(sys.argv[1:])
    signals = catch_stop_signals()
    setproctitle("vfoa run")
    state = StateFolder(Path(os.environ.pop(STATE_VARIABLE)))
    try:
        values = json.loads(state.read(PARAMETERS) or "")["/**"]["ros__parameters"]
        scene = Scene.model_validate_json(state.read(SCENE) or "")
        graph = Graph(parse_options(values), scene, tuple(values["nodes"].split(",")))
        if graph.options.network == "subnet" and _runs_on_another_machine(graph):
            return BAD_INPUT
        status = _supervise(graph, state, signals)
        is_whole = finish_recording(graph, state, _say)
        return status or int(not is_whole)
    finally:
        remove_state_folder(state)


def _start_from_launch(words: list[str]) -> int:
    from vfoa_ros.graph.starting import start_graph

    own = words[: words.index("--ros-args")] if "--ros-args" in words else words
    ros_arguments = words[len(own) :]
    # A launch file that includes ours may have pushed a namespace.
    pushed = dict(word.partition(":=")[::2] for word in ros_arguments).get("__ns")
    given = dict(word.partition(":=")[::2] for word in own)
    os.environ[_LAUNCHER_VARIABLE] = str(os.getppid())
    try:
        start_graph({"namespace": pushed} | given if pushed else given, ros_arguments)
    except (InputError, OSError) as error:
        _say(f"Error: {error}", True)
    return BAD_INPUT


def _runs_on_another_machine(graph: Graph) -> bool:
    def look() -> None:
        with ExitStack() as stack:
            with starting_ros(stack, sends_images=False, reads_images=False):
                node = rclpy.create_node(f"_vfoa_probe_{os.getpid()}")
            time.sleep(_DISCOVERY_S)
            running = node.get_node_names_and_namespaces()
        for role in sorted(graph.roles):
            if (f"vfoa_{role}", f"/{graph.options.namespace}") in running:
                _say(f"Error: {graph.conflict_message(role)}", True)
                sys.exit(BAD_INPUT)

    # Apart, since a process that has started DDS cannot fork.
    probe = FORK.Process(target=look)
    probe.start()
    probe.join()
    return probe.exitcode == BAD_INPUT


def _supervise(graph: Graph, state: StateFolder, signals: list[int]) -> int:
    """Until a signal, the end of a file, or bad input. Returns the exit status."""
    _say(f"Starting {', '.join(graph.processes)}. Ctrl-C stops them.")
    if graph.recording is None:
        _say("Nothing is recorded here. To keep the session, give record:=DIR.")
    else:
        _say(f"Recording to {graph.recording}.")
    # What is imported before the fork is in memory once, and a restart need not load it.
    for node in graph.nodes:
        node_class(node)
    if set(PERCEPTION) & set(graph.nodes):
        check_provider("cpu")  # For its import of onnxruntime.
    # The collector would write to every object, and so give each process a copy of it.
    gc.freeze()
    running: list[ForkedNodes] = []
    launcher = os.environ.get(_LAUNCHER_VARIABLE)
    try:
        for name, nodes in graph.processes.items():
            running.append(ForkedNodes(name, nodes, state, signals))
        while not signals and launcher in (None, str(os.getppid())):
            time.sleep(_POLL_S)
            for forked in running:
                if not signals and (status := _tend(forked, state)) is not None:
                    return status
        return 0
    finally:
        # The recorder goes last, so that it has the others' last messages.
        _stop([forked for forked in running if forked.name != "recorder"], _STOP_TIMEOUT_S)
        _stop([forked for forked in running if forked.name == "recorder"], _SAVE_TIMEOUT_S)


def _tend(forked: ForkedNodes, state: StateFolder) -> int | None:
    """Restart it if need be. Returns an exit status if the graph must end."""
    # Counted in polls, so that a pause of the whole machine freezes nobody.
    forked.watch(_POLL_S)
    if is_frozen := forked.is_frozen():
        forked.process.kill()
        forked.process.join(_STOP_TIMEOUT_S)
    if (status := forked.process.exitcode) is None:
        return None
    if (finished := state.read(FINISHED)) is not None:
        return int(finished)
    if not forked.is_waiting:
        forked.failures = 1 if forked.age_s > _SETTLED_S else forked.failures + 1
        forked.is_waiting, forked.age_s = True, 0.0
        cause = "froze" if is_frozen else f"stopped with status {status}"
        # What worked once, such as a camera that is now unplugged, may come back.
        if not forked.has_run and (status == BAD_INPUT or forked.failures >= _TRIES_TO_START):
            _say(f"Error: {forked.name} cannot start: it {cause}.", True)
            return BAD_INPUT
        alarm = "NOTHING IS BEING RECORDED: " * (forked.name == "recorder" and forked.failures > 1)
        _say(f"{alarm}{forked.name} {cause}, and starts again.", True)
        free_segments(state)
    if forked.age_s >= min(_FIRST_DELAY_S * 2 ** min(forked.failures - 1, 10), _LONGEST_DELAY_S):
        forked.start()
    return None


def _stop(running: Sequence[ForkedNodes], timeout_s: float) -> None:
    for process in (forked.process for forked in running):
        if process.is_alive() and process.pid:
            process.terminate()
            os.kill(process.pid, signal.SIGCONT)
    for process in (forked.process for forked in running):
        process.join(timeout_s)
        process.kill()
        process.join()


def _say(text: str, is_problem: bool = False) -> None:
    with suppress(OSError):  # The terminal may have been closed.
        print(text, file=sys.stderr if is_problem else sys.stdout)
