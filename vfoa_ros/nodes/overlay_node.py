"""The camera's image with the results drawn on it. It runs only when the user asks for it."""

from collections import deque
from typing import Any

from diagnostic_msgs.msg import DiagnosticArray
from sensor_msgs.msg import Image

from vfoa_ros.core.mounting import Mounting
from vfoa_ros.core.records import Snapshot
from vfoa_ros.graph import topics
from vfoa_ros.nodes.camera.input import CameraInput, PairedImages
from vfoa_ros.nodes.display.results_input import ResultsInput
from vfoa_ros.nodes.runtime import qos
from vfoa_ros.nodes.runtime.base import CAMERA_PARAMETERS, StageNode
from vfoa_ros.nodes.runtime.convert import image_message
from vfoa_ros.perception.overlay import draw_overlay

_IMAGES_KEPT = 10


class OverlayNode(StageNode):
    uses = ("scene", *CAMERA_PARAMETERS)

    def start(self) -> None:
        self._captures: deque[PairedImages] = deque(maxlen=_IMAGES_KEPT)
        self._mounting = Mounting(self.scene.camera)
        self._output = self.create_publisher(Image, topics.OVERLAY, qos.IMAGES)
        self._camera = CameraInput.color_only(self, self._captures.append)
        ResultsInput(self, self._on_frame)
        self.subscribe(DiagnosticArray, "/diagnostics", self._on_diagnostics)

    def tick(self) -> None:
        self._camera.tick()

    def _on_diagnostics(self, message: Any) -> None:
        """Perception may find that the camera is turned, where the scene does not say."""
        skeleton = self.get_fully_qualified_name().removesuffix("overlay") + "skeleton"
        for value in (
            v for status in message.status if status.name == skeleton for v in status.values
        ):
            if value.key == "rotation_deg":
                self._mounting.rotation_deg = int(value.value)

    def _on_frame(self, header: Any, snapshot: Snapshot, fixations: dict[str, str]) -> None:
        capture = next((c for c in self._captures if c.color.header.stamp == header.stamp), None)
        if capture is None or not self._output.get_subscription_count():
            return
        frame = self._mounting.upright(self._camera.frame_of(capture, snapshot.stamp_ns))
        picture = draw_overlay(frame.color, frame.camera, snapshot, fixations)
        self._output.publish(image_message(header, picture, "bgr8"))
        self.frame_done(header)
