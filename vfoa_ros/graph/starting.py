"""From checked arguments to the supervisor, which takes this process's place."""

import errno
import hashlib
import json
import os
import socket
import sys
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import asdict
from typing import NoReturn

from vfoa_ros.core.errors import InputError
from vfoa_ros.graph import topics
from vfoa_ros.graph.checks import check_inputs
from vfoa_ros.graph.description import Graph, describe_graph
from vfoa_ros.graph.installation import executable_path
from vfoa_ros.graph.middleware import driver_advice, driver_transport
from vfoa_ros.graph.shared_memory import new_state_folder
from vfoa_ros.graph.state import PARAMETERS, SCENE, STATE_VARIABLE, StateFolder


def start_graph(arguments: Mapping[str, str], ros_arguments: Sequence[str] = ()) -> NoReturn:
    """The supervisor is a fresh interpreter, since it forks: no thread, and our malloc settings."""
    graph = describe_graph(arguments)
    options = graph.options
    with ExitStack() as held:
        # First, so that a second graph does not so much as open the camera.
        _claim(graph, held)
        check_inputs(graph)
        if topics.reads_a_driver(options) and not driver_transport():
            print(f"Warning: {driver_advice()}", file=sys.stderr, flush=True)
        state = held.enter_context(new_state_folder())
        _save(graph, state)
        command = [sys.executable, str(executable_path("graph")), "--ros-args"]
        command += [
            "-r",
            f"__ns:=/{options.namespace}",
            "--params-file",
            str(state.file(PARAMETERS)),
        ]
        # With a full disk, a node that must open a log file could not restart.
        command += ["--disable-external-lib-logs", *ros_arguments]
        os.execve(sys.executable, command, {**graph.environment(), STATE_VARIABLE: str(state.path)})


def _claim(graph: Graph, held: ExitStack) -> None:
    """Linux's abstract sockets reach as far as loopback does, and go with the last process."""
    domain = os.environ.get("ROS_DOMAIN_ID", "").lstrip("0")
    namespace = graph.options.namespace
    claims = {
        f"{domain}/{namespace}/{node}": graph.conflict_message(node) for node in sorted(graph.roles)
    }
    if graph.recording is not None:
        claims[f"record {graph.recording.resolve()}"] = (
            f"Another graph is recording to {graph.recording}. Record to a new folder."
        )
    for name, refusal in claims.items():
        claim = held.enter_context(socket.socket(socket.AF_UNIX))
        claim.set_inheritable(True)
        try:
            claim.bind(f"\0vfoa/{hashlib.sha256(os.fsencode(name)).hexdigest()}")
        except OSError as error:
            raise InputError(refusal) if error.errno == errno.EADDRINUSE else error from None


def _save(graph: Graph, state: StateFolder) -> None:
    # A node that restarts must find the scene as it was, whatever became of the user's file.
    state.write(SCENE, graph.scene.model_dump_json(exclude_unset=True))
    values = asdict(graph.options) | {"nodes": ",".join(graph.nodes)}
    # JSON is YAML with every string quoted. ROS would read a bare 08 as a number.
    state.write(PARAMETERS, json.dumps({"/**": {"ros__parameters": values}}, ensure_ascii=False))
