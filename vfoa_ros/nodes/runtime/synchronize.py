"""Pairing by stamp: ROS's message_filters where it is installed, and our own pairing elsewhere."""

from collections.abc import Callable
from importlib.util import find_spec
from types import SimpleNamespace
from typing import Any

from vfoa_ros.core.pairing import PairerFactory, StampPairer
from vfoa_ros.nodes.runtime.convert import time_message

_QUEUE_SIZE = 10


class FilterPairer:
    """message_filters' synchronisers, behind the same two calls as `StampPairer`."""

    def __init__(self, on_pair: Callable[[Any, Any], None], tolerance_ns: int = 0) -> None:
        self._on_pair = on_pair
        self._tolerance_ns = tolerance_ns
        self._connect()

    def add_first(self, stamp_ns: int, message: Any) -> None:
        self._add(0, stamp_ns, message)

    def add_second(self, stamp_ns: int, message: Any) -> None:
        self._add(1, stamp_ns, message)

    def _connect(self) -> None:
        import message_filters

        self._last_ns = [0, 0]
        self._inputs = [message_filters.SimpleFilter(), message_filters.SimpleFilter()]
        if self._tolerance_ns:
            # Its slop is exclusive, and in seconds.
            slop = (self._tolerance_ns + 1.5) / 1e9
            joint = message_filters.ApproximateTimeSynchronizer(self._inputs, _QUEUE_SIZE, slop)
        else:
            joint = message_filters.TimeSynchronizer(self._inputs, _QUEUE_SIZE)
        joint.registerCallback(lambda first, second: self._pairs.append((first, second)))
        self._pairs: list[tuple[Any, Any]] = []

    def _add(self, index: int, stamp_ns: int, message: Any) -> None:
        stamp_ns = max(0, stamp_ns)
        if stamp_ns < self._last_ns[index]:
            # Its queues evict the lowest stamp, so after a looped bag they would keep no new one.
            self._connect()
        self._last_ns[index] = stamp_ns
        header = SimpleNamespace(stamp=time_message(stamp_ns))
        self._inputs[index].signalMessage(SimpleNamespace(header=header, message=message))
        # Called back from here, since an error inside the synchroniser would leave it locked.
        while self._pairs:
            first, second = self._pairs.pop(0)
            self._on_pair(first.message, second.message)


make_pairer: PairerFactory = FilterPairer if find_spec("message_filters") else StampPairer
