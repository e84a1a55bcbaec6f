"""Publishers that come and go with the people whom they are about."""

import time
from typing import Any

from vfoa_ros.nodes.runtime import qos
from vfoa_ros.nodes.runtime.base import StageNode

# Passers-by would otherwise pile up publishers for as long as the node runs.
_KEEP_S = 60.0


class PersonTopics:
    def __init__(self, node: StageNode) -> None:
        self._node = node
        self._publishers: dict[str, Any] = {}
        self._used_s: dict[str, float] = {}
        self._latched: dict[str, Any] = {}

    def publisher(self, topic: str, message_type: Any, profile: Any = qos.FRAMES) -> Any:
        if topic not in self._publishers:
            self._publishers[topic] = self._node.create_publisher(message_type, topic, profile)
        self._used_s[topic] = time.monotonic()
        return self._publishers[topic]

    def latch(self, topic: str, message_type: Any, value: Any) -> None:
        """Publish a std_msgs value if it has changed, for late subscribers too."""
        publisher = self.publisher(topic, message_type, qos.LATCHED)
        if self._latched.get(topic) != value:
            self._latched[topic] = value
            publisher.publish(message_type(data=value))

    def drop_unused(self) -> None:
        """Those that have not been used for a long time while others have."""
        newest_s = max(self._used_s.values(), default=0.0)
        for topic, used_s in list(self._used_s.items()):
            if newest_s - used_s > _KEEP_S:
                self._node.destroy_publisher(self._publishers.pop(topic))
                del self._used_s[topic]
                self._latched.pop(topic, None)
