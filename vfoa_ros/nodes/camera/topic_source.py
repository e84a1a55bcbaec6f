"""A running driver's topics as a source of frames, for commands that need a look at the room."""

import os
import tempfile
import time
from collections import deque
from collections.abc import Generator
from contextlib import ExitStack
from pathlib import Path

from rclpy.executors import SingleThreadedExecutor

from vfoa_ros.core.errors import InputError
from vfoa_ros.core.frame import Frame
from vfoa_ros.graph.middleware import (
    DRIVER_VARIABLE,
    NETWORK_VARIABLE,
    driver_advice,
    driver_transport,
)
from vfoa_ros.graph.options import GraphOptions
from vfoa_ros.graph.state import StateFolder
from vfoa_ros.graph.topics import camera_topics
from vfoa_ros.nodes.camera.input import CameraInput, PairedImages
from vfoa_ros.nodes.runtime.base import StageNode
from vfoa_ros.nodes.runtime.context import starting_ros
from vfoa_ros.sources.source import Source

_GIVE_UP_S = 3.5


class _Listener(StageNode):
    def start(self) -> None:
        self.captures: deque[PairedImages] = deque()
        self.problems: dict[str, str] = {}
        names, hfov_deg = camera_topics(self.options), self.options.hfov_deg or None
        self.camera = CameraInput(self, names, hfov_deg, self.captures.append)

    def tick(self) -> None:
        self.camera.tick()

    def report_problem(self, kind: str, text: str, is_error: bool = False) -> None:
        self.problems[kind] = text


class TopicSource(Source):
    live = True

    def __init__(self, options: GraphOptions) -> None:
        transport = driver_transport()
        os.environ.update({NETWORK_VARIABLE: options.network, DRIVER_VARIABLE: transport})
        self._stack = ExitStack()
        state = StateFolder(Path(self._stack.enter_context(tempfile.TemporaryDirectory())))
        with starting_ros(self._stack, sends_images=False, reads_images=True):
            self._node = _Listener("listener", state, options)
        self._stack.callback(self._node.destroy_node)
        self._is_closing = False
        self._advice = [] if transport else [driver_advice()]
        super().__init__(options.color_topic or options.source)

    def close(self) -> None:
        self._is_closing = True
        super().close()

    def _frames(self) -> Generator[Frame, None, None]:
        node, executor = self._node, SingleThreadedExecutor()
        node.start()
        executor.add_node(node)
        heard_s = time.monotonic()
        while not self._is_closing:
            executor.spin_once()
            if not node.captures and time.monotonic() - heard_s > _GIVE_UP_S:
                raise InputError(" ".join(node.problems.values()) or f"{self.name} is silent.")
            while node.captures:
                capture, heard_s = node.captures.popleft(), time.monotonic()
                frame = node.camera.frame_of(capture, node.stage_time(capture.color))
                self.warnings[:] = [*self._advice, *node.problems.values()]
                yield frame

    def _release(self) -> None:
        self._stack.close()


def open_topics(source: str | GraphOptions) -> Source:
    """A driver preset's name, or options that name topics."""
    return TopicSource(GraphOptions(source=source) if isinstance(source, str) else source)
