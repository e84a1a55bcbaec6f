"""Sound as blocks of samples, and a video's sound track as such blocks."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import av
import numpy as np
from av.audio.frame import AudioFrame, format_dtypes
from av.audio.plane import AudioPlane
from numpy.typing import NDArray

from vfoa_ros.core.errors import InputError
from vfoa_ros.sources.chapters import Chapter, timed_chapters
from vfoa_ros.sources.media_file import open_media, origin_ns, packets, ticks_ns


class AudioBlock(NamedTuple):
    """In the order of `SpeechStage.add_audio`'s arguments."""

    samples: NDArray[Any]
    """(n, channels): integers over their type's range, or floats within ±1."""
    sample_rate: int
    stamp_ns: int
    """Of the first sample."""

    @classmethod
    def ending_at(cls, samples: NDArray[Any], sample_rate: int, end_ns: int) -> "AudioBlock":
        return cls(samples, sample_rate, end_ns - len(samples) * 1_000_000_000 // sample_rate)


def samples_of(frame: AudioFrame) -> NDArray[Any]:
    """(n, channels)."""
    channels = frame.layout.nb_channels
    if not frame.format.is_planar:
        return frame.to_ndarray().reshape(-1, channels)
    # PyAV 17 crashes when it lists eight or more planes itself.
    planes: list[Any] = [AudioPlane(frame, index) for index in range(channels)]
    dtype = np.dtype(format_dtypes[frame.format.name])
    return np.column_stack([np.frombuffer(plane, dtype, frame.samples) for plane in planes])


def sound_track(path: Path) -> Iterator[AudioBlock]:
    """A video's first sound track, if any, on the clock of its frames, without damaged parts."""
    for chapter in timed_chapters(path):
        # The pictures' source says what is wrong with a later chapter.
        with suppress(*([] if chapter.path == path else [InputError])):
            yield from _sound_of(chapter)


def _sound_of(chapter: Chapter) -> Iterator[AudioBlock]:
    with open_media(chapter.path) as container:
        stream = next((s for s in container.streams.audio if s.codec_context is not None), None)
        if stream is None:
            return
        origin, next_ns = origin_ns(container) - chapter.offset_ns, chapter.offset_ns
        for packet in packets(container, [stream], lambda: None):
            try:
                frames = stream.decode(packet)
            except av.FFmpegError:
                continue
            for frame in frames:
                stamp_ns = next_ns if frame.pts is None else ticks_ns(frame.pts, stream) - origin
                next_ns = stamp_ns + frame.samples * 1_000_000_000 // frame.sample_rate
                yield AudioBlock(samples_of(frame), frame.sample_rate, stamp_ns)
