"""Pictures to draw on, from a photo, a recording or a live camera. All are upright."""

import threading
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from itertools import islice
from typing import Protocol

from vfoa_ros.core.errors import InputError
from vfoa_ros.core.frame import Frame
from vfoa_ros.core.mounting import Mounting
from vfoa_ros.sources.playback import Playback
from vfoa_ros.sources.source import Source

# A gaze is steadier as the median of a few frames.
_BURST = 12
_PATIENCE_S = 15.0


class Stills(Protocol):
    kind: str
    duration_s: float

    def take(self, time_s: float) -> tuple[Frame, float]:
        """A picture to show, and its time. A live camera takes a new one."""

    def shown(self, time_s: float) -> Frame:
        """The picture that `take` gave."""

    def burst(self, time_s: float) -> Sequence[Frame]:
        """That picture, and those just after it."""

    def close(self) -> None: ...


class PhotoStills:
    kind, duration_s = "photo", 0.0

    def __init__(self, frame: Frame, mounting: Mounting) -> None:
        self._frames: Sequence[Frame] = [mounting.upright(frame)]

    def take(self, time_s: float) -> tuple[Frame, float]:
        return self._frames[0], 0.0

    def shown(self, time_s: float) -> Frame:
        return self._frames[0]

    def burst(self, time_s: float) -> Sequence[Frame]:
        return self._frames

    def close(self) -> None:
        """A photo holds nothing open."""


class LiveStills(PhotoStills):
    kind = "live"

    def __init__(self, open_source: Callable[[], Source], mounting: Mounting) -> None:
        self._open_source, self._mounting = open_source, mounting
        self._taking = threading.Lock()
        self._source = open_source()
        self._stream: Iterator[Frame] | None = iter(self._source)

    def take(self, time_s: float) -> tuple[Frame, float]:
        with self._taking:
            # An error or a silence ends the source, so it is opened again for the next picture.
            stream, self._stream = self._stream, None
            if stream is None:
                self.close()
                self._source = self._open_source()
                stream = iter(self._source)
            give_up = threading.Timer(_PATIENCE_S, self._source.close)
            give_up.start()
            try:
                frames = list(islice(stream, _BURST))
            finally:
                give_up.cancel()
            if not frames:
                cause = " ".join(self._source.warnings) or "Check that it is running."
                raise InputError(f"{self._source.name} gave no picture. {cause}")
            self._stream = stream if len(frames) == _BURST else None
            self._frames = [self._mounting.upright(frame) for frame in frames]
        return super().take(time_s)

    def close(self) -> None:
        self._source.close()


class RecordingStills:
    kind = "recording"

    def __init__(self, playback: Playback) -> None:
        self._playback, self.duration_s = playback, playback.duration_s
        self._recent: Callable[[float], Frame] = lru_cache(maxsize=2)(playback.frame_at)
        self._reading = threading.Lock()

    def take(self, time_s: float) -> tuple[Frame, float]:
        time_s = min(time_s, self.duration_s)
        return self.shown(time_s), time_s

    def shown(self, time_s: float) -> Frame:
        with self._reading:
            return self._recent(time_s)

    def burst(self, time_s: float) -> Sequence[Frame]:
        with self._reading:
            return list(islice(self._playback.frames(time_s), _BURST))

    def close(self) -> None:
        self._playback.close()
