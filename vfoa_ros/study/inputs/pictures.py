"""The pictures of a recording, as its analysis saw them."""

from collections.abc import Callable
from pathlib import Path

import numpy as np

from vfoa_ros.core.errors import InputError
from vfoa_ros.core.scene import Scene
from vfoa_ros.core.settings import PerceptionSettings
from vfoa_ros.perception.camera.orientation import OrientationVote, turned_alert
from vfoa_ros.perception.things.box import ImageBox
from vfoa_ros.perception.things.stage import boxed_targets
from vfoa_ros.perception.things.thing import outside_alert
from vfoa_ros.sources.live_tag import LIVE_VIDEO
from vfoa_ros.sources.opening import open_source
from vfoa_ros.sources.playback import Playback
from vfoa_ros.sources.presets import CameraTopics

_SAMPLES = 9


def open_pictures(
    path: Path | str,
    scene: Scene,
    hfov_deg: float | None = None,
    topics: CameraTopics | None = None,
    start_ns: int | None = None,
    settings: PerceptionSettings | None = None,
) -> Playback:
    """Its `scene` states the camera's rotation, which the faces give if the user's does not.

    For the bag of a live recording, it reads the compact video beside it, if there is one.
    """
    if Path(path).name == "bag" and (video := Path(path).with_name(LIVE_VIDEO)).is_file():
        path = path if topics and topics.color else video
    playback = Playback(open_source(path, scene, hfov_deg, topics), scene, start_ns)
    if scene.camera.rotation_deg is None:
        try:
            rotation_deg = _found_rotation_deg(playback, settings or PerceptionSettings())
        except BaseException:
            playback.close()
            raise
        camera = scene.camera.model_copy(update={"rotation_deg": rotation_deg})
        playback.use(scene.model_copy(update={"camera": camera}))
    return playback


def upright_scene(
    path: Path,
    scene: Scene,
    hfov_deg: float | None,
    topics: CameraTopics | None,
    warn: Callable[[str], None],
    settings: PerceptionSettings | None = None,
) -> Scene:
    """The scene with the camera's rotation, so that even the first frames are turned.

    It also refuses boxes that do not fit the recording, before the long work.
    """
    if scene.camera.rotation_deg is not None and not boxed_targets(scene):
        return scene
    with open_pictures(path, scene, hfov_deg, topics, settings=settings) as playback:
        _check_boxes(playback)
        rotation_deg = playback.scene.camera.rotation_deg
        if rotation_deg and scene.camera.rotation_deg is None:
            warn(turned_alert(rotation_deg))
        return playback.scene


def _check_boxes(playback: Playback) -> None:
    for name, spec in boxed_targets(playback.scene).items():
        camera = playback.frame_at(0).camera
        if not all(ImageBox.of(timed.box).shows_in(camera) for timed in spec.boxes):
            raise InputError(outside_alert(name, camera.width, camera.height))
        if spec.moves and 0 < playback.duration_s < spec.boxes[0].at_s:
            raise InputError(
                f"The box of {name} is at {spec.boxes[0].at_s:g} s, and the recording ends at "
                f"{playback.duration_s:.1f} s. Give at_s in seconds from the first frame."
            )


def _found_rotation_deg(playback: Playback, settings: PerceptionSettings) -> int:
    """From moments all over the recording, since someone may lie down in any one of them."""
    vote = OrientationVote(settings)
    scene = playback.scene
    playback.use(Scene())
    for time_s in np.linspace(0, playback.duration_s, _SAMPLES, endpoint=False):
        for frame in playback.frames(time_s, time_s):
            vote.add(frame.color)
        if vote.winner_deg == 0:
            break
    playback.use(scene)
    return vote.winner_deg or 0
