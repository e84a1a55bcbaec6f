"""The speech stage: who speaks, from Bool topics, a robot's sentences, and sound."""

from collections import defaultdict
from typing import TYPE_CHECKING, Any

from numpy.typing import NDArray

from vfoa_ros.core.errors import InputError
from vfoa_ros.core.records import Snapshot
from vfoa_ros.perception.speech.mouths import Mouths
from vfoa_ros.perception.speech.sentences import Sentences
from vfoa_ros.perception.speech.status import SpeakingStatus

if TYPE_CHECKING:
    from vfoa_ros.core.scene import Scene, VoiceSpec
    from vfoa_ros.perception.speech.voice import VoiceChannel

SOUND_TRACK = "sound track"
"""The input that stands in for every microphone and audio topic while a video is the source."""


def input_of(voice: "VoiceSpec") -> str | None:
    """The name of a voice's input, for `add_audio`. None if only its sentences are given."""
    if voice.microphone or voice.audio_topic:
        return voice.microphone or voice.audio_topic
    return None if voice.text_topic and "channel" not in voice.model_fields_set else SOUND_TRACK


class SpeechStage:
    """A Bool outranks a robot's sentence, which outranks sound. Stamps are on the frames' clock.

    Of a speaker about whom nothing current is known, the snapshot keeps what it came with.
    """

    def __init__(self, scene: "Scene") -> None:
        self._voices = scene.voices
        self._statuses: defaultdict[str, SpeakingStatus] = defaultdict(SpeakingStatus)
        self._sentences: defaultdict[str, Sentences] = defaultdict(Sentences)
        self._channels: dict[tuple[str, int], VoiceChannel] = {}
        self._mouths = Mouths()

    def set_status(self, name: str, speaking: bool, stamp_ns: int) -> None:
        self._statuses[name].set(speaking, stamp_ns)

    def add_sentence(self, name: str, text: str, stamp_ns: int) -> None:
        self._sentences[name].add(text, stamp_ns)

    def add_audio(
        self, input_name: str, samples: NDArray[Any], sample_rate: int, stamp_ns: int
    ) -> None:
        """Samples (n, channels), the first at `stamp_ns`: integers, or floats within ±1."""
        # The detector and FFmpeg are loaded only by a process that hears sound.
        from vfoa_ros.perception.speech.voice import VoiceChannel

        for channel, names in self._speakers_by_channel(input_name).items():
            if channel >= samples.shape[1]:
                raise InputError(
                    f"The scene gives '{names[0]}' channel {channel}, but the last channel of "
                    f"'{input_name}' is {samples.shape[1] - 1}. Channels count from 0."
                )
            if (input_name, channel) not in self._channels:
                self._channels[input_name, channel] = VoiceChannel()
            self._channels[input_name, channel].add(samples[:, channel], sample_rate, stamp_ns)

    def process(self, snapshot: Snapshot) -> Snapshot:
        told = {
            name: self._told(name, snapshot.stamp_ns)
            for name in {*self._statuses, *self._sentences}
        }
        known = {name: speaking for name, speaking in told.items() if speaking is not None}
        # A robot that is told what to say is silent between its sentences.
        robots = {*self._sentences, *(name for name, v in self._voices.items() if v.text_topic)}
        speaking = dict.fromkeys(robots, False) | self._heard(snapshot, known, robots) | known
        return snapshot.with_speaking(speaking) if speaking else snapshot

    def _told(self, name: str, stamp_ns: int) -> bool | None:
        status = self._statuses[name].at(stamp_ns) if name in self._statuses else None
        sentence = self._sentences[name].at(stamp_ns) if name in self._sentences else None
        # A lone "false" from before the sentence was sent says nothing about that sentence.
        if sentence and not (status and (status.repeated or status.stamp_ns > sentence.sent_ns)):
            return True
        return None if status is None else status.speaking

    def _heard(
        self, snapshot: Snapshot, known: dict[str, bool], robots: set[str]
    ) -> dict[str, bool]:
        if self._channels:
            self._mouths.observe(snapshot)
        now_ns = snapshot.stamp_ns
        # A robot's loudspeaker reaches every microphone in the room.
        loudspeaker = any(
            known.get(name) for name in {*robots, *(t.name for t in snapshot.targets)}
        )
        heard: dict[str, bool | None] = {}
        for (input_name, number), channel in self._channels.items():
            names = self._speakers_by_channel(input_name)[number]
            voiced = channel.voiced(now_ns)
            if voiced and not any(
                channel.only_overhears(c, now_ns)
                for c in self._channels.values()
                if c is not channel
            ):
                explained = loudspeaker or any(known.get(name) for name in names)
                heard |= self._mouths.attribute([n for n in names if n not in known], explained)
            elif voiced is not None:
                heard |= dict.fromkeys(names, False)
        return {name: speaking for name, speaking in heard.items() if speaking is not None}

    def _speakers_by_channel(self, input_name: str) -> dict[int, list[str]]:
        speakers: dict[int, list[str]] = {}
        for name, voice in self._voices.items():
            if (own_input := input_of(voice)) and input_name in (own_input, SOUND_TRACK):
                speakers.setdefault(voice.channel, []).append(name)
        return speakers
