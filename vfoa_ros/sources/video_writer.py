"""Writing pictures as an H.264 video that keeps their times."""

from fractions import Fraction
from pathlib import Path

import av
import cv2
import numpy as np
from av.video.stream import VideoStream
from numpy.typing import NDArray

from vfoa_ros.core.camera import Camera
from vfoa_ros.core.files import private_file
from vfoa_ros.sources.live_tag import LiveTag

_TICK = Fraction(1, 90_000)
_LIVE_ROWS = 540
# Each key frame ends a fragment, which goes to the disk at once and needs no index.
_LIVE_FILE = {"movflags": "frag_keyframe+empty_moov+default_base_moof", "flush_packets": "1"}
_LIVE_CODEC = {"preset": "ultrafast", "tune": "zerolatency", "crf": "28", "threads": "1"}
_KEY_PERIOD_S = 1.0


class VideoWriter:
    """An MP4 that only its owner can read. Every picture is scaled to the size of the first.

    A `live` one is small and cheap to encode, loses at most its last second in a crash, and
    stores its first frame's stamp, size and lens, so that it is read back as that capture.
    """

    def __init__(self, path: Path, live: bool = False, rate_hz: float = 30.0) -> None:
        self._live = live
        self._rate = Fraction(rate_hz).limit_denominator(1001)
        options = _LIVE_FILE if live else {"movflags": "faststart"}
        self._file = av.open(f"file:{private_file(path)}", "w", format="mp4", options=options)
        self._stream: VideoStream | None = None
        self._start_ns = 0
        self._tick = self._key_tick = -1

    def write(self, color: NDArray[np.uint8], stamp_ns: int, camera: Camera | None = None) -> None:
        """`color` is BGR. Unless it is live, the video's time is the stamp."""
        stream = self._stream = self._stream or self._begin(color, stamp_ns, camera)
        size = stream.codec_context.width, stream.codec_context.height
        if color.shape[1::-1] != size:
            color = np.asarray(cv2.resize(color, size, interpolation=cv2.INTER_LINEAR))
        planes = np.asarray(cv2.cvtColor(color, cv2.COLOR_BGR2YUV_I420), np.uint8)
        picture = av.VideoFrame.from_ndarray(planes, "yuv420p")
        self._tick = max(self._tick + 1, round((stamp_ns - self._start_ns) / 1e9 / _TICK))
        picture.pts, picture.time_base = self._tick, _TICK
        if self._live and (self._tick - self._key_tick) * _TICK >= _KEY_PERIOD_S:
            picture.pict_type, self._key_tick = av.video.frame.PictureType.I, self._tick
        self._file.mux(stream.encode(picture))

    def close(self) -> None:
        stream, self._stream = self._stream, None
        with self._file:
            if stream is not None:
                self._file.mux(stream.encode(None))

    def __enter__(self) -> "VideoWriter":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _begin(self, color: NDArray[np.uint8], stamp_ns: int, camera: Camera | None) -> VideoStream:
        if self._live:
            self._start_ns = stamp_ns
            self._file.metadata["comment"] = LiveTag.of(
                stamp_ns, color.shape[1], color.shape[0], camera
            ).comment
        options = _LIVE_CODEC if self._live else {"preset": "veryfast", "crf": "23"}
        stream = self._file.add_stream("h264", self._rate, options | {"forced-idr": "1"})
        scale = min(1.0, _LIVE_ROWS / min(color.shape[:2])) if self._live else 1.0
        encoder = stream.codec_context
        # H.264 needs even sides.
        encoder.height, encoder.width = (2 * max(round(n * scale / 2), 1) for n in color.shape[:2])
        encoder.time_base = _TICK
        encoder.colorspace = 6  # BT.601, which OpenCV converts to; players assume BT.709 in HD.
        return stream
