"""A finished analysis as a video: drawn on its input, or with no camera pixels at all."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from vfoa_ros.core.records import Snapshot
from vfoa_ros.perception.camera.watch import CameraWatch
from vfoa_ros.perception.overlay import draw_overlay
from vfoa_ros.sources.video_writer import VideoWriter
from vfoa_ros.study.analysis import Analysis
from vfoa_ros.study.inputs.loaded import Progress
from vfoa_ros.study.inputs.pictures import open_pictures
from vfoa_ros.study.results.quality import frame_rate_hz
from vfoa_ros.study.results.schematic import Schematic

# A picture further than this from any analysed frame is shown bare.
_MAX_GAP_S = 0.25
_ROUNDING_S = 0.001


class _Moment(NamedTuple):
    time_s: float
    snapshot: Snapshot
    focus: dict[str, str]


def write_overlay(analysis: Analysis, path: Path, progress: Progress | None = None) -> None:
    """Pictures keep their times, so a moment in the video is the same moment in the tables.

    They are matched by time, since a live recording may have pictures that it did not analyse.
    """
    origin, options = analysis.origin, analysis.options
    hfov_deg = options.hfov_deg or origin.perception.get("hfov_deg")
    moments, watch = _moments(analysis, progress), CameraWatch()
    with (
        open_pictures(
            origin.path, analysis.scene, hfov_deg, options.topics or origin.topics, origin.start_ns
        ) as playback,
        _writer(analysis, path) as video,
    ):
        shown, upcoming = None, next(moments, None)
        for frame in playback.frames():
            time_s = frame.stamp_ns / 1e9
            while upcoming and upcoming.time_s <= time_s + _ROUNDING_S:
                shown, upcoming = upcoming, next(moments, None)
            picture = frame.color
            if shown and time_s - shown.time_s < _MAX_GAP_S:
                # The tables do not hold the camera's moves, so these are found once more.
                camera = watch.corrected(frame).camera
                watch.note(shown.snapshot.people)
                picture = draw_overlay(picture, camera, shown.snapshot, shown.focus)
            video.write(picture, max(frame.stamp_ns, 0))


def write_schematic(analysis: Analysis, path: Path, progress: Progress | None = None) -> None:
    schematic = Schematic(analysis.timeline)
    with _writer(analysis, path) as video:
        for time_s, snapshot, focus in _moments(analysis, progress):
            video.write(schematic.draw(snapshot, focus, time_s), round(time_s * 1e9))


def _writer(analysis: Analysis, path: Path) -> VideoWriter:
    return VideoWriter(path, rate_hz=float(np.nan_to_num(frame_rate_hz(analysis.timeline), nan=30)))


def _moments(analysis: Analysis, progress: Progress | None) -> Iterator[_Moment]:
    timeline = analysis.timeline
    targets = {name: iter(series.target) for name, series in analysis.focus.items()}
    for index, snapshot in enumerate(timeline.snapshots()):
        focus = {person.name: next(targets[person.name]) for person in snapshot.people}
        yield _Moment(float(timeline.time_s[index]), snapshot, focus)
        if progress:
            progress(index + 1, len(timeline.time_s))
