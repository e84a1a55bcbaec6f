"""Says for each frame who speaks, from Bool topics, a robot's sentences, and sound."""

import re
from collections import deque
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from std_msgs.msg import Bool, String

from vfoa_ros import msg
from vfoa_ros.core.records import Person, Target
from vfoa_ros.graph import topics
from vfoa_ros.nodes.runtime import qos
from vfoa_ros.nodes.runtime.base import StageNode
from vfoa_ros.nodes.runtime.feed import Feed
from vfoa_ros.perception.speech.stage import SpeechStage
from vfoa_ros.sources.our_messages import read_snapshot


class SpeechNode(StageNode):
    uses = ("scene",)

    def start(self) -> None:
        self._stage = SpeechStage(self.scene)
        self._names = {topics.token(n): n for n in (*self.scene.people, *self.scene.targets)}
        self._listened: set[str] = set()
        self._feeds: list[Feed] = []
        self._things: tuple[Target, ...] = ()
        self._early: deque[Callable[[int], None]] = deque(maxlen=100)
        self._sound = None
        if self.scene.voices:
            from vfoa_ros.nodes.audio.input import SoundInput

            self._sound = SoundInput(self, self._stage)
        for token in self._names:
            self._listen(token)
        for name, topic in self.scene.text_topics().items():
            self._ingest(String, topic, partial(self._stage.add_sentence, name))
        self._output = self.create_publisher(msg.Speakers, topics.SPEAKERS, qos.FRAMES)
        self.subscribe(msg.Snapshot, topics.GAZES, self._on_frame)

    def tick(self) -> None:
        for feed in self._feeds:
            feed.follow()

    def each_second(self) -> None:
        """Visitors, and targets that were added live, are known only by their topics."""
        pattern = re.compile(re.escape(self.resolve_topic_name("vfoa")) + r"/(\w+)/speaking")
        for topic, _ in self.get_topic_names_and_types():
            if (match := pattern.fullmatch(topic)) and match[1] not in self._listened:
                self._listen(match[1])
        if self._sound is not None:
            self._sound.follow()

    def stop(self) -> None:
        if self._sound is not None:
            self._sound.close()

    def _listen(self, token: str) -> None:
        self._listened.add(token)
        name = self._names.get(token, token)
        # Speech needs only the name of a target; the maps node knows where it is.
        self._things += (Target(name, np.zeros(3), (0.0, 0.0)),)
        self._ingest(Bool, f"vfoa/{token}/speaking", partial(self._stage.set_status, name))

    def _ingest(self, message_type: Any, topic: str, add: Callable[[Any, int], None]) -> None:
        def on_message(message: Any) -> None:
            if (now_ns := self.stage_now()) is None:
                self._early.append(partial(add, message.data))
            else:
                add(message.data, now_ns)

        self._feeds.append(Feed(self, topic, (message_type,), on_message).expect())

    def _on_frame(self, message: Any) -> None:
        snapshot = read_snapshot(message, self.stage_time(message))
        while self._early:
            self._early.popleft()(snapshot.stamp_ns)
        if self._sound is not None:
            self._sound.read_microphones()
        people = {person.name for person in snapshot.people}
        things = tuple(thing for thing in self._things if thing.name not in people)
        heard = self._stage.process(replace(snapshot, targets=things))
        speakers: list[Person | Target] = [*heard.people, *heard.targets]
        speaking = [speaker.name for speaker in speakers if speaker.speaking]
        silent = [speaker.name for speaker in speakers if speaker.speaking is False]
        self._output.publish(msg.Speakers(header=message.header, speaking=speaking, silent=silent))
        self.frame_done(message.header)
