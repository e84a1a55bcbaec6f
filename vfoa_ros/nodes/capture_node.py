"""Publishes a camera, or plays a file or the simulator as if it were one."""

import gc
import json
import time
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rosgraph_msgs.msg import Clock
from std_msgs.msg import Header

from vfoa_ros import msg
from vfoa_ros.core.errors import InputError
from vfoa_ros.core.records import Snapshot
from vfoa_ros.graph import topics
from vfoa_ros.graph.state import FINISHED
from vfoa_ros.nodes.camera.schedule import Schedule
from vfoa_ros.nodes.runtime import qos
from vfoa_ros.nodes.runtime.base import CAMERA_PARAMETERS, StageNode
from vfoa_ros.nodes.runtime.convert import snapshot_message, time_message
from vfoa_ros.nodes.runtime.time_zero import TimeZero
from vfoa_ros.nodes.runtime.worker import Worker
from vfoa_ros.simulation.live import LiveSimulation
from vfoa_ros.sources.our_messages import read_mark
from vfoa_ros.sources.stamps import stamp_ns

if TYPE_CHECKING:  # The simulator needs no image library.
    from vfoa_ros.core.frame import Frame
    from vfoa_ros.sources.source import Source

_SCHEDULE = "schedule.json"
_SIMULATOR = ("seed", "response_rate", "response_delay_s")
_READY_TIMEOUT_S = 30.0
_PERIOD_NS = 33_333_333
_FRAMES_AHEAD = 2


class CaptureNode(StageNode):
    uses = ("scene", *CAMERA_PARAMETERS, *_SIMULATOR, "frame_id", "loop", "compress", "record")

    def start(self) -> None:
        self._source: Source | None = None
        self._simulation: LiveSimulation | None = None
        items = self._open()
        if (first := next(items, None)) is None:
            raise InputError(f"{self.options.source} has no frames. Check the file.")
        self._items = chain([first], items)
        self._first_ns = first.stamp_ns
        self._schedule = Schedule.from_now()
        self._time_zero = TimeZero(self)
        if isinstance(first, Snapshot):
            self._features = self.create_publisher(msg.Snapshot, topics.GAZES, qos.FRAMES)
            self._camera, self.writes = None, (topics.GAZES,)
        else:
            from vfoa_ros.nodes.camera.output import CameraOutput

            self._camera = CameraOutput(self, first)
        self._sound = None
        if self.scene.voices and self._camera and Path(self.options.source).expanduser().is_file():
            from vfoa_ros.nodes.audio.output import SoundOutput

            self._sound = SoundOutput(self, Path(self.options.source).expanduser())
        self._clock_output = None
        if self.get_parameter("use_sim_time").value:
            self._clock_output = self.create_publisher(Clock, "/clock", qos.FRAMES)
        self._worker = Worker(self._work)
        self._worker.start()

    def tick(self) -> None:
        self._worker.check()
        while self._source is not None and self._source.warnings:
            self.report_problem("source", self._source.warnings.pop())

    def stop(self) -> None:
        self._worker.stopping.set()
        if self._source is not None:
            self._source.close()
        self._worker.stop()

    def _open(self) -> "Iterator[Frame | Snapshot]":
        options = self.options
        if options.source == "sim":
            self._simulation = LiveSimulation(
                self.scene, options.seed, options.response_rate, options.response_delay_s
            )
            self.subscribe(msg.Mark, topics.MARKS_HISTORY, self._on_mark, qos.EVENTS)
            return iter(self._simulation)
        from vfoa_ros.sources.opening import open_source
        from vfoa_ros.sources.rosbag.features import read_feature_bag

        if topics.replays_features(options):
            return read_feature_bag(Path(options.source).expanduser()).snapshots
        chosen = topics.chosen_topics(options)
        self._source = open_source(options.source, self.scene, options.hfov_deg or None, chosen)
        self._source.read_ahead_at_most(_FRAMES_AHEAD)
        return iter(self._source)

    def _work(self) -> None:
        stopping = self._worker.stopping
        if self._source is not None and self._source.live:
            for frame in self._items:
                self._publish(frame, frame.stamp_ns)
            if not stopping.is_set():
                raise InputError(f"{self.options.source} has stopped. Check its cable.")
            return
        saved = self.state.read(_SCHEDULE)
        if saved is None:
            self._wait_for_graph()
        try:
            self._play(self._items, Schedule(*json.loads(saved)) if saved else None)
            while self.options.loop and not stopping.is_set():
                items = self._open()
                gc.collect()  # The last source refers to itself, and holds some images.
                self._play(items)
        except InputError:
            self.state.write(FINISHED, "2")  # A restart would fail at the same place.
            raise
        if not stopping.is_set():
            self.get_logger().info(f"{self.options.source} has ended.")
            self.state.write(FINISHED, "0")
            stopping.wait(1.0)  # For the last frames to pass through the graph.
            self.finished = True

    def _wait_for_graph(self) -> None:
        """A file can wait, so that its first frames are not lost while the models load."""
        deadline_s = time.monotonic() + _READY_TIMEOUT_S
        while not self._is_graph_ready() and time.monotonic() < deadline_s:
            if self._worker.stopping.wait(0.05):
                return
        self._worker.stopping.wait(0.15)  # The other nodes find each other a moment later.

    def _is_graph_ready(self) -> bool:
        readers = {
            "speech": topics.GAZES,
            "maps": topics.GAZES,
            "inference": topics.ROOM,
            "attention": topics.FOCUS,
        }
        if self._camera is not None:
            readers |= {"head_pose": topics.SKELETONS, "gaze": topics.HEAD_POSES}
        if self.options.record:
            readers["recorder"] = topics.ROOM_HISTORY
        return (self._camera is None or self._camera.is_heard) and all(
            f"vfoa_{node}" in {i.node_name for i in self.get_subscriptions_info_by_topic(topic)}
            for node, topic in readers.items()
        )

    def _play(self, items: "Iterator[Frame | Snapshot]", resumed: Schedule | None = None) -> None:
        """At the file's own pace. As with a camera, a restart loses the frames meanwhile."""
        schedule = self._schedule = resumed or Schedule.from_now()
        self.remember(_SCHEDULE, json.dumps(schedule))
        last_ns = sent_ns = resumed.position_ns() if resumed else 0
        for item in items:
            position_ns = item.stamp_ns - self._first_ns
            if position_ns < last_ns:
                continue
            if self._camera is not None and schedule.skips(position_ns, last_ns):
                self.health.counts["dropped_frames"] += 1
                continue
            if self._worker.stopping.wait(schedule.wait_s(position_ns, last_ns, sent_ns)):
                return
            last_ns, sent_ns = position_ns, schedule.position_ns()
            at_ns = item.stamp_ns + self._stamp_shift_ns()
            if self._clock_output is not None:
                self._clock_output.publish(Clock(clock=time_message(at_ns)))
            if self._sound is not None:
                self._sound.publish_until(item.stamp_ns, at_ns)
            self._publish(item, at_ns)
        self._worker.stopping.wait(_PERIOD_NS / 1e9)

    def _stamp_shift_ns(self) -> int:
        """From a file's stamps to those that are published."""
        if self._clock_output is not None:
            # Zero means "no time yet" to ROS, and a video's stamps start there.
            return 0 if self._first_ns else 10**9
        return self._schedule.wall_ns - self._first_ns

    def _on_mark(self, message: Any) -> None:
        mark = read_mark(message, stamp_ns(message) - self._stamp_shift_ns())
        if mark.kind == "prompt" and self._simulation is not None:
            self._simulation.prompt(mark)

    def _publish(self, item: "Frame | Snapshot", at_ns: int) -> None:
        self._time_zero.note_frame(at_ns)
        header = Header(stamp=time_message(at_ns), frame_id=self.options.frame_id)
        if isinstance(item, Snapshot):
            self._features.publish(snapshot_message(header, item))
        elif self._camera is not None:
            self._camera.publish(header, item)
        self.frame_done(header)
