"""Frames from the camera topics of a rosbag."""

from collections import deque
from collections.abc import Generator, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from vfoa_ros.bags.image_messages import decode_color, decode_depth
from vfoa_ros.bags.reader import Bag
from vfoa_ros.core.errors import InputError
from vfoa_ros.core.frame import Depth, Frame
from vfoa_ros.core.pairing import (
    COLOR_DEPTH_TOLERANCE_NS,
    DEPTH_REACH_NS,
    OptionalPairer,
    StampPairer,
)
from vfoa_ros.sources.presets import CameraTopics
from vfoa_ros.sources.rosbag.lens import Lens
from vfoa_ros.sources.rosbag.topics import find_camera_topics
from vfoa_ros.sources.source import Source
from vfoa_ros.sources.stamps import RisingStamps, stamp_ns

# Nobody waits for a bag, so colour can wait longer than live for depth that is slow to compress.
_PATIENCE_FRAMES = 15

Arrival = tuple[int, Any]


class ImageBagSource(Source):
    """Stamps are those of the colour images' headers."""

    def __init__(
        self, path: Path, hfov_deg: float | None = None, topics: CameraTopics | None = None
    ) -> None:
        super().__init__(str(path))
        self._bag = Bag(path)
        try:
            self.topics, notes = find_camera_topics(self._bag, topics or CameraTopics())
        except InputError:
            self._release()
            raise
        self.warnings += [*self._bag.warnings, *notes]
        self.frame_count = self._bag.topics[self.topics.color].messages
        self._lens = Lens(self.topics.color, hfov_deg, self.warn)

    def _frames(self) -> Generator[Frame, None, None]:
        self._look_ahead_for_intrinsics()
        stamps, problem = RisingStamps(), None
        frames = with_depth = 0
        for (log_ns, image), depth_image in self._pairs():
            try:
                color = decode_color(image)
            except InputError as error:
                problem = error
                continue
            depth = self._depth(depth_image)
            frames, with_depth = frames + 1, with_depth + (depth is not None)
            camera = self._lens.camera(color.shape[1], color.shape[0])
            yield Frame(stamps.next(stamp_ns(image) or log_ns, log_ns), color, camera, depth)
        if not frames:
            raise InputError(f"No image on {self.topics.color} can be decoded. {problem or ''}")
        for warning in self._bag.warnings:
            self.warn(warning)
        if problem:
            self.warn(f"Some colour images were left out. {problem}")
        if stamps.repairs:
            self.warn(
                f"The stamps of {stamps.repairs} images repeat, jump or go backwards. "
                "The times at which they were recorded bridge those places."
            )
        if self.topics.depth and with_depth < 0.9 * frames:
            self.warn(f"Only {with_depth} of {frames} colour images have a depth image.")

    def _look_ahead_for_intrinsics(self) -> None:
        """So that the frames before a late camera_info have the true lens too."""
        for _, _, info in self._bag.decoded([self.topics.info] if self.topics.info else []):
            if self._lens.update(info):
                return

    def _pairs(self) -> Iterator[tuple[Arrival, Any]]:
        ready: deque[tuple[Arrival, Any]] = deque()
        pairer: OptionalPairer[Arrival, Any] = OptionalPairer(
            lambda color, depth: ready.append((color, depth)),
            COLOR_DEPTH_TOLERANCE_NS,
            partial(StampPairer, backlog=_PATIENCE_FRAMES + 1),
            _PATIENCE_FRAMES if self.topics.depth else 0,
            DEPTH_REACH_NS,
        )
        names = [name for name in (self.topics.color, self.topics.depth, self.topics.info) if name]
        for topic, log_ns, message in self._bag.decoded(names):
            if topic == self.topics.color:
                pairer.add_first(stamp_ns(message) or log_ns, (log_ns, message))
            elif topic == self.topics.depth:
                pairer.add_second(stamp_ns(message) or log_ns, message)
            else:
                self._lens.update(message)
            while ready:
                yield ready.popleft()
        pairer.flush()
        yield from ready

    def _depth(self, message: Any) -> Depth | None:
        try:
            return None if message is None else decode_depth(message)
        except InputError as error:
            if not any(warning.startswith("Some depth") for warning in self.warnings):
                self.warn(f"Some depth images were left out. {error}")
            return None

    def _release(self) -> None:
        self._bag.close()
