"""What can be found wrong before any node starts, so that it is said once and in time."""

import shutil
import tempfile
from pathlib import Path

from vfoa_ros.core.errors import InputError
from vfoa_ros.core.files import private_folder
from vfoa_ros.core.scene import Scene
from vfoa_ros.core.scene_file import load_scene
from vfoa_ros.core.settings import PerceptionSettings
from vfoa_ros.graph import topics
from vfoa_ros.graph.description import PERCEPTION, Graph
from vfoa_ros.graph.options import optional_path

# Ten minutes of features, and their tables.
_LEAST_FREE_MB = 50


def check_inputs(graph: Graph) -> None:
    """Also fetches the weights, and makes the recording's folder."""
    options, scene = graph.options, graph.scene
    if options.record_video and not topics.has_images(options):
        raise InputError(f"{options.source} has no pictures. Leave out record_video.")
    if "capture" in graph.nodes and topics.has_images(options):
        from vfoa_ros.sources.opening import open_source

        hfov_deg = options.hfov_deg or None
        open_source(options.source, scene, hfov_deg, topics.chosen_topics(options)).close()
    if options.estimator or options.fitted:
        from vfoa_ros.inference.registry import create_estimator

        create_estimator(options.estimator or None, optional_path(options.fitted))
    if set(PERCEPTION) & set(graph.nodes):
        from vfoa_ros.core.mounting import Mounting
        from vfoa_ros.models.store import fetch_required

        Mounting(scene.camera)
        fetch_required(options.perception, any(spec.moves for spec in scene.targets.values()))
        if options.perception != PerceptionSettings():
            from vfoa_ros.perception.gaze.registry import create_backend

            create_backend(options.perception)
    if graph.recording is not None:
        _check_recording_folder(graph.recording, scene)


def _check_recording_folder(folder: Path, scene: Scene) -> None:
    names = ("bag", "frames.csv", "summary.json", "answers.csv", "video.mp4")
    taken = [folder / name for name in names]
    if (scene_file := folder / "scene.yaml").exists() and load_scene(scene_file) != scene:
        taken.append(scene_file)
    for path in filter(Path.exists, taken):
        raise InputError(f"{path} exists already, and is not overwritten. Record to a new folder.")
    free_mb = shutil.disk_usage(private_folder(folder)).free / 1e6
    if free_mb < _LEAST_FREE_MB:
        raise InputError(
            f"The disk of {folder} is too full to record: {free_mb:.0f} MB are free, and a session "
            f"needs {_LEAST_FREE_MB} at least. Free some space, or record elsewhere."
        )
    # Permissions and quotas show only on writing.
    with tempfile.TemporaryFile(dir=folder, buffering=0) as file:
        file.write(bytes(4096))
