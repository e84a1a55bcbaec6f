"""The speech stage offline: fed from a video's sound track, or from the topics of a bag."""

from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

from vfoa_ros.bags.reader import Bag, is_bag
from vfoa_ros.core.errors import InputError
from vfoa_ros.core.pairing import clock_shift_ns
from vfoa_ros.core.records import Snapshot
from vfoa_ros.core.scene import Scene
from vfoa_ros.graph.speech_routes import speech_route
from vfoa_ros.perception.speech.stage import SOUND_TRACK, SpeechStage, input_of
from vfoa_ros.sources.audio.blocks import sound_track
from vfoa_ros.sources.rosbag.topics import IMAGE_TYPES

Warn = Callable[[str], None]
Inputs = Generator[tuple[int, Callable[[], None]], None, None]
"""In order of time, the stamp of each input and the call that hands it to the stage."""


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
    def deliver(topic: str, message: Any, at_ns: int) -> None:
        try:
            routes[topic].deliver(message, at_ns)
        except InputError as error:
            warn(f"Some sound on {topic} was left out. {error}")

    with Bag(path) as bag:
        routes = {
            name: route
            for name, topic in bag.topics.items()
            if (route := speech_route(stage, scene, name, topic.type))
        }
        speakers = {route.speaker for route in routes.values()}
        sounds = {scene.voices[name].audio_topic for name in speakers & set(scene.voices)} - {None}
        for name, voice in scene.voices.items():
            if name not in speakers and voice.audio_topic not in sounds:
                warn(f"The bag holds nothing on the voice of '{name}'.")
        images = [topic.name for topic in bag.topics.values() if topic.type in IMAGE_TYPES]
        shift_ns = clock_shift_ns(first_ns, next(bag.messages(images)).log_ns) if routes else 0
        for topic, log_ns, message in bag.decoded(routes):
            yield log_ns + shift_ns, partial(deliver, topic, message, log_ns + shift_ns)
