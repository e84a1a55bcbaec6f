"""Reading a ROS 1 bag, with rosbags."""

import struct
from collections.abc import Collection, Iterator
from pathlib import Path

from rosbags.rosbag1 import Reader, ReaderError

from vfoa_ros.bags.records import BagMessage, Topic
from vfoa_ros.core.errors import InputError

# rosbags asserts some of the format's rules, and passes on what its decompressors raise.
_DAMAGE = (
    ReaderError,
    AssertionError,
    struct.error,
    ValueError,
    LookupError,
    RuntimeError,
    OSError,
)


class Ros1File:
    def __init__(self, path: Path) -> None:
        self.cut_short = self.damaged = False
        self._reader = Reader(path)
        try:
            self._reader.open()
        except PermissionError:
            raise
        except _DAMAGE as error:
            raise InputError(
                f"{path} is not a ROS 1 bag that can be read ({str(error).rstrip('.')}). Check "
                "that it was copied whole. If its recorder was killed, run `rosbag reindex` on it."
            ) from None
        self.topics = [
            Topic(c.topic, c.msgtype, c.msgdef.data, c.msgcount) for c in self._reader.connections
        ]

    def last_log_ns(self) -> int:
        return self._reader.end_time

    def messages(self, topics: Collection[str], from_log_ns: int = 0) -> Iterator[BagMessage]:
        wanted = [c for c in self._reader.connections if c.topic in topics]
        try:
            for connection, log_ns, data in self._reader.messages(wanted, from_log_ns):
                yield BagMessage(connection.topic, log_ns, data)
        except _DAMAGE:
            self.damaged = True

    def close(self) -> None:
        self._reader.close()
