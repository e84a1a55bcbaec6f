"""The input once more, with everybody's final focus drawn on it."""

from fractions import Fraction
from pathlib import Path

import av
import numpy as np

from vfoa_ros.perception.overlay import draw_overlay
from vfoa_ros.perception.pixels import unmirrored
from vfoa_ros.sources.opening import open_source
from vfoa_ros.study.analysis import Analysis
from vfoa_ros.study.inputs.loading import Progress
from vfoa_ros.study.results.quality import frame_rate_hz

_TICKS_PER_S = 90_000


def write_overlay(analysis: Analysis, path: Path, progress: Progress | None = None) -> None:
    """Frames keep their times, so a moment in the video is the same moment in the tables.

    The focus depends on later frames, so the input is decoded again rather than held in memory.
    """
    timeline, scene, options = analysis.timeline, analysis.scene, analysis.options
    targets = {name: iter(series.target) for name, series in analysis.focus.items()}
    rate = Fraction(np.nan_to_num(frame_rate_hz(timeline), nan=30.0)).limit_denominator(1001)
    with (
        open_source(analysis.origin.path, scene, options.hfov_deg, options.topics) as source,
        av.open(str(path), "w", format="mp4", options={"movflags": "faststart"}) as video,
    ):
        stream = video.add_stream("h264", rate, {"preset": "veryfast", "crf": "23"})
        stream.codec_context.time_base = Fraction(1, _TICKS_PER_S)
        tick = -1
        for index, (frame, snapshot) in enumerate(zip(source, timeline.snapshots(), strict=False)):
            upright = unmirrored(frame) if scene.camera.mirrored else frame
            focus = {person.name: next(targets[person.name]) for person in snapshot.people}
            picture = draw_overlay(upright.color, upright.camera, snapshot, focus)
            if index == 0:  # H.264 needs even sides. The encoder scales every frame to this size.
                encoder = stream.codec_context
                encoder.height, encoder.width = (side + side % 2 for side in picture.shape[:2])
            image = av.VideoFrame.from_ndarray(np.ascontiguousarray(picture), format="bgr24")
            tick = max(tick + 1, round(timeline.time_s[index] * _TICKS_PER_S))
            image.pts, image.time_base = tick, Fraction(1, _TICKS_PER_S)
            video.mux(stream.encode(image))
            if progress:
                progress(index + 1, len(timeline.time_s))
        video.mux(stream.encode(None))
