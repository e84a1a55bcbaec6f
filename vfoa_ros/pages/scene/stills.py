"""Pictures to click on, from a photo, a recording or a live camera."""

import threading
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice

from vfoa_ros.core.errors import InputError
from vfoa_ros.core.frame import Frame
from vfoa_ros.sources.source import Source

# A gaze is steadier as the median of a few frames.
_BURST = 12
_PATIENCE_S = 15.0


@dataclass(frozen=True, eq=False)
class Still:
    frames: tuple[Frame, ...]
    """The frame that is shown, and those just after it."""
    time_s: float = 0.0


class PhotoStills:
    kind = "photo"

    def __init__(self, frame: Frame) -> None:
        self._still = Still((frame,))

    def take(self, time_s: float) -> Still:
        return self._still

    def close(self) -> None:
        """A photo holds nothing open."""


class SourceStills:
    """A source can only be read forward, so going back in a recording opens it again."""

    def __init__(self, open_source: Callable[[], Source]) -> None:
        self._open_source = open_source
        self._ended: bool
        self._open()
        self.kind = "live" if self._source.live else "recording"

    def take(self, time_s: float) -> Still:
        """The picture at that time of a recording, or its last; the newest of a live camera."""
        if self._ended or (self.kind == "recording" and time_s <= self._read_s):
            self.close()
            self._open()
        self._ended = True  # An error ends the source too.
        frames = self._newest() if self.kind == "live" else self._from(time_s)
        self._ended = len(frames) < _BURST
        if not frames:
            cause = " ".join(self._source.warnings) or "Check that it is running and holds images."
            raise InputError(f"{self._source.name} gave no picture. {cause}")
        return Still(frames, self._time_s(frames[0]))

    def close(self) -> None:
        self._source.close()

    def _open(self) -> None:
        self._source = self._open_source()
        self._frames: Iterator[Frame] = iter(self._source)
        self._start_ns: int | None = None
        self._read_s, self._ended = -1.0, False

    def _newest(self) -> tuple[Frame, ...]:
        give_up = threading.Timer(_PATIENCE_S, self._source.close)
        give_up.start()
        try:
            return tuple(islice(self._frames, _BURST))
        finally:
            give_up.cancel()

    def _from(self, time_s: float) -> tuple[Frame, ...]:
        frames: tuple[Frame, ...] = ()
        for frame in self._frames:
            frames = (frame,)
            if self._time_s(frame) >= time_s:
                frames += tuple(islice(self._frames, _BURST - 1))
                self._read_s = self._time_s(frames[-1])
                break
        # The last picture may have been read already, as part of the burst before.
        if not frames and self._start_ns is not None:
            self.close()
            self._open()
            return self._from(time_s)
        return frames

    def _time_s(self, frame: Frame) -> float:
        if self._start_ns is None:
            self._start_ns = frame.stamp_ns
        return (frame.stamp_ns - self._start_ns) / 1e9
