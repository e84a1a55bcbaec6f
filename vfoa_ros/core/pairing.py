"""Pairing messages of two streams by their stamps."""

from collections import deque
from collections.abc import Callable
from typing import Any, Generic, Protocol, TypeVar

First = TypeVar("First")
Second = TypeVar("Second")
Either = TypeVar("Either")

COLOR_DEPTH_TOLERANCE_NS = 16_000_000
"""Under half a frame at 30 Hz, so that a colour image never takes its neighbour's depth."""
DEPTH_REACH_NS = 70_000_000
"""For a camera whose two streams are not in step: a head moves little in a frame at 15 Hz."""
_SAME_CLOCK_NS = 1_000_000_000


def clock_shift_ns(stamp_ns: int, arrival_ns: int) -> int:
    """What puts times of arrival on the camera's clock, given one frame's stamp and arrival."""
    shift_ns = stamp_ns - arrival_ns
    # A smaller difference is the frame's delay, on one clock.
    return shift_ns if abs(shift_ns) > _SAME_CLOCK_NS else 0


class Pairer(Protocol):
    """The seam that both `StampPairer` and ROS's message_filters stand behind."""

    def add_first(self, stamp_ns: int, message: Any) -> None: ...

    def add_second(self, stamp_ns: int, message: Any) -> None: ...


PairerFactory = Callable[[Callable[[Any, Any], None], int], Pairer]
"""Takes the callback and the tolerance in nanoseconds, which is zero for exact pairing."""


class StampPairer(Generic[First, Second]):
    """Calls back as soon as two stamps lie within the tolerance. Each message is used once."""

    def __init__(
        self, on_pair: Callable[[First, Second], None], tolerance_ns: int = 0, backlog: int = 10
    ) -> None:
        self._on_pair = on_pair
        self._tolerance_ns = tolerance_ns
        self._firsts: deque[tuple[int, First]] = deque(maxlen=backlog)
        self._seconds: deque[tuple[int, Second]] = deque(maxlen=backlog)

    def add_first(self, stamp_ns: int, message: First) -> None:
        partner = self._take_nearest(self._seconds, stamp_ns)
        if partner is None:
            self._firsts.append((stamp_ns, message))
        else:
            self._on_pair(message, partner)

    def add_second(self, stamp_ns: int, message: Second) -> None:
        partner = self._take_nearest(self._firsts, stamp_ns)
        if partner is None:
            self._seconds.append((stamp_ns, message))
        else:
            self._on_pair(partner, message)

    def _take_nearest(self, waiting: deque[tuple[int, Either]], stamp_ns: int) -> Either | None:
        gaps = [abs(other - stamp_ns) for other, _ in waiting]
        if not gaps or min(gaps) > self._tolerance_ns:
            return None
        index = gaps.index(min(gaps))
        _, message = waiting[index]
        del waiting[index]
        return message


class OptionalPairer(Generic[First, Second]):
    """Passes on every first message, in order, with its partner if that comes in time.

    While the second stream keeps up, a first message waits for it, but only until `patience`
    newer ones have come. Once pairs have stopped coming, nothing waits. A first message without
    a partner borrows the nearest recent second one within `reach_ns`.
    """

    def __init__(
        self,
        on_ready: Callable[[First, Second | None], None],
        tolerance_ns: int,
        make_pairer: PairerFactory = StampPairer,
        patience: int = 3,
        reach_ns: int = 0,
    ) -> None:
        self._on_ready = on_ready
        self._pairer = make_pairer(self._on_pair, tolerance_ns)
        self._patience = patience
        self._reach_ns = reach_ns
        self._waiting: deque[tuple[int, First]] = deque()
        self._recent: deque[tuple[int, Second]] = deque(maxlen=4 if reach_ns else 0)
        self._unpaired_run = 0

    def add_first(self, stamp_ns: int, message: First) -> None:
        self._waiting.append((stamp_ns, message))
        self._unpaired_run += 1
        self._pairer.add_first(stamp_ns, message)
        self._release(keep=0 if self._unpaired_run > 2 * self._patience else self._patience)

    def add_second(self, stamp_ns: int, message: Second) -> None:
        self._recent.append((stamp_ns, message))
        self._pairer.add_second(stamp_ns, message)

    def flush(self) -> None:
        """Pass on what still waits, at the end of the streams."""
        self._release(keep=0)

    def _release(self, keep: int) -> None:
        while len(self._waiting) > keep:
            stamp_ns, first = self._waiting.popleft()
            near = [item for item in self._recent if abs(item[0] - stamp_ns) <= self._reach_ns]
            nearest = min(near, key=lambda item: abs(item[0] - stamp_ns), default=(0, None))
            self._on_ready(first, nearest[1])

    def _on_pair(self, first: First, second: Second) -> None:
        self._unpaired_run = 0
        for index, (_, message) in enumerate(self._waiting):
            if message is first:
                self._release(keep=len(self._waiting) - index)
                self._on_ready(self._waiting.popleft()[1], second)
                return
