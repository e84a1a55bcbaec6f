"""Serves the console. It listens to frames only while the page is open."""

import json
import os
import threading
from collections import deque
from contextlib import ExitStack, suppress
from dataclasses import asdict
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus

from vfoa_ros import msg, srv
from vfoa_ros.core.errors import InputError
from vfoa_ros.core.frame import Frame
from vfoa_ros.core.mounting import Mounting
from vfoa_ros.core.records import Mark, Snapshot
from vfoa_ros.graph import topics
from vfoa_ros.nodes.camera.input import CameraInput, PairedImages
from vfoa_ros.nodes.display.results_input import ResultsInput
from vfoa_ros.nodes.runtime import qos
from vfoa_ros.nodes.runtime.base import CAMERA_PARAMETERS, StageNode
from vfoa_ros.nodes.runtime.convert import mark_message
from vfoa_ros.pages.access import Access
from vfoa_ros.pages.console.console import Console
from vfoa_ros.pages.server import PageServer
from vfoa_ros.sources.our_messages import read_mark
from vfoa_ros.sources.stamps import stamp_ns

_STATE = "console.json"
_IMAGES_KEPT = 4
_SWAP_WAIT_S = 3.0
_NICENESS = 10


def _give_way() -> None:
    """The robot's results come first. Threads that start later inherit this."""
    os.nice(_NICENESS)
    # Linux may share the cores out by session first, and the supervisor gives each node its own.
    if os.getsid(0) == os.getpid():
        with suppress(OSError):
            Path("/proc/self/autogroup").write_text(str(_NICENESS), encoding="ascii")


class ConsoleNode(StageNode):
    uses = ("scene", "record", "console_port", "console_browser", *CAMERA_PARAMETERS)

    def start(self) -> None:
        self._listening: ExitStack | None = None
        self._camera: CameraInput | None = None
        self._captures: deque[PairedImages] = deque(maxlen=_IMAGES_KEPT)
        self._mounting = Mounting(self.scene.camera)
        self._console = Console(self, self.scene, records=bool(self.options.record))
        self._marks = self.create_publisher(msg.Mark, topics.MARKS, qos.EVENTS)
        self._swaps = self.create_client(srv.SwapRoles, "vfoa/swap_roles")
        self.subscribe(msg.Mark, topics.MARKS_HISTORY, self._on_mark, qos.HISTORY)

        # After a restart, the page that is open must find the same port and key.
        saved = json.loads(self.state.read(_STATE) or "{}")
        port, access = saved.get("port", self.options.console_port), saved.get("access", {})
        self._server = PageServer(self._console, port, Access(**access), self._save_state)
        self._save_state()
        if not saved:
            self._server.announce(self.options.console_browser)
        _give_way()
        self._server.__enter__()

    def tick(self) -> None:
        if self._console.is_open and self._listening is None:
            self._listening = self._listen()
        elif not self._console.is_open and self._listening is not None:
            self._listening.close()
            self._listening = self._camera = None
            self._captures.clear()
        if self._camera is not None:
            self._camera.tick()

    def stop(self) -> None:
        self._server.__exit__()

    def picture(self, stamp: int) -> Frame | None:
        camera, captures = self._camera, list(self._captures)
        if camera is None or not captures:
            return None
        nearest = min(captures, key=lambda capture: abs(stamp_ns(capture.color) - stamp))
        return self._mounting.upright(camera.frame_of(nearest, stamp))

    def camera_now_ns(self) -> int | None:
        now_ns = self.stage_now()
        return None if now_ns is None else now_ns - self.stage_offset_ns

    def send_mark(self, mark: Mark) -> None:
        self._marks.publish(mark_message(mark, 0))

    def swap_roles(self, first: str, second: str) -> None:
        if not self._swaps.service_is_ready():
            raise InputError("Not swapped: nobody is being tracked in camera images.")
        answered = threading.Event()
        future = self._swaps.call_async(srv.SwapRoles.Request(first=first, second=second))
        future.add_done_callback(lambda _: answered.set())
        if not answered.wait(_SWAP_WAIT_S):
            raise InputError("The tracker does not answer. Check the names on the picture.")
        if not future.result().success:
            raise InputError(f"Not swapped: {future.result().message}")

    def _listen(self) -> ExitStack:
        stack = ExitStack()
        stack.callback(ResultsInput(self, self._on_frame).close)
        reports = self.subscribe(DiagnosticArray, "/diagnostics", self._on_diagnostics)
        stack.callback(self.destroy_subscription, reports)
        if topics.has_images(self.options):
            self._camera = CameraInput.color_only(self, self._captures.append)
            stack.callback(self._camera.close)
        return stack

    def _on_frame(self, header: Any, snapshot: Snapshot, fixations: dict[str, str]) -> None:
        self.stage_time(SimpleNamespace(header=header))
        self._console.on_frame(snapshot, fixations)

    def _on_diagnostics(self, message: Any) -> None:
        ours = self.get_fully_qualified_name().removesuffix("console")
        for status in message.status:
            if status.name.startswith(ours) and (node := status.name[len(ours) :]) != "console":
                values = {item.key: item.value for item in status.values}
                if "rotation_deg" in values:  # Perception may find it, where the scene has none.
                    self._mounting.rotation_deg = int(values["rotation_deg"])
                self._console.on_report(node, status.level == DiagnosticStatus.ERROR, values)

    def _on_mark(self, message: Any) -> None:
        self._console.on_mark(read_mark(message, stamp_ns(message)))

    def _save_state(self) -> None:
        state = {"port": self._server.port, "access": asdict(self._server.access)}
        self.remember(_STATE, json.dumps(state))
