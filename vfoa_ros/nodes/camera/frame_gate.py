"""The one place where frames are dropped: before the first model, keeping the newest."""

import threading
import time
from collections import deque
from typing import Generic, TypeVar

Item = TypeVar("Item")

# A hiccup shorter than this loses no frame.
MAX_WAIT_S = 0.12
_MAX_IN_FLIGHT = 2
_ANSWER_TIMEOUT_S = 0.5


class FrameGate(Generic[Item]):
    """Lets a frame in once the later stages have room, so that no queue builds up behind it."""

    def __init__(self) -> None:
        self.dropped = 0
        self._changed = threading.Condition()
        self._waiting: deque[tuple[float, Item]] = deque()
        self._in_flight: deque[int] = deque(maxlen=_MAX_IN_FLIGHT)
        self._is_answered = False

    def put(self, item: Item) -> None:
        with self._changed:
            self._waiting.append((time.monotonic(), item))
            self._skip_to_newest()
            self._changed.notify()

    def take(self, timeout_s: float) -> Item | None:
        with self._changed:
            if not self._changed.wait_for(self._has_room, _ANSWER_TIMEOUT_S):
                self._is_answered = False  # A later stage is down; tracking must go on meanwhile.
            if not self._changed.wait_for(lambda: self._waiting, timeout_s):
                return None
            self._skip_to_newest()
            return self._waiting.popleft()[1]

    def sent(self, stamp_ns: int) -> None:
        with self._changed:
            self._in_flight.append(stamp_ns)

    def answered(self, stamp_ns: int) -> None:
        """The last model has finished this frame, and so all before it."""
        with self._changed:
            self._is_answered = True
            while stamp_ns in self._in_flight:
                self._in_flight.popleft()
            self._changed.notify()

    def _has_room(self) -> bool:
        return not self._is_answered or len(self._in_flight) < _MAX_IN_FLIGHT

    def _skip_to_newest(self) -> None:
        if time.monotonic() - self._waiting[0][0] > MAX_WAIT_S:
            while len(self._waiting) > 1:
                self._waiting.popleft()
                self.dropped += 1
