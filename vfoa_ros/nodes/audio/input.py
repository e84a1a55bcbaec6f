"""Brings the sound of the scene's voices to the speech stage: microphones and videos."""

import time
from typing import Any

import numpy as np

from vfoa_ros import msg
from vfoa_ros.graph import topics
from vfoa_ros.nodes.runtime import qos
from vfoa_ros.nodes.runtime.base import StageNode
from vfoa_ros.perception.speech.stage import SOUND_TRACK, SpeechStage
from vfoa_ros.sources.audio.microphone import Microphone
from vfoa_ros.sources.stamps import stamp_ns


class SoundInput:
    def __init__(self, node: StageNode, stage: SpeechStage) -> None:
        self._node = node
        self._stage = stage
        voices = node.scene.voices.values()
        channels: dict[str, int] = {}
        for voice in voices:
            if name := voice.microphone:
                channels[name] = max(channels.get(name, 1), voice.channels, voice.channel + 1)
        self._microphones = {name: Microphone(name, count) for name, count in channels.items()}
        node.subscribe(msg.Sound, topics.SOUND, self._on_sound_track, qos.EVENTS)

    def read_microphones(self) -> None:
        shift_ns = (self._node.stage_now() or 0) - time.time_ns()
        for name, microphone in self._microphones.items():
            for samples, sample_rate, heard_ns in microphone.read():
                self._stage.add_audio(name, samples, sample_rate, heard_ns + shift_ns)

    def close(self) -> None:
        for microphone in self._microphones.values():
            microphone.close()

    def _on_sound_track(self, message: Any) -> None:
        samples = np.frombuffer(message.samples, np.float32).reshape(-1, message.channels)
        heard_ns = stamp_ns(message) + self._node.stage_offset_ns
        self._stage.add_audio(SOUND_TRACK, samples, message.sample_rate, heard_ns)
