"""A video's sound track, published in step with its frames."""

from array import array
from collections.abc import Iterator
from pathlib import Path

from std_msgs.msg import Header

from vfoa_ros import msg
from vfoa_ros.bags.reader import is_bag
from vfoa_ros.core.pcm import as_float
from vfoa_ros.graph import topics
from vfoa_ros.nodes.runtime import qos
from vfoa_ros.nodes.runtime.base import StageNode
from vfoa_ros.nodes.runtime.convert import time_message
from vfoa_ros.sources.audio.blocks import AudioBlock, sound_track

_STALE_NS = 10**9


class SoundOutput:
    def __init__(self, node: StageNode, path: Path) -> None:
        self._path = path
        self._publisher = node.create_publisher(msg.Sound, topics.SOUND, qos.EVENTS)
        self._position_ns: int | None = None
        self._blocks: Iterator[AudioBlock] = iter(())
        self._next: AudioBlock | None = None

    def publish_until(self, position_ns: int, stamp_ns: int) -> None:
        """The sound up to a frame, given its place in the video and its stamp as published."""
        if self._position_ns is None or position_ns < self._position_ns:
            self._blocks = iter(()) if is_bag(self._path) else sound_track(self._path)
            self._next = next(self._blocks, None)
        self._position_ns = position_ns
        while (block := self._next) is not None and block.stamp_ns <= position_ns:
            if position_ns - block.stamp_ns < _STALE_NS:  # After a restart, most is long past.
                self._publish(block, stamp_ns + block.stamp_ns - position_ns)
            self._next = next(self._blocks, None)

    def _publish(self, block: AudioBlock, stamp_ns: int) -> None:
        message = msg.Sound(
            header=Header(stamp=time_message(stamp_ns)),
            sample_rate=block.sample_rate,
            channels=block.samples.shape[1],
            samples=array("f", as_float(block.samples).tobytes()),
        )
        self._publisher.publish(message)
