"""Each person's off-task signal, with the task that the present phase sets."""

import json
import math
import time
from collections.abc import Sequence
from typing import Any

from std_msgs.msg import Bool, Header

from vfoa_ros import msg
from vfoa_ros.attention.off_task import OffTaskDetector
from vfoa_ros.attention.phases import on_task_spans, session_phases
from vfoa_ros.core.records import Snapshot
from vfoa_ros.graph import topics
from vfoa_ros.nodes.control.person_topics import PersonTopics
from vfoa_ros.nodes.runtime import qos
from vfoa_ros.nodes.runtime.base import STALLED_S, StageNode
from vfoa_ros.nodes.runtime.convert import time_ns
from vfoa_ros.sources.our_messages import read_mark
from vfoa_ros.sources.stamps import stamp_ns

_STATE = "phases.json"


class OffTaskSignals:
    def __init__(self, node: StageNode) -> None:
        self._node, self._personal = node, PersonTopics(node)
        self._arrival_s = time.monotonic()
        self._detectors: dict[str, OffTaskDetector] = {}
        self._phase_marks: list[list[Any]] = json.loads(node.state.read(_STATE) or "[]")
        self._start_ns: int | None = None
        self._plan()
        self._publish(dict.fromkeys(node.scene.people, False))
        node.subscribe(Header, topics.START, self._on_start, qos.LATCHED)
        node.subscribe(msg.Mark, topics.MARKS_HISTORY, self._on_mark, qos.HISTORY)

    def tick(self) -> None:
        if time.monotonic() - self._arrival_s > STALLED_S:
            self.withdraw()
        self._personal.drop_unused()

    def weigh(self, snapshot: Snapshot, people: Sequence[Any]) -> None:
        """Fill in `off_task` in one frame's `Attention` messages, and publish its changes."""
        stage_ns, self._arrival_s = snapshot.stamp_ns, time.monotonic()
        if self._start_ns is None:
            self._start_ns = stage_ns
            self._plan()
        time_s = (stage_ns - self._start_ns) / 1e9
        on_task = [
            target
            for target, spans in self._spans.items()
            if any(start_s <= time_s < end_s for start_s, end_s in spans)
        ]
        gone = dict.fromkeys(self._detectors, False)
        self._detectors = {
            p.person: self._detectors.get(p.person) or OffTaskDetector(self._node.scene.robot)
            for p in people
        }
        for person, attention in zip(snapshot.people, people, strict=True):
            detector = self._detectors[person.name]
            distribution = dict(zip(attention.targets, attention.probabilities, strict=True))
            detector.step(stage_ns, person, distribution, on_task)
            attention.off_task = detector.evidence
        self._publish(gone | {name: one.is_off_task for name, one in self._detectors.items()})

    def withdraw(self) -> None:
        self._publish(dict.fromkeys(self._detectors, False))
        self._detectors = {}

    def _on_mark(self, message: Any) -> None:
        mark = read_mark(message, stamp_ns(message) + self._node.stage_offset_ns)
        entry = [mark.stamp_ns, mark.label]
        if mark.kind == "phase" and entry not in self._phase_marks:
            self._phase_marks = sorted([*self._phase_marks, entry], key=lambda one: one[0])
            self._node.remember(_STATE, json.dumps(self._phase_marks))
            self._plan()

    def _on_start(self, header: Any) -> None:
        self._start_ns = time_ns(header.stamp)
        self._plan()

    def _plan(self) -> None:
        start_ns = self._start_ns or 0
        marks = [(max(0, at_ns - start_ns) / 1e9, label) for at_ns, label in self._phase_marks]
        spans = on_task_spans(session_phases(self._node.scene, marks, 0.0, math.inf))
        self._spans = {target: runs.tolist() for target, runs in spans.items()}

    def _publish(self, signals: dict[str, bool]) -> None:
        for person, is_off_task in signals.items():
            self._personal.latch(topics.person_topic(person, "off_task"), Bool, is_off_task)
