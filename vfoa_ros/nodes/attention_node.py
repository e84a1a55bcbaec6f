"""Each frame's focus to the topics that controllers use: fixations, signals and liveness."""

import time
from collections import Counter
from typing import Any

from std_msgs.msg import Bool, Header, String

from vfoa_ros import msg
from vfoa_ros.attention.fixations import FixationEvent, FixationTracker
from vfoa_ros.attention.signals import joint_attention, mutual_gaze
from vfoa_ros.core.records import UNSEEN
from vfoa_ros.graph import topics
from vfoa_ros.graph.topics import person_topic
from vfoa_ros.nodes.control.fixation_waits import FixationWaits
from vfoa_ros.nodes.control.person_topics import PersonTopics
from vfoa_ros.nodes.control.trials import Trials
from vfoa_ros.nodes.runtime import qos
from vfoa_ros.nodes.runtime.base import STALLED_S, StageNode
from vfoa_ros.nodes.runtime.convert import time_message
from vfoa_ros.sources.our_messages import read_mark
from vfoa_ros.sources.stamps import stamp_ns

_CLOCK_STEP_NS = 100_000_000

Groups = list[tuple[tuple[str, ...], str]]


class AttentionNode(StageNode):
    uses = ("scene",)
    reads = topics.FOCUS
    linger_s = 0.3  # For the answers to goals that were still waiting.

    def start(self) -> None:
        self._tracker = FixationTracker()
        self._header = Header()
        self._arrival_s: float | None = None
        self._offset_ns = 0
        self._fixations: dict[str, str] = {}
        self._frames_seen: Counter[str] = Counter()
        self._frames = 0
        self._is_stopping = False
        self._personal = PersonTopics(self)
        self._output = self.create_publisher(msg.AttentionArray, topics.ATTENTION, qos.FRAMES)
        self._events = self.create_publisher(msg.Fixation, topics.FIXATIONS, qos.EVENTS)
        self._alive = self.create_publisher(Bool, topics.ALIVE, qos.FRAMES)
        self._signals = {
            topic: self.create_publisher(msg.GazeGroups, topic, qos.LATCHED)
            for topic in (topics.MUTUAL_GAZE, topics.JOINT_ATTENTION)
        }
        self._groups: dict[str, Groups] = {}
        self._waits, self._trials = FixationWaits(self), Trials(self)
        self.subscribe(msg.Mark, topics.MARKS_HISTORY, self._on_mark, qos.EVENTS)
        for person in self.scene.people:
            self._personal.publisher(person_topic(person, "attention"), msg.Attention)
        self._publish_fixations(dict.fromkeys(self.scene.people, UNSEEN))
        self._input = self.subscribe(msg.AttentionArray, topics.FOCUS, self._on_focus)

    def tick(self) -> None:
        if self._arrival_s is not None and time.monotonic() - self._arrival_s > STALLED_S:
            self._withdraw()
        if self._arrival_s is None and self._header != Header() and not self._is_stopping:
            self.report_problem("stalled", "Results have stopped: no frame arrives.", is_error=True)
        self._alive.publish(Bool(data=self._arrival_s is not None))
        self._waits.tick()
        self._trials.tick()

    def each_second(self) -> None:
        frames = max(1, self._frames)
        self.health.values = {
            f"seen_share/{person}": f"{self._frames_seen[person] / frames:.2f}"
            for person in self._fixations
        }
        self._frames_seen, self._frames = Counter(), 0
        if self._arrival_s is not None:
            self._personal.drop_unused()

    def on_shutdown(self) -> None:
        self._is_stopping = True
        self.destroy_subscription(self._input)
        self._withdraw()
        self._alive.publish(Bool(data=False))

    def stop(self) -> None:
        self._waits.close()
        self._trials.close()

    def _on_focus(self, message: Any) -> None:
        stamp = self.stage_time(message)
        if abs(self.stage_offset_ns - self._offset_ns) > _CLOCK_STEP_NS:
            self._publish_events(self._tracker.finish())  # No fixation spans a looped bag's seam.
        self._header, self._offset_ns = message.header, self.stage_offset_ns
        if self._arrival_s is None:
            self.get_logger().info(f"Results flow on {self._output.topic_name}.")
        self._arrival_s = time.monotonic()
        targets = {person.person: person.target for person in message.people}
        fixations, events = self._tracker.step_targets(stamp, targets)
        for person in message.people:
            person.fixation = fixations[person.person]
        self._output.publish(message)
        for person in message.people:
            topic = person_topic(person.person, "attention")
            self._personal.publisher(topic, msg.Attention).publish(person)
        self._publish_events(events)
        self._publish_fixations(fixations)
        self._waits.on_frame(message.people, stamp, events)
        self._trials.on_frame(message.people, stamp)
        self._frames += 1
        self._frames_seen.update(name for name, target in targets.items() if target != UNSEEN)
        self.frame_done(message.header)

    def _on_mark(self, message: Any) -> None:
        mark = read_mark(message, stamp_ns(message) + self.stage_offset_ns)
        if mark.kind == "prompt":
            self._trials.on_prompt(mark)

    def _withdraw(self) -> None:
        """Take back all that is latched, since no evidence stands behind it any more."""
        self._arrival_s = None
        self._publish_events(self._tracker.finish())
        self._publish_fixations(dict.fromkeys(self._fixations, UNSEEN))
        self._waits.abort_all()
        self._trials.abort_all()

    def _publish_events(self, events: list[FixationEvent]) -> None:
        for event in events:
            message = msg.Fixation(header=self._header, person=event.person, target=event.target)
            message.start = time_message(event.start_ns - self._offset_ns)
            if event.end_ns is not None:
                message.event = msg.Fixation.END
                message.end = time_message(event.end_ns - self._offset_ns)
            self._events.publish(message)

    def _publish_fixations(self, fixations: dict[str, str]) -> None:
        for person, target in (dict.fromkeys(self._fixations, UNSEEN) | fixations).items():
            self._personal.latch(person_topic(person, "target"), String, target)
        self._fixations = fixations
        self._signal(topics.MUTUAL_GAZE, [(pair, "") for pair in mutual_gaze(fixations)])
        joint = joint_attention(fixations)
        self._signal(topics.JOINT_ATTENTION, [(people, name) for name, people in joint.items()])

    def _signal(self, topic: str, groups: Groups) -> None:
        if self._groups.get(topic) != groups:
            self._groups[topic] = groups
            messages = [msg.GazeGroup(people=list(people), target=name) for people, name in groups]
            self._signals[topic].publish(msg.GazeGroups(header=self._header, groups=messages))
