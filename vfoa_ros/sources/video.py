"""Frames of a video file: as a player shows them, at the times that the file gives."""

from collections.abc import Callable, Generator, Iterator
from functools import cached_property, partial
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import av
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
from vfoa_ros.core.mounting import turned_picture
from vfoa_ros.sources import hdr, media_file
from vfoa_ros.sources.live_tag import LiveTag
from vfoa_ros.sources.media_file import PictureClock, origin_ns, packets, ticks_ns
from vfoa_ros.sources.source import FileSource, PendingFrame, check_duration

Packet: TypeAlias = "av.Packet[Any]"

# Containers round their duration, and count the last frame's own length in it.
_DURATION_SLACK_S = 0.5
# Some containers seek to just after the wanted key frame, so each further try starts earlier.
_SEEK_LEADS_S = (0, 1, 4, 16, 64)
# Until this long before the wanted picture, those that no other depends on are not decoded.
_CATCH_UP_NS = 300_000_000


class Capture(NamedTuple):
    picture: VideoFrame
    depth: Callable[[], Depth | None] = lambda: None
    up: Vector | None = None


class VideoSource(FileSource):
    """Stamps count from the first picture. A live recording's video has those of its capture,
    and that capture's size and lens.
    """

    def __init__(
        self, path: Path, container: InputContainer, hfov_deg: float | None = None
    ) -> None:
        """Takes over the container that `open_media` returned."""
        super().__init__(str(path))
        self.path = path
        self._hfov_deg = hfov_deg
        self._use(container)
        self._tag = LiveTag.read(container)
        self.start_ns = self._tag.start_ns if self._tag else 0
        self._duration_s = media_file.stated_duration_s(container, self._stream)
        rate = float(self._stream.average_rate or self._stream.guessed_rate or 30)
        self._period_ns = round(1e9 / rate)
        self.frame_count = self._stream.frames or round(self.duration_s * rate) or None
        self._clock = PictureClock(container, self._stream, self._period_ns)
        self._reformatter = VideoReformatter()

    @property
    def duration_s(self) -> float:
        return self._duration_s

    def pending(self, from_ns: int | None = None) -> Generator[PendingFrame, None, None]:
        end_s = None
        for stamp_ns, capture in self._from(from_ns and from_ns - self.start_ns):
            length_ns = max(self._period_ns, ticks_ns(capture.picture.duration, self._stream))
            end_s, stamp_ns = (stamp_ns + length_ns) / 1e9, stamp_ns + self.start_ns
            yield PendingFrame(stamp_ns, partial(self._frame, stamp_ns, capture))
        if end_s is None:
            raise InputError(f"No picture of {self.name} can be decoded. Check that it plays.")
        if end_s < self.duration_s - _DURATION_SLACK_S:
            self.warn(f"The video is cut short: it ends at {end_s:.1f} of {self.duration_s:.1f} s.")

    def _use(self, container: InputContainer) -> None:
        self._container, self._is_at_start = container, True
        try:
            self._stream = self._checked_stream()
        except InputError:
            self._release()
            raise

    def _checked_stream(self) -> VideoStream:
        stream = media_file.picture_stream(self._container)
        if stream is None or stream.codec_context is None:
            raise InputError(f"{self.name} has no picture that can be decoded. Give a video.")
        check_image_size(self.name, stream.codec_context.width, stream.codec_context.height)
        check_duration(self.name, (self._container.duration or 0) / av.time_base)
        return stream

    def _from(self, from_ns: int | None) -> Iterator[tuple[int, Capture]]:
        if from_ns is not None and not self._is_at_start and self._is_seekable:
            wanted_ns = min(from_ns, round(self.duration_s * 1e9) - self._period_ns)
            for lead_s in _SEEK_LEADS_S:
                if (at_ns := wanted_ns - lead_s * 10**9) <= 0 or not self._seek(at_ns):
                    break
                captures = self._stamped(wanted_ns)
                if (first := next(captures, None)) and first[0] <= from_ns:
                    return chain([first], captures)
        if not self._is_at_start:
            self._release()
            self._use(media_file.open_media(self.path))
        decoder = self._stream.codec_context
        # Up to 1080p, one thread outruns the models, and more would only add to the total work.
        is_small = decoder.width * decoder.height <= 1920 * 1080
        decoder.thread_count = 1 if is_small and from_ns is None else 0
        decoder.thread_type = "AUTO"
        self._is_at_start = False
        self._clock = PictureClock(self._container, self._stream, self._period_ns)
        return self._stamped(0)

    @cached_property
    def _is_seekable(self) -> bool:
        return media_file.has_one_clock(self.path)

    def _seek(self, at_ns: int) -> bool:
        ticks = (at_ns + origin_ns(self._container)) / 1e9 / (self._stream.time_base or 1)
        try:
            self._container.seek(round(ticks), stream=self._stream)
        except av.FFmpegError:
            return False
        self._clock.restart()
        return True

    def _stamped(self, wanted_ns: int) -> Iterator[tuple[int, Capture]]:
        self._wanted_ns = wanted_ns
        return ((self._clock.stamp_ns(capture.picture), capture) for capture in self._captures())

    def _frame(self, stamp_ns: int, capture: Capture) -> Frame:
        color = self._color(capture.picture)
        camera = self._camera(color.shape[1], color.shape[0])
        return Frame(stamp_ns, color, camera, capture.depth(), capture.up)

    def _camera(self, width: int, height: int) -> Camera:
        return (self._tag and self._tag.camera) or Camera.from_hfov(width, height, self._hfov_deg)

    def _captures(self) -> Iterator[Capture]:
        demuxed = packets(self._container, [self._stream], self._warn_damaged)
        if self._wanted_ns and not self._clock.is_by_decoding:
            demuxed = self._catching_up(demuxed)
        for packet in demuxed:
            yield from map(Capture, self._decode(packet))

    def _catching_up(self, demuxed: Iterator[Packet]) -> Iterator[Packet]:
        """From the last key frame before the wanted picture. Nothing, if the seek missed it."""
        wanted_ns = self._wanted_ns + origin_ns(self._container)
        group: list[Packet] = []
        for packet in demuxed:
            if packet.is_keyframe and ticks_ns(packet.pts or 0, self._stream) <= wanted_ns:
                group = [packet]
            elif group:
                group.append(packet)
            if ticks_ns(packet.dts or 0, self._stream) > wanted_ns:
                break
        for packet in chain(group, demuxed) if group else ():
            time_ns = wanted_ns if packet.pts is None else ticks_ns(packet.pts, self._stream)
            is_early = time_ns < wanted_ns - _CATCH_UP_NS
            self._stream.codec_context.skip_frame = "NONREF" if is_early else "DEFAULT"
            yield packet

    def _decode(self, packet: Packet) -> list[VideoFrame]:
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

    def _color(self, picture: VideoFrame) -> NDArray[np.uint8]:
        """With square pixels, ordinary levels, and the turn that the file's tag asks for."""
        width = round(picture.width * (self._stream.sample_aspect_ratio or 1))
        width, height = (
            (self._tag.width, self._tag.height) if self._tag else (width, picture.height)
        )
        check_image_size(self.name, width, height)
        converted = self._reformatter.reformat(picture, width, height, format="bgr24", threads=1)
        color = np.asarray(converted.to_ndarray(), np.uint8)
        if picture.color_trc in (hdr.PQ, hdr.HLG):
            color = hdr.tone_mapped(color, picture.color_trc)
        return turned_picture(color, -round(picture.rotation / 90) * 90 % 360)

    def _release(self) -> None:
        self._container.close()
