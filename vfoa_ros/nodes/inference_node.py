"""The room to a probability for each thing that each person could look at."""

import json
from typing import Any

from std_msgs.msg import String

from vfoa_ros import msg
from vfoa_ros.graph import topics
from vfoa_ros.graph.options import optional_path
from vfoa_ros.inference.registry import create_estimator
from vfoa_ros.nodes.runtime import qos
from vfoa_ros.nodes.runtime.base import StageNode
from vfoa_ros.nodes.runtime.convert import focus_message
from vfoa_ros.sources.our_messages import read_snapshot


class InferenceNode(StageNode):
    uses = ("estimator", "fitted")

    def start(self) -> None:
        fitted = optional_path(self.options.fitted)
        self._estimator = create_estimator(self.options.estimator or None, fitted)
        self.health.values["estimator"] = self._estimator.name
        self._output = self.create_publisher(msg.AttentionArray, topics.FOCUS, qos.FRAMES)
        self._calibration = self.create_publisher(String, topics.CALIBRATION, qos.LATCHED)
        self.subscribe(msg.Snapshot, topics.ROOM, self._on_room)

    def each_second(self) -> None:
        self._calibration.publish(String(data=json.dumps(self._estimator.learned())))

    def _on_room(self, message: Any) -> None:
        snapshot = read_snapshot(message, self.stage_time(message))
        people = [
            focus_message(message.header, focus, person.eye_weight)
            for person, focus in zip(snapshot.people, self._estimator.step(snapshot), strict=True)
        ]
        self._output.publish(msg.AttentionArray(header=message.header, people=people))
        self.frame_done(message.header)
