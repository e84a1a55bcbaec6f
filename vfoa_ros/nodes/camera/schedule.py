"""When a file's frames are due. It never slips, so stamps keep the file's own time base."""

import time
from typing import NamedTuple

# After a hold-up, frames follow at this multiple of their pace until they are on time.
_CATCH_UP = 2
_TOO_LATE_NS = 500_000_000
_LEAST_SPACING_NS = 150_000_000


class Schedule(NamedTuple):
    steady_ns: int
    """When the file's first frame was due, on the monotonic clock."""
    wall_ns: int
    """Its stamp."""

    @classmethod
    def from_now(cls) -> "Schedule":
        return cls(time.monotonic_ns(), time.time_ns())

    def position_ns(self) -> int:
        """The place in the file that is due now."""
        return time.monotonic_ns() - self.steady_ns

    def skips(self, position_ns: int, last_position_ns: int) -> bool:
        """Far behind, most images are dropped, so that a slow computer can catch up at all."""
        is_late = self.position_ns() - position_ns > _TOO_LATE_NS
        return is_late and 0 < position_ns - last_position_ns < _LEAST_SPACING_NS

    def wait_s(self, position_ns: int, last_position_ns: int, last_sent_ns: int) -> float:
        """Until a frame may go, given the last one's position and the position due when it went."""
        earliest_ns = last_sent_ns + (position_ns - last_position_ns) // _CATCH_UP
        return (max(position_ns, earliest_ns) - self.position_ns()) / 1e9
