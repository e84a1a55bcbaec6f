"""Brings the sound of the scene's voices to the speech stage: microphones, topics and videos."""

import importlib
import time
from functools import partial
from typing import Any

import numpy as np

from vfoa_ros import msg
from vfoa_ros.graph import topics
from vfoa_ros.nodes.runtime import qos
from vfoa_ros.nodes.runtime.base import StageNode
from vfoa_ros.perception.speech.stage import SOUND_TRACK, SpeechStage
from vfoa_ros.sources.audio.messages import AUDIO_TYPES, AudioDecoder
from vfoa_ros.sources.audio.microphone import Microphone
from vfoa_ros.sources.stamps import stamp_ns


class SoundInput:
    def __init__(self, node: StageNode, stage: SpeechStage) -> None:
        self._node = node
        self._stage = stage
        voices = node.scene.voices.values()
        self._awaited = {voice.audio_topic: voice for voice in voices if voice.audio_topic}
        channels: dict[str, int] = {}
        for voice in voices:
            if name := voice.microphone:
                channels[name] = max(channels.get(name, 1), voice.channels, voice.channel + 1)
        self._microphones = {name: Microphone(name, count) for name, count in channels.items()}
        node.subscribe(msg.Sound, topics.SOUND, self._on_sound_track, qos.EVENTS)

    def follow(self) -> None:
        """Subscribe to each audio topic once its publisher shows which type it has."""
        for topic, voice in list(self._awaited.items()):
            offers = self._node.get_publishers_info_by_topic(self._node.resolve_topic_name(topic))
            if not offers:
                self._node.report_problem(
                    topic, f"Nobody publishes {topic}. Start its audio driver."
                )
            elif (message_type := self._message_type(topic, offers[0].topic_type)) is not None:
                on_audio = partial(
                    self._on_audio, topic, AudioDecoder(voice.sample_rate, voice.channels)
                )
                self._node.subscribe(message_type, topic, on_audio, qos.FROM_ANYONE)
                del self._awaited[topic]

    def read_microphones(self) -> None:
        shift_ns = (self._node.stage_now() or 0) - time.time_ns()
        for name, microphone in self._microphones.items():
            for samples, sample_rate, heard_ns in microphone.read():
                self._stage.add_audio(name, samples, sample_rate, heard_ns + shift_ns)

    def close(self) -> None:
        for microphone in self._microphones.values():
            microphone.close()

    def _message_type(self, topic: str, type_name: str) -> Any:
        package, _, name = type_name.split("/")
        if type_name not in AUDIO_TYPES:
            problem = f"is a {type_name}. Publish one of: {', '.join(AUDIO_TYPES)}."
        else:
            try:
                return getattr(importlib.import_module(f"{package}.msg"), name)
            except (ImportError, AttributeError):
                problem = f"is a {type_name}. Install {package}, and source it."
        self._node.report_problem(topic, f"{topic} cannot be heard: it {problem}", is_error=True)
        return None

    def _on_audio(self, topic: str, decoder: AudioDecoder, message: Any) -> None:
        if (now_ns := self._node.stage_now()) and (block := decoder.decode(message, now_ns)):
            self._stage.add_audio(topic, *block)

    def _on_sound_track(self, message: Any) -> None:
        samples = np.frombuffer(message.samples, np.float32).reshape(-1, message.channels)
        heard_ns = stamp_ns(message) + self._node.stage_offset_ns
        self._stage.add_audio(SOUND_TRACK, samples, message.sample_rate, heard_ns)
