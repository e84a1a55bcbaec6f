"""A camera's topics, however its driver publishes them, as a stream of paired captures."""

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from geometry_msgs.msg import Vector3Stamped
from sensor_msgs.msg import CameraInfo, CompressedImage, Image

from vfoa_ros.bags.image_messages import decode_color, decode_depth, is_registered
from vfoa_ros.core.frame import Depth, Frame
from vfoa_ros.core.geometry import Vector
from vfoa_ros.core.pairing import COLOR_DEPTH_TOLERANCE_NS, DEPTH_REACH_NS, OptionalPairer
from vfoa_ros.graph import topics
from vfoa_ros.nodes.runtime import qos
from vfoa_ros.nodes.runtime.base import StageNode
from vfoa_ros.nodes.runtime.feed import Feed
from vfoa_ros.nodes.runtime.synchronize import make_pairer
from vfoa_ros.sources.our_messages import read_direction
from vfoa_ros.sources.presets import CameraTopics
from vfoa_ros.sources.rosbag.lens import Lens
from vfoa_ros.sources.stamps import stamp_ns

IMAGE_TYPES = (Image, CompressedImage)
_INFO_WAIT_S = 0.1
_CAPTURE_START_S = 3.0


@dataclass(frozen=True)
class PairedImages:
    """Messages that are not decoded yet, so that a dropped frame costs nothing."""

    color: Any
    depth: Any | None


class CameraInput:
    def __init__(
        self,
        node: StageNode,
        names: CameraTopics,
        hfov_deg: float | None,
        on_capture: Callable[[PairedImages], None],
    ) -> None:
        self._node = node
        self._is_ours = names.color == topics.CAPTURE.color
        self._depth_is_chosen = bool(node.options.depth_topic)
        self._capture_due_s = time.monotonic() + _CAPTURE_START_S
        self._on_capture = on_capture
        self._lens = Lens(names.color, hfov_deg, lambda text: node.report_problem("lens", text))
        self._info_came = threading.Event()
        self._up: Vector | None = None
        self._pairer: OptionalPairer[Any, Any] = OptionalPairer(
            lambda color, depth: on_capture(PairedImages(color, depth)),
            COLOR_DEPTH_TOLERANCE_NS,
            make_pairer,
            reach_ns=DEPTH_REACH_NS,
        )
        self._color = Feed(node, names.color, IMAGE_TYPES, self._on_color, "compressed")
        self._depth = self._info = None
        if names.depth:
            self._depth = Feed(node, names.depth, IMAGE_TYPES, self._on_depth, "compressedDepth")
        if names.info:
            self._info = Feed(node, names.info, (CameraInfo,), self._on_info)
        self._feeds = [feed for feed in (self._info, self._depth, self._color) if feed]
        self._up_input = None
        if self._is_ours:
            self._up_input = node.subscribe(
                Vector3Stamped, topics.CAMERA_UP, self._on_up, qos.LATCHED
            )
        self.tick()

    @classmethod
    def color_only(
        cls, node: StageNode, on_capture: Callable[[PairedImages], None]
    ) -> "CameraInput":
        names = replace(topics.camera_topics(node.options), depth="")
        return cls(node, names, node.options.hfov_deg or node.scene.camera.hfov_deg, on_capture)

    def close(self) -> None:
        for feed in self._feeds:
            feed.close()
        if self._up_input is not None:
            self._node.destroy_subscription(self._up_input)

    def tick(self) -> None:
        for feed in self._feeds:
            feed.follow()
        if self._color.is_silent:
            self._pairer.flush()
        silent = [feed.topic for feed in self._feeds if feed.is_silent and self._is_missed(feed)]
        if silent:
            text = f"Nothing is heard on {', '.join(silent)}. {self._remedy()}"
            self._node.report_problem("silent", text, is_error=self._color.topic in silent)

    def frame_of(self, capture: PairedImages, stamp: int) -> Frame:
        """Decode a capture. Any thread may call it."""
        if self._info and self._info.is_subscribed and not self._info_came.wait(_INFO_WAIT_S):
            self._info_came.set()  # The first image may overtake its camera_info, but no other.
        color = decode_color(capture.color)
        camera = self._lens.camera(color.shape[1], color.shape[0])
        return Frame(stamp, color, camera, self._depth_of(capture), self._up)

    def _is_missed(self, feed: Feed) -> bool:
        if feed.heard_s is not None:
            return feed is not self._info  # Some drivers send it only once.
        # Our own capture waits for the graph, and offers depth only if it has any.
        is_absent = feed is self._color and not feed.is_subscribed
        return not self._is_ours or (is_absent and time.monotonic() > self._capture_due_s)

    def _depth_of(self, capture: PairedImages) -> Depth | None:
        if self._depth is None or capture.depth is None:
            return None
        if not (
            self._depth_is_chosen or is_registered(self._depth.topic, capture.depth, capture.color)
        ):
            self._node.report_problem(
                "depth",
                f"{self._depth.topic} is not registered to the colour image, so distances come "
                "from face size. Turn on the driver's registration (Orbbec: "
                "depth_registration:=true), or, if it is on, name the topic with depth_topic.",
            )
            return None
        try:
            return decode_depth(capture.depth)
        except ValueError as error:
            self._node.reject(self._depth.topic, error)
            return None

    def _remedy(self) -> str:
        existing = [
            name
            for name, kinds in self._node.get_topic_names_and_types()
            if any(kind.endswith("Image") for kind in kinds) and self._node.count_publishers(name)
        ]
        return (
            f"Image topics that exist: {', '.join(existing) or 'none'}. Check the camera and its "
            "driver, or set color_topic, depth_topic and info_topic. A driver on another machine "
            "needs network:=subnet."
        )

    def _on_color(self, message: Any) -> None:
        if self._depth is None or not self._depth.is_subscribed:
            self._on_capture(PairedImages(message, None))
        else:
            self._pairer.add_first(stamp_ns(message), message)

    def _on_depth(self, message: Any) -> None:
        self._pairer.add_second(stamp_ns(message), message)

    def _on_info(self, message: Any) -> None:
        self._lens.update(message)
        self._info_came.set()

    def _on_up(self, message: Any) -> None:
        self._up = read_direction(message.vector)
