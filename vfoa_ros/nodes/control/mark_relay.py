"""Checks and stamps each mark once, so that the robot's results and the recording agree."""

from typing import Any

from vfoa_ros import msg
from vfoa_ros.core.errors import unknown_choice
from vfoa_ros.core.records import ANSWER_WORDS, ELSEWHERE, Mark, Snapshot
from vfoa_ros.graph import topics
from vfoa_ros.nodes.runtime import qos
from vfoa_ros.nodes.runtime.base import StageNode
from vfoa_ros.nodes.runtime.convert import time_message
from vfoa_ros.sources.our_messages import read_mark
from vfoa_ros.sources.stamps import stamp_ns


class MarkRelay:
    def __init__(self, node: StageNode) -> None:
        self.room = Snapshot(0)
        """The newest, whose names an answer may use."""
        self._node = node
        self._output = node.create_publisher(msg.Mark, topics.MARKS_HISTORY, qos.HISTORY)
        node.subscribe(msg.Mark, topics.MARKS, self._on_mark, qos.EVENTS)

    def _on_mark(self, message: Any) -> None:
        mark = read_mark(message, stamp_ns(message))
        if mark.kind == "answer":
            self._check_names(mark)
        if not mark.stamp_ns and (now_ns := self._node.stage_now()) is not None:
            message.header.stamp = time_message(now_ns - self._node.stage_offset_ns)
        self._output.publish(message)

    def _check_names(self, answer: Mark) -> None:
        """Refused now, a misspelt answer can be given again; in the bag it could not."""
        people = [person.name for person in self.room.people]
        if answer.person not in people:
            raise unknown_choice("person", answer.person, people)
        things = [*self._node.scene.targets, *(target.name for target in self.room.targets)]
        choices = dict.fromkeys([*things, *people, ELSEWHERE, *ANSWER_WORDS])
        del choices[answer.person]
        if answer.target not in choices:
            raise unknown_choice("target", answer.target, choices)
