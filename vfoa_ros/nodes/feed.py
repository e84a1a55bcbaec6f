"""One topic of a camera."""

import time
from collections.abc import Callable
from typing import Any

from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import CameraInfo, CompressedImage, Image

from vfoa_ros.nodes import qos
from vfoa_ros.nodes.base import StageNode

SILENT_S = 2.0
_TYPES = {f"sensor_msgs/msg/{kind.__name__}": kind for kind in (Image, CompressedImage, CameraInfo)}


class Feed:
    """A subscription that follows its publisher: raw or compressed, and with the same QoS.

    Only a reliable subscription gets lost parts of an image sent again, and it hears nothing from
    a best-effort publisher.
    """

    def __init__(
        self, node: StageNode, topic: str, callback: Callable[[Any], None], transport: str = ""
    ) -> None:
        """`transport` is the image_transport subtopic to take where there is no raw topic."""
        self.topic = node.resolve_topic_name(topic)
        self._names = [self.topic, f"{self.topic}/{transport}"] if transport else [self.topic]
        self.heard_s: float | None = None
        self.subscription: Any = None
        self._node = node
        self._callback = callback
        self._offer: tuple[str, str, bool, bool] | None = None
        self._since_s = time.monotonic()

    @property
    def is_silent(self) -> bool:
        return time.monotonic() - (self.heard_s or self._since_s) > SILENT_S

    def follow(self) -> None:
        if self.heard_s is not None and time.monotonic() - self.heard_s < SILENT_S / 2:
            return
        if (offer := self._best_offer()) is None or offer == self._offer:
            return
        if self.subscription is not None:
            self._node.destroy_subscription(self.subscription)
        name, kind, reliable, latched = self._offer = offer
        profile = QoSProfile(depth=qos.IMAGES.depth)
        if not reliable:
            profile.reliability = ReliabilityPolicy.BEST_EFFORT
        if latched and _TYPES[kind] is CameraInfo:
            profile.durability = DurabilityPolicy.TRANSIENT_LOCAL
        self.subscription = self._node.subscribe(_TYPES[kind], name, self._on_message, profile)

    def _best_offer(self) -> tuple[str, str, bool, bool] | None:
        for name in self._names:
            found = self._node.get_publishers_info_by_topic(name)
            if offers := [offer for offer in found if offer.topic_type in _TYPES]:
                profiles = [offer.qos_profile for offer in offers]
                reliable = all(p.reliability == ReliabilityPolicy.RELIABLE for p in profiles)
                latched = all(p.durability == DurabilityPolicy.TRANSIENT_LOCAL for p in profiles)
                return name, offers[0].topic_type, reliable, latched
        return None

    def _on_message(self, message: Any) -> None:
        self.heard_s = time.monotonic()
        self._callback(message)
