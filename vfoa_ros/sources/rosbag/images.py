"""Frames from the camera topics of a rosbag."""

from collections import deque
from collections.abc import Generator, Iterator
from functools import cached_property, partial
from pathlib import Path
from typing import Any, NamedTuple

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
from vfoa_ros.sources.source import FileSource, PendingFrame
from vfoa_ros.sources.stamps import RisingStamps, stamp_ns

# Nobody waits for a bag, so colour can wait longer than live for depth that is slow to compress.
_PATIENCE_FRAMES = 15
# How much an image's delay between its stamp and its recording may differ from the first one's.
_DELAY_SLACK_NS = 400_000_000


class Arrival(NamedTuple):
    log_ns: int
    message: Any

    @property
    def stamp_ns(self) -> int:
        return stamp_ns(self.message) or self.log_ns


class ImageBagSource(FileSource):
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
        self._has_looked_ahead = False
        self._color_problem: InputError | None = None
        self._repairs = 0

    @property
    def duration_s(self) -> float:
        return max(0.0, (self._bag.last_log_ns - self._first.log_ns) / 1e9)

    def pending(self, from_ns: int | None = None) -> Generator[PendingFrame, None, None]:
        if not self._has_looked_ahead:
            self._look_ahead_for_intrinsics()
        stamps = RisingStamps()
        for image, depth in self._pairs(self._log_time_before(from_ns)):
            stamp = stamps.next(image.stamp_ns, image.log_ns)
            self._repairs = stamps.repairs
            yield PendingFrame(stamp, partial(self._frame, stamp, image.message, depth))

    def _frames(self) -> Generator[Frame, None, None]:
        frames = with_depth = 0
        for frame in super()._frames():
            frames, with_depth = frames + 1, with_depth + (frame.depth is not None)
            yield frame
        problem = self._color_problem
        if not frames:
            raise InputError(f"No image on {self.topics.color} can be decoded. {problem or ''}")
        for warning in self._bag.warnings:
            self.warn(warning)
        if problem:
            self.warn(f"Some colour images were left out. {problem}")
        if self._repairs:
            self.warn(
                f"The stamps of {self._repairs} images repeat, jump or go backwards. "
                "The times at which they were recorded bridge those places."
            )
        if self.topics.depth and with_depth < 0.9 * frames:
            self.warn(f"Only {with_depth} of {frames} colour images have a depth image.")

    def _frame(self, stamp: int, image: Any, depth: Any) -> Frame | None:
        try:
            color = decode_color(image)
        except InputError as error:
            self._color_problem = error
            return None
        camera = self._lens.camera(color.shape[1], color.shape[0])
        return Frame(stamp, color, camera, self._depth(depth))

    @cached_property
    def _first(self) -> Arrival:
        first = self._image_at(0)
        assert first is not None  # The topic was chosen by its first message.
        return first

    def _image_at(self, log_ns: int) -> Arrival | None:
        for _, found_ns, message in self._bag.decoded([self.topics.color], log_ns):
            return Arrival(found_ns, message)
        return None

    def _log_time_before(self, from_ns: int | None) -> int:
        """Where to begin reading. Once a clock has jumped, only the start gives true stamps."""
        if from_ns is None or from_ns <= self._first.stamp_ns + _DELAY_SLACK_NS:
            return 0
        delay_ns = self._first.log_ns - self._first.stamp_ns
        log_ns, lead_ns = min(from_ns + delay_ns, self._bag.last_log_ns), _DELAY_SLACK_NS
        while log_ns - lead_ns > self._first.log_ns:
            if image := self._image_at(log_ns - lead_ns):
                if abs(image.log_ns - image.stamp_ns - delay_ns) > _DELAY_SLACK_NS:
                    break
                if image.stamp_ns <= from_ns:
                    return log_ns - lead_ns
            lead_ns *= 4  # The images have a gap here.
        return 0

    def _look_ahead_for_intrinsics(self) -> None:
        """So that the frames before a late camera_info have the true lens too."""
        self._has_looked_ahead = True
        for _, _, info in self._bag.decoded([self.topics.info] if self.topics.info else []):
            if self._lens.update(info):
                return

    def _pairs(self, from_log_ns: int) -> Iterator[tuple[Arrival, Any]]:
        ready: deque[tuple[Arrival, Any]] = deque()
        pairer: OptionalPairer[Arrival, Any] = OptionalPairer(
            lambda color, depth: ready.append((color, depth)),
            COLOR_DEPTH_TOLERANCE_NS,
            partial(StampPairer, backlog=_PATIENCE_FRAMES + 1),
            _PATIENCE_FRAMES if self.topics.depth else 0,
            DEPTH_REACH_NS,
        )
        names = [name for name in (self.topics.color, self.topics.depth, self.topics.info) if name]
        for topic, log_ns, message in self._bag.decoded(names, from_log_ns):
            arrival = Arrival(log_ns, message)
            if topic == self.topics.color:
                pairer.add_first(arrival.stamp_ns, arrival)
            elif topic == self.topics.depth:
                pairer.add_second(arrival.stamp_ns, message)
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
