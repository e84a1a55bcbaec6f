"""Says for each frame who speaks, from Bool topics, a robot's sentences, and sound."""

import importlib
from collections import deque
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from vfoa_ros import msg
from vfoa_ros.core.records import Person, Target
from vfoa_ros.graph import topics
from vfoa_ros.graph.speech_routes import BOOL, STRING, speech_route
from vfoa_ros.nodes.runtime import qos
from vfoa_ros.nodes.runtime.base import StageNode
from vfoa_ros.nodes.runtime.feed import Feed
from vfoa_ros.perception.speech.stage import SpeechStage
from vfoa_ros.sources.our_messages import read_snapshot


class SpeechNode(StageNode):
    uses = ("scene",)
    reads = topics.GAZES

    def start(self) -> None:
        self._stage = SpeechStage(self.scene)
        self._feeds: dict[str, Feed] = {}
        self._things: dict[str, Target] = {}
        self._early: deque[Callable[[int], None]] = deque(maxlen=100)
        self._sound = None
        if self.scene.voices:
            from vfoa_ros.nodes.audio.input import SoundInput

            self._sound = SoundInput(self, self._stage)
        for name in (*self.scene.people, *self.scene.targets):
            self._listen(topics.person_topic(name, "speaking"), BOOL)
        for topic in self.scene.text_topics().values():
            self._listen(topic, STRING)
        self._output = self.create_publisher(msg.Speakers, topics.SPEAKERS, qos.FRAMES)
        self.subscribe(msg.Snapshot, topics.GAZES, self._on_frame)

    def tick(self) -> None:
        for feed in self._feeds.values():
            feed.follow()

    def each_second(self) -> None:
        """Visitors' topics, and an audio topic's type, are known only once they are published."""
        voices = self.scene.voices.values()
        sounds = {self.resolve_topic_name(v.audio_topic) for v in voices if v.audio_topic}
        ours = self.resolve_topic_name("vfoa") + "/"
        for topic, types in self.get_topic_names_and_types():
            if topic not in self._feeds and (topic in sounds or topic.startswith(ours)):
                self._listen(topic, types[0])
        for topic in sounds - set(self._feeds):
            self.report_problem(
                topic,
                f"No sound comes on {topic}. Start its audio driver, and check that its type is "
                "one of those in docs/speech.md, and installed.",
            )

    def stop(self) -> None:
        if self._sound is not None:
            self._sound.close()

    def _listen(self, topic: str, type_name: str) -> None:
        topic = self.resolve_topic_name(topic)
        if (route := speech_route(self._stage, self.scene, topic, type_name)) is None:
            return
        package, _, kind = type_name.split("/")
        try:
            message_type = getattr(importlib.import_module(f"{package}.msg"), kind)
        except (ImportError, AttributeError):
            return
        # Speech needs only the name of a target; the maps node knows where it is.
        self._things[route.speaker] = Target(route.speaker, np.zeros(3), (0.0, 0.0))

        def on_message(message: Any) -> None:
            if (now_ns := self.stage_now()) is not None:
                route.deliver(message, now_ns)
            elif type_name in (
                BOOL,
                STRING,
            ):  # Unlike sound, these hold until the first frame.
                self._early.append(partial(route.deliver, message))

        self._feeds[topic] = Feed(self, topic, (message_type,), on_message).expect()

    def _on_frame(self, message: Any) -> None:
        snapshot = read_snapshot(message, self.stage_time(message))
        while self._early:
            self._early.popleft()(snapshot.stamp_ns)
        if self._sound is not None:
            self._sound.read_microphones()
        people = {person.name for person in snapshot.people}
        things = tuple(thing for name, thing in self._things.items() if name not in people)
        heard = self._stage.process(replace(snapshot, targets=things))
        speakers: list[Person | Target] = [*heard.people, *heard.targets]
        speaking = [speaker.name for speaker in speakers if speaker.speaking]
        silent = [speaker.name for speaker in speakers if speaker.speaking is False]
        self._output.publish(msg.Speakers(header=message.header, speaking=speaking, silent=silent))
        self.frame_done(message.header)
