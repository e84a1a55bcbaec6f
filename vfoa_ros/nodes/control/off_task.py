"""Each person's off-task signal, with the task that the present phase sets."""

import json
import math
from collections.abc import Sequence
from typing import Any

from std_msgs.msg import Bool, Header

from vfoa_ros.attention.phases import on_task_spans, session_phases
from vfoa_ros.attention.signals import OffTaskDetector
from vfoa_ros.core.records import Mark
from vfoa_ros.graph import topics
from vfoa_ros.nodes.control.person_topics import PersonTopics
from vfoa_ros.nodes.runtime import qos
from vfoa_ros.nodes.runtime.base import StageNode
from vfoa_ros.nodes.runtime.convert import time_ns

_STATE = "phases.json"


class OffTaskSignals:
    def __init__(self, node: StageNode, personal: PersonTopics) -> None:
        self._node, self._personal = node, personal
        self._detectors: dict[str, OffTaskDetector] = {}
        self._phase_marks: list[list[Any]] = json.loads(node.state.read(_STATE) or "[]")
        self._start_ns: int | None = None
        self._plan()
        self._publish(dict.fromkeys(node.scene.people, False))
        node.subscribe(Header, topics.START, self._on_start, qos.LATCHED)

    def on_phase(self, mark: Mark) -> None:
        if (entry := [mark.stamp_ns, mark.label]) not in self._phase_marks:
            self._phase_marks = sorted([*self._phase_marks, entry], key=lambda one: one[0])
            self._node.remember(_STATE, json.dumps(self._phase_marks))
            self._plan()

    def weigh(self, people: Sequence[Any], stage_ns: int) -> None:
        """Fill in `off_task` in one frame's `Attention` messages, and publish its changes."""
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
            p.person: self._detectors.get(p.person) or OffTaskDetector() for p in people
        }
        for person in people:
            distribution = dict(zip(person.targets, person.probabilities, strict=True))
            person.off_task = self._detectors[person.person].step(stage_ns, distribution, on_task)
        self._publish(gone | {name: one.is_off_task for name, one in self._detectors.items()})

    def withdraw(self) -> None:
        self._publish(dict.fromkeys(self._detectors, False))
        self._detectors = {}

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
