"""Opening a video file with FFmpeg, and the time base that its picture and sound share."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

import av
from av.container import InputContainer
from av.stream import Disposition, Stream
from av.video.frame import VideoFrame
from av.video.stream import VideoStream

from vfoa_ros.core.clock import parse_clock
from vfoa_ros.core.errors import InputError
from vfoa_ros.core.files import require_file
from vfoa_ros.core.limits import MAX_IMAGE_PIXELS
from vfoa_ros.sources.stamps import RisingStamps

_CLOCK_SAMPLES = 16
# FFmpeg goes by content, and would follow a playlist named .mp4 to other files or to the network.
_OPTIONS = {
    "protocol_whitelist": "file",
    "format_whitelist": "mov,matroska,avi,mpegts,mpeg,asf,flv,ogg,mxf,dv,nut,gif,yuv4mpegpipe,"
    "h264,hevc,m4v,mpegvideo,mjpeg,ivf,wav,mp3,flac",
    "max_pixels": str(MAX_IMAGE_PIXELS),
}
# Before version 19, which has no such setting, PyAV refuses a file whose tags are not UTF-8.
_ODD_TAGS: dict[str, Any] = (
    {"metadata_errors": "replace"} if int(av.__version__.split(".")[0]) < 19 else {}
)


def open_media(path: Path) -> InputContainer:
    require_file(path)
    try:
        container: InputContainer = av.open(f"file:{path}", options=_OPTIONS, **_ODD_TAGS)
    except PermissionError:
        raise
    except av.FFmpegError:
        raise InputError(
            f"{path} is not a video that can be read. Check that it plays, and that it was "
            "copied whole: an MP4 or MOV whose end is missing has lost its index."
        ) from None
    return container


def picture_stream(container: InputContainer) -> VideoStream | None:
    """The first moving picture, as opposed to a sound file's cover."""
    moving = (s for s in container.streams.video if not s.disposition & Disposition.attached_pic)
    return next(moving, None)


def origin_ns(container: InputContainer) -> int:
    """The file time of the first picture, which stamps count from."""
    stream = picture_stream(container)
    return 0 if stream is None else ticks_ns(stream.start_time or 0, stream)


def stated_duration_s(container: InputContainer, stream: Stream) -> float:
    if stream.duration:
        return ticks_ns(stream.duration, stream) / 1e9
    # Matroska states when a track ends in a tag. The file's own end may be that of its sound.
    end_s = 0.0 if container.streams.audio else (container.duration or 0) / av.time_base
    with suppress(KeyError, ValueError):
        end_s = parse_clock(stream.metadata["DURATION"])
    return max(0.0, end_s - origin_ns(container) / 1e9)


def has_one_clock(path: Path) -> bool:
    """Whether the file's times say where a picture is. Joined MPEG streams start theirs again."""
    with open_media(path) as container:
        stream = picture_stream(container)
        if stream is None or stream.start_time is None:
            return False
        if container.format.name not in ("mpegts", "mpeg"):
            return True
        times: list[int] = []
        for sample in range(_CLOCK_SAMPLES):
            container.seek(
                path.stat().st_size * sample // _CLOCK_SAMPLES, unsupported_byte_offset=True
            )
            known = (p.dts for p in packets(container, [stream], lambda: None) if p.dts is not None)
            times += islice(known, 1)
        return times == sorted(times)


def ticks_ns(ticks: int, stream: Stream) -> int:
    base = stream.time_base
    return ticks * base.numerator * 1_000_000_000 // base.denominator if base else 0


def packets(
    container: InputContainer, streams: list[Stream], on_damage: Callable[[], None]
) -> Iterator["av.Packet[Stream]"]:
    """Packets up to the end or the first unreadable place, then those that flush the decoders."""
    try:
        yield from container.demux(streams)
    except (av.FFmpegError, IndexError):  # PyAV raises the latter when damage invents a stream.
        on_damage()


class PictureClock:
    """Rising stamps for decoded pictures, also where the file gives no times or bad ones."""

    def __init__(self, container: InputContainer, stream: Stream, period_ns: int) -> None:
        self._stream = stream
        self.is_by_decoding = container.format.name in ("avi", "asf")
        """These store times only in the order of decoding, which runs a few pictures late."""
        self._origin_ns = None if self.is_by_decoding else origin_ns(container)
        self._step_ns = period_ns
        self.restart()

    def restart(self) -> None:
        """After a seek."""
        self._last_ns: int | None = None
        self._stamps = RisingStamps()

    def stamp_ns(self, picture: VideoFrame) -> int:
        ticks = picture.dts if self.is_by_decoding else picture.pts
        if ticks is None:
            stated_ns = 0 if self._last_ns is None else self._last_ns + self._step_ns
        else:
            if self._origin_ns is None:
                self._origin_ns = ticks_ns(ticks, self._stream)
            stated_ns = ticks_ns(ticks, self._stream) - self._origin_ns
        if self._last_ns is not None and stated_ns > self._last_ns:
            self._step_ns = stated_ns - self._last_ns
        self._last_ns = stated_ns
        return self._stamps.next(stated_ns, stated_ns)
