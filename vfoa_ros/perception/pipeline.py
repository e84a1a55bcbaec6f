"""The three perception stages offline, on two cores."""

from collections.abc import Callable, Generator, Iterable, Iterator, Mapping
from contextlib import contextmanager

import cv2

from vfoa_ros.core.frame import Frame
from vfoa_ros.core.read_ahead import ReadAhead
from vfoa_ros.core.records import Snapshot
from vfoa_ros.core.scene import Scene
from vfoa_ros.core.settings import PerceptionSettings
from vfoa_ros.core.tracks import Tracks
from vfoa_ros.models.store import fetch_required
from vfoa_ros.perception.frame_stage import FrameStage
from vfoa_ros.perception.gaze.stage import GazeStage
from vfoa_ros.perception.head_pose.stage import HeadPoseStage

_STATE_PERIOD_NS = 2_000_000_000


def perceive(
    frames: Iterable[Frame],
    scene: Scene,
    settings: PerceptionSettings,
    state: str | None = None,
    on_state: Callable[[int, str], None] | None = None,
    previews: Mapping[float, Frame] | None = None,
) -> Iterator[tuple[Frame, Tracks, Snapshot]]:
    """Each frame, upright and with its corrected camera, and what is seen in it.

    The networks release Python's lock, so the stages overlap in threads, beside the one in which
    a source decodes. Each stage still sees every frame in order, which keeps the results equal to
    those of the live graph.

    Now and then `on_state` gets a frame's stamp, with the `state` from which to go on after it.
    """
    fetch_required(settings, any(target.moves for target in scene.targets.values()))
    first = FrameStage(scene, settings, previews)
    if state is not None:
        first.restore_state(state)
    head_pose, gaze = HeadPoseStage(settings), GazeStage(settings)
    with (
        _opencv_on_one_thread(),
        ReadAhead(_looked_at(frames, first, on_state)) as tracked,
        ReadAhead((frame, head_pose.process(tracks)) for frame, tracks in tracked) as posed,
    ):
        for frame, tracks in posed:
            yield frame, tracks, gaze.process(tracks)


def _looked_at(
    frames: Iterable[Frame], stage: FrameStage, on_state: Callable[[int, str], None] | None
) -> Generator[tuple[Frame, Tracks], None, None]:
    saved_ns = None
    for frame in frames:
        seen = stage.look(frame)
        saved_ns = frame.stamp_ns if saved_ns is None else saved_ns
        if on_state and frame.stamp_ns - saved_ns >= _STATE_PERIOD_NS:
            saved_ns = frame.stamp_ns
            on_state(saved_ns, stage.save_state())
        yield seen


@contextmanager
def _opencv_on_one_thread() -> Iterator[None]:
    """The stages keep the cores busy already, and OpenCV's own workers spin while they wait."""
    threads = cv2.getNumThreads()
    cv2.setNumThreads(1)
    try:
        yield
    finally:
        cv2.setNumThreads(threads)
