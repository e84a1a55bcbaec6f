"""The room to a probability for each thing that each person could look at."""

import json
from typing import Any

from std_msgs.msg import String

from vfoa_ros import msg
from vfoa_ros.graph import topics
from vfoa_ros.graph.options import optional_path
from vfoa_ros.inference.answers.live import AnsweredEstimator
from vfoa_ros.inference.map_net.estimator import MapNet
from vfoa_ros.inference.registry import create_estimator
from vfoa_ros.nodes.control.calibrations import Calibrations
from vfoa_ros.nodes.control.off_task import OffTaskSignals
from vfoa_ros.nodes.runtime import qos
from vfoa_ros.nodes.runtime.base import StageNode
from vfoa_ros.nodes.runtime.convert import focus_message, read_maps
from vfoa_ros.nodes.runtime.synchronize import make_pairer
from vfoa_ros.sources.our_messages import read_mark, read_snapshot
from vfoa_ros.sources.stamps import stamp_ns

_STATE = "inference.json"


class InferenceNode(StageNode):
    uses = ("scene", "estimator", "fitted")
    reads = topics.ROOM
    writes = (topics.FOCUS,)
    linger_s = 0.3  # For the answers to goals that were still waiting.

    def start(self) -> None:
        fitted = optional_path(self.options.fitted)
        self._estimator = create_estimator(self.options.estimator or None, fitted)
        self._answered = AnsweredEstimator(self._estimator)
        if (saved := self.state.read(_STATE)) is not None:
            state = json.loads(saved)
            self._estimator.restore(state["estimator"])
            self._answered.restore(state["answers"])
            self.health.counts["answers"] = state["count"]
        self.health.values["estimator"] = self._estimator.name
        self._output = self.create_publisher(msg.AttentionArray, topics.FOCUS, qos.FRAMES)
        self._calibration = self.create_publisher(String, topics.CALIBRATION, qos.LATCHED)
        self._calibrations, self._off_task = Calibrations(self), OffTaskSignals(self)
        self.subscribe(msg.Mark, topics.MARKS_HISTORY, self._on_mark, qos.EVENTS)
        if isinstance(self._estimator, MapNet):
            self._subscribe_with_maps(self._estimator)
        else:
            self.subscribe(msg.Snapshot, topics.ROOM, self._on_room)

    def tick(self) -> None:
        self._calibrations.tick()
        self._off_task.tick()

    def each_second(self) -> None:
        self._calibration.publish(String(data=json.dumps(self._estimator.learned())))
        self._save()

    def on_shutdown(self) -> None:
        self._calibrations.abort_all()
        self._off_task.withdraw()

    def stop(self) -> None:
        self._calibrations.close()

    def _subscribe_with_maps(self, network: MapNet) -> None:
        def on_pair(room: Any, maps: Any) -> None:
            network.drawn_maps = read_maps(maps)
            self._on_room(room)

        pairer = make_pairer(on_pair, 0)
        self.subscribe(msg.Maps, topics.MAPS, lambda m: pairer.add_second(stamp_ns(m), m))
        self.subscribe(msg.Snapshot, topics.ROOM, lambda m: pairer.add_first(stamp_ns(m), m))

    def _on_room(self, message: Any) -> None:
        snapshot = read_snapshot(message, self.stage_time(message))
        people = [
            focus_message(message.header, focus, person.eye_weight)
            for person, focus in zip(snapshot.people, self._answered.step(snapshot), strict=True)
        ]
        self._off_task.weigh(snapshot, people)
        self._output.publish(msg.AttentionArray(header=message.header, people=people))
        self._calibrations.on_frame(snapshot, people)
        self.frame_done(message.header)

    def _on_mark(self, message: Any) -> None:
        mark = read_mark(message, stamp_ns(message) + self.stage_offset_ns)
        if mark.kind == "answer":
            self._answered.answer(mark)
            self.health.counts["answers"] += 1
            self._save()

    def _save(self) -> None:
        state = {
            "estimator": self._estimator.state(),
            "answers": self._answered.state(),
            "count": self.health.counts["answers"],
        }
        self.remember(_STATE, json.dumps(state))
