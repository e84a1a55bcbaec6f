"""Which nodes run, and with what. `ros2 launch` and `vfoa run` both start this description."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from vfoa_ros.core.errors import InputError, unknown_choice
from vfoa_ros.core.scene import Scene
from vfoa_ros.graph import topics
from vfoa_ros.graph.installation import share_folder
from vfoa_ros.graph.middleware import DRIVER_VARIABLE, driver_transport, set_network
from vfoa_ros.graph.options import GraphOptions, optional_path

PERCEPTION = ("skeleton", "head_pose", "gaze")
PIPELINE = ("capture", *PERCEPTION, "speech", "maps", "inference", "attention", "display")
NODES = (*PIPELINE, "overlay", "recorder", "console")
ALL_IN_ONE = "all_in_one"

# A slow disk or a busy page must never hold up the robot.
_ALWAYS_APART = ("recorder", "console")
_PROCESS_ENVIRONMENT = {
    # Two cores serve the whole graph, so no library may start a pool of spinning threads.
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "OPENCV_FOR_THREADS_NUM": "1",
    # glibc would hand each image's memory back to the kernel, and fault it in again.
    "MALLOC_MMAP_THRESHOLD_": str(32 * 2**20),
    "MALLOC_TRIM_THRESHOLD_": str(64 * 2**20),
    # It would also keep such memory once for every thread.
    "MALLOC_ARENA_MAX": "1",
    # `ros2 launch` reads through a pipe.
    "PYTHONUNBUFFERED": "1",
    # Naming a process must not overwrite its environment in /proc.
    "SPT_NOENV": "1",
}


@dataclass(frozen=True)
class Graph:
    options: GraphOptions
    scene: Scene
    nodes: tuple[str, ...]
    """Those that run on this machine."""

    @property
    def processes(self) -> dict[str, tuple[str, ...]]:
        """Each process's name, and its nodes."""
        processes: dict[str, tuple[str, ...]] = {}
        for node in self.nodes:
            name = ALL_IN_ONE if self.options.single_process and node not in _ALWAYS_APART else node
            processes[name] = (*processes.get(name, ()), node)
        return processes

    @property
    def roles(self) -> set[str]:
        """The nodes that no other graph in this namespace may run."""
        stands_in = "capture" in self.nodes and not topics.has_images(self.options)
        return {*self.nodes, *(PERCEPTION if stands_in else ())}

    @property
    def recording(self) -> Path | None:
        """The folder, if it is recorded on this machine."""
        return optional_path(self.options.record) if "recorder" in self.nodes else None

    def conflict_message(self, node: str) -> str:
        """The refusal to start beside another graph that has this node."""
        return (
            f"A graph is already running in the namespace /{self.options.namespace}, and the two "
            f"would mix their people (both have the node {node}). Stop it first (`pgrep -a vfoa` "
            "lists its processes), or give this one another with namespace:=NAME."
        )

    def environment(self) -> dict[str, str]:
        environment = {**os.environ, **_PROCESS_ENVIRONMENT}
        if topics.reads_a_driver(self.options):
            environment[DRIVER_VARIABLE] = driver_transport()
        set_network(environment, self.options.network)
        return environment


def describe_graph(arguments: Mapping[str, str]) -> Graph:
    # Imported here, since the running graph needs no YAML parser.
    from vfoa_ros.graph.arguments import PARAMS_FILE, read_arguments

    options = read_arguments({PARAMS_FILE: str(share_folder() / "config/vfoa.yaml"), **arguments})
    return Graph(options, _scene_of(options), _nodes_of(options))


def _scene_of(options: GraphOptions) -> Scene:
    from vfoa_ros.core.scene_file import load_scene

    scene = load_scene(optional_path(options.scene))
    if options.source == "sim" and not (scene.people or scene.targets):
        from vfoa_ros.simulation.therapy import THERAPY_ROOM

        room = {"people": THERAPY_ROOM.people, "targets": THERAPY_ROOM.targets}
        return scene.model_copy(update=room)
    owners: dict[str, str] = {}
    for name in (*scene.people, *scene.targets):
        if (other := owners.setdefault(topics.token(name), name)) != name:
            raise InputError(f"'{name}' and '{other}' would share their topics. Rename one.")
    for name, target in scene.targets.items():
        topics.check_name(f"targets.{name}.topic", target.topic or "")
    for name, voice in scene.voices.items():
        topics.check_name(f"voices.{name}.audio_topic", voice.audio_topic or "")
        topics.check_name(f"voices.{name}.text_topic", voice.text_topic or "")
    return scene


def _nodes_of(options: GraphOptions) -> tuple[str, ...]:
    asked = {"overlay": options.overlay, "recorder": options.record, "console": options.console}
    needless = {node for node, is_asked in asked.items() if not is_asked}
    if topics.reads_a_driver(options):
        needless.add("capture")
    elif not topics.has_images(options):
        needless.update(PERCEPTION, ["overlay"])
    groups = {"all": NODES, "processing": NODES[1:], **{node: (node,) for node in NODES}}
    chosen: set[str] = set()
    for word in re.findall(r"[^,\s]+", options.nodes):
        if word not in groups:
            raise unknown_choice("node", word, groups)
        chosen.update(groups[word])
    if not chosen - needless:
        raise InputError(f"The source {options.source} needs none of nodes:={options.nodes}.")
    return tuple(node for node in NODES if node in chosen - needless)
