"""What a Bool topic says about one speaker, and for how long to believe it."""

from collections import deque
from typing import NamedTuple

_S = 1_000_000_000
# From a publisher that sends only on change: few turns last longer than the first, while a long
# silence is ordinary.
CHANGE_LIFE_NS = {True: 15 * _S, False: 120 * _S}
_MIN_REPEAT_LIFE_NS = _S
_MAX_REPEAT_PERIOD_NS = 5 * _S // 2
_MISSED_REPEATS = 3


class Status(NamedTuple):
    stamp_ns: int
    speaking: bool
    until_ns: int
    repeated: bool


class SpeakingStatus:
    """A publisher that repeats itself is dead once it stops. One that never did may be idle."""

    def __init__(self) -> None:
        self._history: deque[Status] = deque(maxlen=256)
        self._periods_ns: deque[int] = deque(maxlen=3)

    def set(self, speaking: bool, stamp_ns: int) -> None:
        if self._history:
            last = self._history[-1]
            gap_ns = stamp_ns - last.stamp_ns
            if gap_ns < 0:
                self._history.clear()
            if not 0 <= gap_ns <= _MAX_REPEAT_PERIOD_NS or stamp_ns > last.until_ns:
                self._periods_ns.clear()
            elif speaking == last.speaking:
                self._periods_ns.append(gap_ns)
        # A few equal messages are a controller that says "true" again for each sentence.
        repeated = len(self._periods_ns) == self._periods_ns.maxlen
        if repeated:
            life_ns = max(_MIN_REPEAT_LIFE_NS, _MISSED_REPEATS * max(self._periods_ns))
        else:
            life_ns = CHANGE_LIFE_NS[speaking]
        self._history.append(Status(stamp_ns, speaking, stamp_ns + life_ns, repeated))

    def at(self, stamp_ns: int) -> Status | None:
        """The status in force. Frames come later than Bools, so this may not be the newest."""
        status = next((s for s in reversed(self._history) if s.stamp_ns <= stamp_ns), None)
        return status if status is not None and stamp_ns <= status.until_ns else None
