"""What every source of frames has in common."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from typing import NamedTuple, TypeVar

from vfoa_ros.core.errors import InputError
from vfoa_ros.core.frame import Frame
from vfoa_ros.core.limits import MAX_DURATION_S
from vfoa_ros.core.read_ahead import ReadAhead

AnySource = TypeVar("AnySource", bound="Source")

TRY_SIMULATOR = "To try without a camera, use source:=sim or --source sim."
_RETRY_S = 0.5
_FIRST_FRAME_S = 5.0


class Source(ABC):
    """Yields frames with strictly rising stamps, once.

    A thread decodes a few frames ahead. A live source keeps only its newest frame, so that a slow
    reader gets fewer frames and never older ones.
    """

    live = False

    def __init__(self, name: str) -> None:
        self.name = name
        self.frame_count: int | None = None
        """What the file says of itself; a damaged file yields fewer."""
        self.warnings: list[str] = []
        """Grows while frames are read."""
        self._ahead: ReadAhead[Frame] = ReadAhead(self._frames(), newest_only=self.live)

    @abstractmethod
    def _frames(self) -> Generator[Frame, None, None]:
        """Runs in the thread."""

    @abstractmethod
    def _release(self) -> None:
        """Give up the file or device. May be called twice."""

    def __iter__(self) -> Iterator[Frame]:
        first_ns = None
        gave_up = threading.Event()

        def give_up() -> None:
            gave_up.set()
            self._ahead.stop()

        deadline = threading.Timer(_FIRST_FRAME_S, give_up)
        try:
            if self.live:
                deadline.start()
            for frame in self._ahead:
                deadline.cancel()
                first_ns = frame.stamp_ns if first_ns is None else first_ns
                if not self.live:
                    check_duration(self.name, (frame.stamp_ns - first_ns) / 1e9)
                yield frame
        finally:
            deadline.cancel()
            self.close()
        if gave_up.is_set():
            raise InputError(
                f"{self.name} sent no picture in {_FIRST_FRAME_S:g} s. Check its cable and power, "
                f"and that no other program uses it. {TRY_SIMULATOR}"
            )

    def read_ahead_at_most(self, frames: int) -> None:
        """Saves memory for a reader that keeps a steady pace."""
        self._ahead.depth = frames

    def close(self) -> None:
        """Ends the iteration, from any thread."""
        self._ahead.stop()
        self._release()

    def warn(self, message: str) -> None:
        if message not in self.warnings:
            self.warnings.append(message)

    @property
    def _closing(self) -> bool:
        return self._ahead.stopped.is_set()

    def _wait_to_reconnect(self, connect: Callable[[], bool]) -> bool:
        """Tries until the device is back, which is true, or the source is closed."""
        if not self._closing:
            self.warnings.append(f"{self.name} stopped sending. It is used again once it is back.")
        while not self._ahead.stopped.wait(_RETRY_S):
            if connect():
                return True
        return False

    def __enter__(self: AnySource) -> AnySource:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class PendingFrame(NamedTuple):
    """A frame whose pixels are converted only if it is wanted."""

    stamp_ns: int
    load: Callable[[], Frame | None]
    """None if it proves damaged."""


class FileSource(Source):
    """A recording, which can also be read from any time on."""

    @property
    @abstractmethod
    def duration_s(self) -> float:
        """What the file says of itself."""

    @abstractmethod
    def pending(self, from_ns: int | None = None) -> Generator[PendingFrame, None, None]:
        """Every frame from a stamp at or before `from_ns`. Close one reading before the next."""

    def _frames(self) -> Generator[Frame, None, None]:
        with closing(self.pending()) as frames:
            yield from filter(None, (pending.load() for pending in frames))


def check_duration(name: str, seconds: float) -> None:
    if seconds > MAX_DURATION_S:
        raise InputError(
            f"{name} lasts longer than the limit of {MAX_DURATION_S / 3600:g} hours. Split it."
        )
