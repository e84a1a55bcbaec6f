"""What a bag holds, whichever way it is stored."""

from collections.abc import Collection, Iterator
from typing import NamedTuple, Protocol

ROS1_SUFFIX = ".bag"
ROSBAG2_SUFFIXES = (".mcap", ".db3", ".zstd")
BAG_SUFFIXES = (*ROSBAG2_SUFFIXES, ROS1_SUFFIX)
MAX_RECORD_BYTES = 512_000_000


class Topic(NamedTuple):
    name: str
    type: str
    """Such as `sensor_msgs/msg/Image`."""
    definition: str
    """The type's .msg text with those of its parts, or empty if the bag has none."""
    messages: int


class BagMessage(NamedTuple):
    topic: str
    log_ns: int
    """When the recorder received it."""
    data: bytes | memoryview
    """CDR, or ROS 1's serialization."""


class StorageFile(Protocol):
    cut_short: bool
    damaged: bool
    """May turn true while messages are read."""

    @property
    def topics(self) -> list[Topic]: ...

    def last_log_ns(self) -> int: ...

    def messages(self, topics: Collection[str], from_log_ns: int = 0) -> Iterator[BagMessage]:
        """It may begin earlier than `from_log_ns`."""
