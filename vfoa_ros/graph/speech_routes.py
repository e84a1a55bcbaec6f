"""Which topic tells the speech stage what, in a running graph and in a bag alike."""

import re
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple

from vfoa_ros.graph.topics import token
from vfoa_ros.perception.speech.stage import SpeechStage

if TYPE_CHECKING:
    from vfoa_ros.core.scene import Scene, VoiceSpec

BOOL, STRING = "std_msgs/msg/Bool", "std_msgs/msg/String"
_STATUS_TOPIC = re.compile(r"(?:^|/)vfoa/(\w+)/speaking$")


class SpeechRoute(NamedTuple):
    speaker: str
    deliver: Callable[[Any, int], None]
    """Takes a message, and its arrival on the frames' clock."""


def speech_route(
    stage: SpeechStage, scene: "Scene", topic: str, type_name: str
) -> SpeechRoute | None:
    """None for a topic that says nothing of speech. A relative name matches in any namespace."""

    def is_topic(wanted: str | None) -> bool:
        return bool(wanted) and (topic == wanted or topic.endswith(f"/{wanted}"))

    if type_name == BOOL and (match := _STATUS_TOPIC.search(topic)):
        names = {token(name): name for name in (*scene.people, *scene.targets)}
        name = names.get(match[1], match[1])
        return SpeechRoute(name, lambda m, at_ns: stage.set_status(name, m.data, at_ns))
    for name, wanted in scene.text_topics().items():
        if type_name == STRING and is_topic(wanted):
            return SpeechRoute(name, lambda m, at_ns: stage.add_sentence(name, m.data, at_ns))  # noqa: B023
    for name, voice in scene.voices.items():
        if is_topic(voice.audio_topic):
            return _audio_route(stage, name, voice, type_name)
    return None


def _audio_route(
    stage: SpeechStage, name: str, voice: "VoiceSpec", type_name: str
) -> SpeechRoute | None:
    # FFmpeg is loaded only by a process that hears sound.
    from vfoa_ros.sources.audio.messages import AUDIO_TYPES, AudioDecoder

    decoder = AudioDecoder(voice.sample_rate, voice.channels)

    def deliver(message: Any, at_ns: int) -> None:
        if block := decoder.decode(message, at_ns):
            stage.add_audio(voice.audio_topic or "", *block)

    return SpeechRoute(name, deliver) if type_name in AUDIO_TYPES else None
