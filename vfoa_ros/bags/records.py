"""What a bag holds, whichever way it is stored."""

from collections.abc import Collection, Iterator
from typing import NamedTuple, Protocol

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
    """CDR."""


class StorageFile(Protocol):
    cut_short: bool
    damaged: bool
    """May turn true while messages are read."""

    @property
    def topics(self) -> list[Topic]: ...

    def messages(self, topics: Collection[str]) -> Iterator[BagMessage]: ...
