"""Camera images to named people in 3D, each with a crop of the face."""

import threading
from typing import Any

from vfoa_ros import msg, srv
from vfoa_ros.graph import topics
from vfoa_ros.nodes.camera.frame_gate import FrameGate
from vfoa_ros.nodes.camera.input import CameraInput, PairedImages
from vfoa_ros.nodes.runtime import qos
from vfoa_ros.nodes.runtime.base import CAMERA_PARAMETERS, MODEL_PARAMETERS, TICK_S, StageNode
from vfoa_ros.nodes.runtime.convert import header_of, time_ns, tracks_message
from vfoa_ros.nodes.runtime.time_zero import TimeZero
from vfoa_ros.nodes.runtime.worker import Worker
from vfoa_ros.perception.frame_stage import FrameStage
from vfoa_ros.sources.stamps import stamp_ns

_STATE = "skeleton.json"


class SkeletonNode(StageNode):
    uses = ("scene", *CAMERA_PARAMETERS, *MODEL_PARAMETERS)
    writes = (topics.SKELETONS,)

    def start(self) -> None:
        self._stage = FrameStage(self.scene, self.options.perception)
        if (saved := self.state.read(_STATE)) is not None:
            self._stage.restore_state(saved)
        self._stage_lock = threading.Lock()
        self._gate: FrameGate[PairedImages] = FrameGate()
        self._output = self.create_publisher(msg.Tracks, topics.SKELETONS, qos.FRAMES)
        self.serve(srv.SwapRoles, "vfoa/swap_roles", self._swap)
        self.subscribe(msg.Snapshot, topics.GAZES, self._on_gazes, raw=True)
        self._names = topics.camera_topics(self.options)
        hfov_deg = self.options.hfov_deg or self.scene.camera.hfov_deg
        self._time_zero = TimeZero(self) if topics.reads_a_driver(self.options) else None
        self._camera = CameraInput(self, self._names, hfov_deg, self._on_capture)
        self._worker = Worker(self._work)
        self._worker.start()

    def tick(self) -> None:
        self._worker.check()
        self._camera.tick()
        self.health.counts["dropped_frames"] = self._gate.dropped
        self.health.values["rotation_deg"] = str(self._stage.rotation_deg)

    def each_second(self) -> None:
        with self._stage_lock:
            self.remember(_STATE, self._stage.save_state())

    def stop(self) -> None:
        self._worker.stop()

    def _on_capture(self, capture: PairedImages) -> None:
        at_ns = stamp_ns(self.stamped(capture.color))
        if self._time_zero is not None:
            self._time_zero.note_frame(at_ns)
        self._gate.put(capture)

    def _on_gazes(self, data: bytes) -> None:
        self._gate.answered(time_ns(header_of(data).stamp))

    def _work(self) -> None:
        while not self._worker.stopping.is_set():
            if (capture := self._gate.take(TICK_S)) is not None:
                try:
                    self._process(capture)
                except ValueError as error:
                    self.reject(self._names.color, error)

    def _process(self, capture: PairedImages) -> None:
        header = capture.color.header
        frame = self._camera.frame_of(capture, self.stage_time(capture.color))
        with self._stage_lock:
            frame, tracks = self._stage.look(frame)
        self._gate.sent(stamp_ns(capture.color))
        self._output.publish(
            tracks_message(header, tracks, frame.camera.width, frame.camera.height)
        )
        self.health.counts["frames_without_depth"] += frame.depth is None
        self.frame_done(header)
        with self._stage_lock:
            self._stage.catch_up()

    def _swap(self, request: Any) -> None:
        with self._stage_lock:
            self._stage.swap(request.first, request.second)
        self.each_second()
