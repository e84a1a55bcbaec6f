"""Opening a recording for a page, also on a computer that has no models."""

from functools import partial
from pathlib import Path

from vfoa_ros.core.errors import InputError
from vfoa_ros.core.scene import Scene
from vfoa_ros.core.settings import PerceptionSettings
from vfoa_ros.sources.playback import Playback
from vfoa_ros.sources.presets import CameraTopics
from vfoa_ros.study.inputs.pictures import open_pictures


def open_playback(
    path: Path,
    scene: Scene,
    settings: PerceptionSettings,
    hfov_deg: float | None = None,
    topics: CameraTopics | None = None,
    start_ns: int | None = None,
) -> Playback:
    """Without the face detector, which finds the camera's rotation, pictures stay as stored."""
    opened = partial(open_pictures, path, hfov_deg=hfov_deg, topics=topics, start_ns=start_ns)
    try:
        return opened(scene, settings=settings)
    except InputError:
        if scene.camera.rotation_deg is not None:
            raise
    unturned = scene.camera.model_copy(update={"rotation_deg": 0})
    return opened(scene.model_copy(update={"camera": unturned}))
