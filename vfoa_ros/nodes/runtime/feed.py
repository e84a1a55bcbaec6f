"""A subscription to a topic that someone else's node publishes."""

import time
from collections.abc import Callable
from typing import Any, NamedTuple

from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy

from vfoa_ros.nodes.runtime import qos
from vfoa_ros.nodes.runtime.base import StageNode

SILENT_S = 2.0


class _Offer(NamedTuple):
    topic: str
    message_type: Any
    is_reliable: bool = True
    is_latched: bool = False


class Feed:
    """Follows its publisher: raw or compressed, and with the same QoS.

    Only a reliable subscription gets a first message, or lost parts of an image, sent again. But
    it hears nothing from a best-effort publisher.
    """

    def __init__(
        self,
        node: StageNode,
        topic: str,
        types: tuple[Any, ...],
        callback: Callable[[Any], None],
        transport: str = "",
    ) -> None:
        """`transport` is the image_transport subtopic to take where there is no raw topic."""
        self.topic = node.resolve_topic_name(topic)
        self.heard_s: float | None = None
        self._names = [self.topic, f"{self.topic}/{transport}"] if transport else [self.topic]
        self._types = {type_name(kind): kind for kind in types}
        self._node = node
        self._callback = callback
        self._subscription: Any = None
        self._offer: _Offer | None = None
        self._since_s = time.monotonic()

    @property
    def is_subscribed(self) -> bool:
        return self._subscription is not None

    @property
    def is_silent(self) -> bool:
        return time.monotonic() - (self.heard_s or self._since_s) > SILENT_S

    def expect(self) -> "Feed":
        """Subscribe ahead of any publisher, with ROS's default QoS, to miss no rare message."""
        self._subscribe(self._best_offer() or _Offer(self.topic, next(iter(self._types.values()))))
        return self

    def follow(self) -> None:
        if self.heard_s is not None and time.monotonic() - self.heard_s < SILENT_S / 2:
            return
        if (offer := self._best_offer()) is not None and offer != self._offer:
            self._subscribe(offer)

    def close(self) -> None:
        if self._subscription is not None:
            self._node.destroy_subscription(self._subscription)

    def _subscribe(self, offer: _Offer) -> None:
        self.close()
        is_image = len(self._names) > 1
        profile = QoSProfile(depth=(qos.IMAGES if is_image else qos.FROM_ANYONE).depth)
        if not offer.is_reliable:
            profile.reliability = ReliabilityPolicy.BEST_EFFORT
        if offer.is_latched and not is_image:
            profile.durability = DurabilityPolicy.TRANSIENT_LOCAL
        self._subscription = self._node.subscribe(
            offer.message_type, offer.topic, self._on_message, profile
        )
        self._offer = offer

    def _best_offer(self) -> _Offer | None:
        for name in self._names:
            found = self._node.get_publishers_info_by_topic(name)
            if publishers := [one for one in found if one.topic_type in self._types]:
                profiles = [publisher.qos_profile for publisher in publishers]
                return _Offer(
                    name,
                    self._types[publishers[0].topic_type],
                    all(p.reliability == ReliabilityPolicy.RELIABLE for p in profiles),
                    all(p.durability == DurabilityPolicy.TRANSIENT_LOCAL for p in profiles),
                )
        return None

    def _on_message(self, message: Any) -> None:
        self.heard_s = time.monotonic()
        self._callback(message)


def type_name(message_type: Any) -> str:
    return f"{message_type.__module__.partition('.')[0]}/msg/{message_type.__name__}"
