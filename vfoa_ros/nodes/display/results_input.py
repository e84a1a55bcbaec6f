"""The room and the attention of the same frame, for nodes that show them."""

from collections.abc import Callable
from typing import Any

from vfoa_ros import msg
from vfoa_ros.core.records import Snapshot
from vfoa_ros.graph import topics
from vfoa_ros.nodes.runtime.base import StageNode
from vfoa_ros.nodes.runtime.synchronize import make_pairer
from vfoa_ros.sources.our_messages import read_snapshot
from vfoa_ros.sources.stamps import stamp_ns


class ResultsInput:
    """Calls back with a frame's header, its room, and each person's fixation."""

    def __init__(
        self, node: StageNode, on_frame: Callable[[Any, Snapshot, dict[str, str]], None]
    ) -> None:
        def on_pair(room: Any, attention: Any) -> None:
            fixations = {person.person: person.fixation for person in attention.people}
            on_frame(room.header, read_snapshot(room, stamp_ns(room)), fixations)

        pairer = make_pairer(on_pair, 0)
        self._node = node
        self._subscriptions = [
            node.subscribe(msg.Snapshot, topics.ROOM, lambda m: pairer.add_first(stamp_ns(m), m)),
            node.subscribe(
                msg.AttentionArray, topics.ATTENTION, lambda m: pairer.add_second(stamp_ns(m), m)
            ),
        ]

    def close(self) -> None:
        for subscription in self._subscriptions:
            self._node.destroy_subscription(subscription)
