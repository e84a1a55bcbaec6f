"""The speech stage offline: fed from a video's sound track, or from the topics of a bag."""

import re
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing
from functools import partial
from itertools import chain
from pathlib import Path

from vfoa_ros.bags.reader import Bag, is_bag
from vfoa_ros.core.errors import InputError
from vfoa_ros.core.records import Snapshot
from vfoa_ros.core.scene import Scene
from vfoa_ros.graph.topics import token
from vfoa_ros.perception.speech.stage import SOUND_TRACK, SpeechStage, input_of
from vfoa_ros.sources.audio.blocks import sound_track
from vfoa_ros.sources.audio.messages import AUDIO_TYPES, AudioDecoder
from vfoa_ros.sources.rosbag.topics import IMAGE_TYPES

Warn = Callable[[str], None]
Inputs = Generator[tuple[int, Callable[[], None]], None, None]
"""In order of time, the stamp of each input and the call that hands it to the stage."""

_STATUS_TOPIC = re.compile(r"(?:^|/)vfoa/(\w+)/speaking$")
# A first frame that is further than this from its recording was stamped by another clock.
_SAME_CLOCK_NS = 1_000_000_000


def with_recorded_speech(
    snapshots: Iterable[Snapshot], path: Path, scene: Scene, warn: Warn
) -> Iterator[Snapshot]:
    """The snapshots of a video or an image bag, with `speaking` as the live node would fill it."""
    snapshots = iter(snapshots)
    first = next(snapshots, None)
    if first is None:
        return
    stage = SpeechStage(scene)
    if is_bag(path):
        inputs = _bag_inputs(stage, path, scene, first.stamp_ns, warn)
    else:
        inputs = _video_inputs(stage, path, scene, warn)
    with closing(inputs):
        upcoming = next(inputs, None)
        for snapshot in chain([first], snapshots):
            while upcoming is not None and upcoming[0] <= snapshot.stamp_ns:
                upcoming[1]()
                upcoming = next(inputs, None)
            yield stage.process(snapshot)


def _video_inputs(stage: SpeechStage, path: Path, scene: Scene, warn: Warn) -> Inputs:
    if not any(map(input_of, scene.voices.values())):
        return
    block = None
    for block in sound_track(path):
        yield block.stamp_ns, partial(stage.add_audio, SOUND_TRACK, *block)
    if block is None:
        warn("The scene has voices, but the video has no sound, so speech is unknown.")


def _bag_inputs(stage: SpeechStage, path: Path, scene: Scene, first_ns: int, warn: Warn) -> Inputs:
    with Bag(path) as bag:
        names = {token(name): name for name in (*scene.people, *scene.targets)}
        statuses = {
            topic.name: names.get(match[1], match[1])
            for topic in bag.topics.values()
            if topic.type == "std_msgs/msg/Bool" and (match := _STATUS_TOPIC.search(topic.name))
        }
        sentences = {
            found: name
            for name, topic in scene.text_topics().items()
            if (found := _find(bag, topic, ["std_msgs/msg/String"]))
        }
        sounds: dict[str, tuple[str, AudioDecoder]] = {}
        for name, voice in scene.voices.items():
            if voice.audio_topic and (sound := _find(bag, voice.audio_topic, AUDIO_TYPES)):
                sounds[sound] = voice.audio_topic, AudioDecoder(voice.sample_rate, voice.channels)
            elif name not in (*statuses.values(), *sentences.values()):
                warn(f"The bag holds nothing on the voice of '{name}'.")
        topics = [*statuses, *sentences, *sounds]
        shift_ns = _clock_shift_ns(bag, first_ns) if topics else 0
        for topic, log_ns, message in bag.decoded(topics):
            stamp_ns = log_ns + shift_ns
            if topic in statuses:
                yield stamp_ns, partial(stage.set_status, statuses[topic], message.data, stamp_ns)
            elif topic in sentences:
                yield (
                    stamp_ns,
                    partial(stage.add_sentence, sentences[topic], message.data, stamp_ns),
                )
            else:
                input_name, decoder = sounds[topic]
                try:
                    block = decoder.decode(message, stamp_ns)
                except InputError as error:
                    warn(f"Some sound on {topic} was left out. {error}")
                    continue
                if block is not None:
                    yield block.stamp_ns, partial(stage.add_audio, input_name, *block)


def _find(bag: Bag, wanted: str | None, types: Iterable[str]) -> str | None:
    """A relative name may have been recorded under any namespace."""
    for topic in bag.topics.values():
        if (
            wanted
            and topic.type in types
            and (topic.name == wanted or topic.name.endswith(f"/{wanted}"))
        ):
            return topic.name
    return None


def _clock_shift_ns(bag: Bag, first_ns: int) -> int:
    """What puts the times of recording on the frames' clock."""
    images = [topic.name for topic in bag.topics.values() if topic.type in IMAGE_TYPES]
    shift_ns = first_ns - next(bag.messages(images)).log_ns
    return shift_ns if abs(shift_ns) > _SAME_CLOCK_NS else 0
