"""Whose face is looked at in which frame."""

import math
from collections.abc import Mapping

from vfoa_ros.core.tracks import Tracks

# Every second frame at 30 Hz.
_PERIOD_NS = 55_000_000


def is_fresh(then_ns: int, stamp_ns: int) -> bool:
    """Whether what was found at `then_ns` is simply repeated in this frame."""
    return 0 < stamp_ns - then_ns < _PERIOD_NS


class Turns:
    """Faces take turns, so that no frame waits for the networks of all of them."""

    def __init__(self) -> None:
        self._stamp_ns = 0

    def resting(self, tracks: Tracks, seen_ns: Mapping[str, int]) -> set[str]:
        """Those of the known faces that keep their last reading, given when that was."""
        now_ns = tracks.stamp_ns
        elapsed_ns, self._stamp_ns = now_ns - self._stamp_ns, now_ns
        if elapsed_ns <= 0:
            return set()
        names = [t.person.name for t in tracks.tracks if t.face and t.person.name in seen_ns]
        due = sorted(
            (n for n in names if not is_fresh(seen_ns[n], now_ns)), key=seen_ns.__getitem__
        )
        frames_in_period = math.ceil(_PERIOD_NS / elapsed_ns)
        return set(names) - set(due[: math.ceil(len(names) / frames_in_period)])
