"""The results for other tools: RViz markers, TF frames and ROS4HRI. Idle while nobody listens."""

from collections.abc import Callable
from functools import partial
from importlib.util import find_spec
from typing import Any

from visualization_msgs.msg import MarkerArray

from vfoa_ros.core.records import Snapshot
from vfoa_ros.graph import topics
from vfoa_ros.nodes.display.markers import level_markers_of, markers_of
from vfoa_ros.nodes.display.results_input import ResultsInput
from vfoa_ros.nodes.runtime import qos
from vfoa_ros.nodes.runtime.base import StageNode
from vfoa_ros.nodes.runtime.transforms import HAS_TF


class DisplayNode(StageNode):
    uses = ("scene",)

    def start(self) -> None:
        self._input: ResultsInput | None = None
        markers = self.create_publisher(MarkerArray, topics.MARKERS, qos.FRAMES)
        self._outputs: list[tuple[Any, Callable[..., Any]]] = []
        prefix = f"{self.get_namespace()}/".lstrip("/")
        if HAS_TF:
            from tf2_msgs.msg import TFMessage

            from vfoa_ros.nodes.display.human_frames import frames_of

            frames = partial(frames_of, prefix)
            # First, since RViz can place a marker only once it has the frame of that moment.
            self._outputs.append((self.create_publisher(TFMessage, "/tf", qos.FRAMES), frames))
        self._outputs.append((markers, markers_of if HAS_TF else partial(level_markers_of, prefix)))
        self._humans = None
        if find_spec("hri_msgs"):
            from vfoa_ros.nodes.display.human_topics import HumanTopics

            self._humans = HumanTopics(self)

    def tick(self) -> None:
        if self._humans is not None:
            self._humans.tick()
        wanted = self._humans or any(output.get_subscription_count() for output, _ in self._outputs)
        if wanted and self._input is None:
            self._input = ResultsInput(self, self._on_frame)
        elif not wanted and self._input is not None:
            self._input.close()
            self._input = None

    def _on_frame(self, header: Any, snapshot: Snapshot, fixations: dict[str, str]) -> None:
        for output, build in self._outputs:
            if output.get_subscription_count():
                output.publish(build(header, snapshot, fixations))
        if self._humans is not None:
            self._humans.publish(header, snapshot, fixations)
        self.frame_done(header)
