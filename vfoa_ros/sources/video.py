"""Frames of a video file: upright, with square pixels, at the times that the file gives."""

import re
from collections.abc import Generator, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import av
import cv2
import numpy as np
from av.container import InputContainer
from av.video.frame import VideoFrame
from av.video.reformatter import VideoReformatter
from av.video.stream import VideoStream
from numpy.typing import NDArray

from vfoa_ros.core.camera import Camera
from vfoa_ros.core.errors import InputError
from vfoa_ros.core.frame import Depth, Frame
from vfoa_ros.core.geometry import Vector
from vfoa_ros.core.limits import check_image_size
from vfoa_ros.sources.media_file import PictureClock, origin_ns, packets, picture_stream, ticks_ns
from vfoa_ros.sources.source import Source, check_duration

_TURNS = {90: cv2.ROTATE_90_COUNTERCLOCKWISE, 180: cv2.ROTATE_180, 270: cv2.ROTATE_90_CLOCKWISE}
# Containers round their duration, and count the last frame's own length in it.
_DURATION_SLACK_S = 0.5
_END_TAG = re.compile(r"(\d{1,3}):(\d\d):(\d\d\.\d+)")


class Capture(NamedTuple):
    picture: VideoFrame
    depth: Depth | None = None
    up: Vector | None = None


class VideoSource(Source):
    """Stamps count from the first picture."""

    def __init__(
        self, path: Path, container: InputContainer, hfov_deg: float | None = None
    ) -> None:
        """Takes over the container that `open_media` returned."""
        super().__init__(str(path))
        self._hfov_deg = hfov_deg
        self._container = container
        try:
            self._stream = self._checked_stream()
        except InputError:
            self._release()
            raise
        self._duration_s = self._stated_duration_s()
        rate = float(self._stream.average_rate or self._stream.guessed_rate or 30)
        self._period_ns = round(1e9 / rate)
        self.frame_count = self._stream.frames or round(self._duration_s * rate) or None
        self._reformatter = VideoReformatter()

    def _checked_stream(self) -> VideoStream:
        stream = picture_stream(self._container)
        if stream is None or stream.codec_context is None:
            raise InputError(f"{self.name} has no picture that can be decoded. Give a video.")
        decoder = stream.codec_context
        check_image_size(self.name, decoder.width, decoder.height)
        check_duration(self.name, (self._container.duration or 0) / av.time_base)
        # Up to 1080p, one thread outruns the models, and more would only add to the total work.
        decoder.thread_count = 1 if decoder.width * decoder.height <= 1920 * 1080 else 0
        decoder.thread_type = "AUTO"
        return stream

    def _stated_duration_s(self) -> float:
        if self._stream.duration:
            return ticks_ns(self._stream.duration, self._stream) / 1e9
        # Matroska states when a track ends in a tag. The file's own end may be that of its sound.
        tag = _END_TAG.fullmatch(self._stream.metadata.get("DURATION", ""))
        end_s = (
            0.0 if self._container.streams.audio else (self._container.duration or 0) / av.time_base
        )
        if tag:
            end_s = 3600 * int(tag[1]) + 60 * int(tag[2]) + float(tag[3])
        return max(0.0, end_s - origin_ns(self._container) / 1e9)

    def _frames(self) -> Generator[Frame, None, None]:
        clock, end_s = PictureClock(self._container, self._stream, self._period_ns), None
        for picture, depth, up in self._captures():
            stamp_ns, color = clock.stamp_ns(picture), self._upright(picture)
            end_s = (
                stamp_ns + max(self._period_ns, ticks_ns(picture.duration, self._stream))
            ) / 1e9
            yield Frame(stamp_ns, color, self._camera(color.shape[1], color.shape[0]), depth, up)
        if end_s is None:
            raise InputError(f"No picture of {self.name} can be decoded. Check that it plays.")
        if end_s < self._duration_s - _DURATION_SLACK_S:
            self.warn(
                f"The video is cut short: it ends at {end_s:.1f} of {self._duration_s:.1f} s."
            )

    def _camera(self, width: int, height: int) -> Camera:
        return Camera.from_hfov(width, height, self._hfov_deg)

    def _captures(self) -> Iterator[Capture]:
        for packet in packets(self._container, [self._stream], self._warn_damaged):
            yield from map(Capture, self._decode(packet))

    def _decode(self, packet: "av.Packet[Any]") -> list[VideoFrame]:
        try:
            pictures: list[VideoFrame] = packet.decode()
        except av.FFmpegError:
            self._warn_damaged()
            return []
        if packet.is_corrupt or any(picture.is_corrupt for picture in pictures):
            self._warn_damaged()
        return pictures

    def _warn_damaged(self) -> None:
        self.warn("The video is damaged: some of its pictures are missing or smeared.")

    def _upright(self, picture: VideoFrame) -> NDArray[np.uint8]:
        width = round(picture.width * (self._stream.sample_aspect_ratio or 1))
        check_image_size(self.name, width, picture.height)
        color = self._reformatter.reformat(picture, width, format="bgr24", threads=1).to_ndarray()
        turn = _TURNS.get(round(picture.rotation / 90) * 90 % 360)
        return np.asarray(color if turn is None else cv2.rotate(color, turn), dtype=np.uint8)

    def _release(self) -> None:
        self._container.close()
