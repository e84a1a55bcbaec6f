"""Which nodes run, and with what. `ros2 launch` and `vfoa run` both start this description."""

import json
import os
import re
import shutil
import sys
import tempfile
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path

from vfoa_ros.core.errors import InputError, unknown_choice
from vfoa_ros.core.scene import Scene
from vfoa_ros.core.scene_file import load_scene
from vfoa_ros.core.settings import PerceptionSettings
from vfoa_ros.graph import topics
from vfoa_ros.graph.arguments import PARAMS_FILE, read_arguments
from vfoa_ros.graph.installation import require_ros, share_folder
from vfoa_ros.graph.middleware import DRIVER_VARIABLE, driver_advice, driver_transport, set_network
from vfoa_ros.graph.options import GraphOptions, optional_path
from vfoa_ros.graph.state import (
    ALL_IN_ONE,
    BAD_INPUT,
    NODES,
    STATE_VARIABLE,
    StateFolder,
    memory_folder,
)

RESTART_DELAY_S = 0.3

_PERCEPTION = ("skeleton", "head_pose", "gaze")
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
}


@dataclass(frozen=True)
class Graph:
    options: GraphOptions
    scene: Scene
    executables: tuple[str, ...]
    perceives: bool
    """Whether the perception models run on this machine."""
    state: StateFolder

    @property
    def ros_arguments(self) -> list[str]:
        namespace = ["-r", f"__ns:=/{self.options.namespace}"] if self.options.namespace else []
        parameters = ["--params-file", str(self.state.file("parameters.yaml"))]
        # With a full disk, a node that must open a log file could not restart.
        return [*parameters, *namespace, "--disable-external-lib-logs"]

    def environment(self) -> dict[str, str]:
        environment = {**os.environ, **_PROCESS_ENVIRONMENT, STATE_VARIABLE: str(self.state.path)}
        if topics.reads_a_driver(self.options):
            environment[DRIVER_VARIABLE] = driver_transport()
        set_network(environment, self.options.network)
        return environment

    def ends_with(self, status: int) -> bool:
        """Whether a node's exit ends the graph. After any other, the node starts again."""
        return status == BAD_INPUT or self.state.read("finished") is not None

    def clean_up(self) -> None:
        for executable in self.executables:
            self.state.free_shared_memory(executable)
        shutil.rmtree(self.state.path, ignore_errors=True)


def describe_graph(arguments: Mapping[str, str]) -> Graph:
    """Check the arguments, fetch the weights, and say what to start."""
    require_ros()
    arguments = {PARAMS_FILE: str(share_folder() / "config" / "vfoa.yaml"), **arguments}
    options = read_arguments(arguments)
    scene = _scene_of(options)
    nodes = _nodes_of(options)
    _check_inputs(options, scene, nodes)
    if topics.reads_a_driver(options) and not driver_transport():
        print(f"Warning: {driver_advice()}", file=sys.stderr)

    state = StateFolder(Path(tempfile.mkdtemp(prefix="vfoa-run-", dir=memory_folder())))
    # A node that restarts must find the scene as it was, whatever became of the user's file.
    state.write("scene.json", scene.model_dump_json(exclude_unset=True))
    parameters = {"/**": {"ros__parameters": asdict(options)}}
    # JSON is YAML with every string quoted. ROS would read a bare 08 as a number.
    state.write("parameters.yaml", json.dumps(parameters, ensure_ascii=False))
    state.write("launcher", str(os.getpid()))
    state.write("nodes", ",".join(node for node in nodes if node != "recorder"))
    perceives = "skeleton" in nodes
    if options.single_process:
        # The recorder stays apart, so that a slow disk never holds up the robot.
        nodes = [ALL_IN_ONE, *(node for node in nodes if node == "recorder")]
    return Graph(options, scene, tuple(nodes), perceives, state)


def _scene_of(options: GraphOptions) -> Scene:
    scene = load_scene(optional_path(options.scene))
    if options.source == "sim" and not (scene.people or scene.targets):
        from vfoa_ros.simulation.therapy import THERAPY_ROOM

        return THERAPY_ROOM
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


def _nodes_of(options: GraphOptions) -> list[str]:
    needless = set()
    if topics.reads_a_driver(options):
        needless.add("capture")
    elif _has_no_images(options):
        needless.update(_PERCEPTION, ["overlay"])
    if not options.overlay:
        needless.add("overlay")
    if not options.record:
        needless.add("recorder")
    groups = {"all": NODES, "processing": NODES[1:], **{node: (node,) for node in NODES}}
    chosen: set[str] = set()
    for word in re.findall(r"[^,\s]+", options.nodes):
        if word not in groups:
            raise unknown_choice("node", word, groups)
        chosen.update(groups[word])
    if not chosen - needless:
        raise InputError(f"The source {options.source} needs none of nodes:={options.nodes}.")
    return [node for node in NODES if node in chosen - needless]


def _has_no_images(options: GraphOptions) -> bool:
    return options.source == "sim" or topics.replays_features(options)


def _check_inputs(options: GraphOptions, scene: Scene, nodes: list[str]) -> None:
    """What can be found wrong before any node starts, so that it is said once."""
    if (folder := optional_path(options.record)) is not None:
        _check_recording_folder(folder, scene)
    if "capture" in nodes and not _has_no_images(options):
        from vfoa_ros.sources.opening import open_source

        hfov_deg = options.hfov_deg or None
        open_source(options.source, scene, hfov_deg, topics.chosen_topics(options)).close()
    if options.estimator or options.fitted:
        from vfoa_ros.inference.registry import create_estimator

        create_estimator(options.estimator or None, optional_path(options.fitted))
    if set(_PERCEPTION) & set(nodes):
        from vfoa_ros.models.store import fetch_required

        fetch_required(options.perception)
        if options.perception != PerceptionSettings():
            from vfoa_ros.perception.gaze.registry import create_backend

            create_backend(options.perception)


def _check_recording_folder(folder: Path, scene: Scene) -> None:
    taken = [folder / name for name in ("bag", "frames.csv", "summary.json")]
    if (scene_file := folder / "scene.yaml").exists() and load_scene(scene_file) != scene:
        taken.append(scene_file)
    for path in filter(Path.exists, taken):
        raise InputError(f"{path} exists already, and is not overwritten. Record to a new folder.")
    # Found out now, and not when the session is over.
    folder.mkdir(parents=True, exist_ok=True)
    tempfile.TemporaryFile(dir=folder).close()
