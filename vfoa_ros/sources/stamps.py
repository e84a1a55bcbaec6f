"""Rising stamps from clocks that repeat, jump and run backwards."""

from typing import Any

from vfoa_ros.core.limits import MAX_DURATION_S

_JUMP_NS = 1_000_000_000
_MAX_GAP_NS = MAX_DURATION_S * 1_000_000_000
_USUAL_PERIOD_NS = 33_333_333


def stamp_ns(message: Any) -> int:
    """The header stamp of a message, from rclpy or rosbags."""
    return int(message.header.stamp.sec) * 1_000_000_000 + int(message.header.stamp.nanosec)


class RisingStamps:
    """Keeps good stamps as they are, and bridges bad ones with the time between arrivals."""

    def __init__(self) -> None:
        self.repairs = 0
        self._last_ns: int | None = None
        self._last_arrival_ns = 0
        self._offset_ns = 0
        self._period_ns = _USUAL_PERIOD_NS
        # The most that a stamp has been ahead of its arrival, which is minus the shortest delay.
        self._lead_ns = 0

    def next(self, stamp_ns: int, arrival_ns: int) -> int:
        """A file that has no arrival times passes the stamp twice."""
        result = stamp_ns + self._offset_ns
        if self._last_ns is None:
            self._lead_ns = result - arrival_ns
        else:
            step = result - self._last_ns
            # A real gap shows on both clocks, and a backlog only delays arrivals.
            jumped = step > _JUMP_NS and result - arrival_ns > self._lead_ns + _JUMP_NS
            if step <= 0 or step > _MAX_GAP_NS or jumped:
                result = self._last_ns + self._bridge_ns(stamp_ns, arrival_ns)
                # After a slip the stamps catch up by themselves; after a jump they never do.
                if abs(step) > 3 * self._period_ns:
                    self._offset_ns = result - stamp_ns
                    self._lead_ns = result - arrival_ns
                self.repairs += 1
            else:
                self._period_ns += (min(step, 2 * self._period_ns) - self._period_ns) // 4
                self._lead_ns = max(self._lead_ns, result - arrival_ns)
        self._last_ns, self._last_arrival_ns = result, arrival_ns
        return result

    def _bridge_ns(self, stamp_ns: int, arrival_ns: int) -> int:
        between_arrivals = arrival_ns - self._last_arrival_ns
        if arrival_ns != stamp_ns and 0 < between_arrivals <= _MAX_GAP_NS:
            return between_arrivals
        assert self._last_ns is not None
        slipped = abs(stamp_ns + self._offset_ns - self._last_ns) <= 3 * self._period_ns
        return max(1, self._period_ns // 2 if slipped else self._period_ns)


class DeviceClock:
    """Puts a device's even stamps on the host's clock, whose arrival times are uneven.

    Transport only ever delays, so the smallest difference between the clocks is the truest.
    """

    # Faster than two quartz clocks drift apart.
    _DRIFT = 2e-4

    def __init__(self) -> None:
        self._offset_ns = 0
        self._last_ns: int | None = None

    def to_host(self, device_ns: int, arrival_ns: int) -> int:
        offset_ns = arrival_ns - device_ns
        if self._last_ns is not None and device_ns > self._last_ns:
            drift_ns = round(self._DRIFT * (device_ns - self._last_ns))
            offset_ns = min(offset_ns, self._offset_ns + drift_ns)
        self._offset_ns, self._last_ns = offset_ns, device_ns
        return device_ns + offset_ns
