"""A live recording's bag, to a timeline. Its features need no perception."""

from dataclasses import replace
from pathlib import Path

from vfoa_ros.core.scene import Scene
from vfoa_ros.core.scene_file import load_scene
from vfoa_ros.study.inputs.collecting import alert_warnings, collect
from vfoa_ros.study.inputs.folder_files import VIDEOS, file_in
from vfoa_ros.study.inputs.loaded import Loaded, Origin, Progress, perceived_part
from vfoa_ros.study.inputs.locating import InputFiles
from vfoa_ros.study.results.summary_file import result_in


def holds_features(data: Path) -> bool:
    if data.suffix.lower() in VIDEOS:  # Spares a video the import of the bag readers.
        return False
    from vfoa_ros.sources.rosbag.features import is_feature_bag

    return is_feature_bag(data)


def read_recorded(files: InputFiles, scene: Scene, progress: Progress | None) -> Loaded:
    from vfoa_ros.sources.rosbag.features import read_feature_bag

    recording = read_feature_bag(files.data)
    timeline = collect(recording.snapshots, files.data, None, progress)
    if scene.camera.tilt_deg is not None:
        timeline = replace(timeline, up=scene.camera.up)
    # What made the features is not in the bag, but in the result that was written beside it.
    folder = files.data.parent
    summary = result_in(folder)
    if summary and summary["recording"]["start_ns"] == timeline.start_ns:
        origin = Origin.of_result(summary)
    else:
        origin = Origin()
    if origin.scene is None:
        origin = replace(origin, scene=perceived_part(load_scene(file_in(folder, "scene"))))
    origin = replace(
        origin,
        name=files.name,
        path=files.origin.path,
        content=files.origin.content,
        start_ns=timeline.start_ns,
        warnings=(*recording.warnings, *alert_warnings(timeline)),
        features="",
    )
    return Loaded(timeline, scene, origin, tuple(recording.marks))
