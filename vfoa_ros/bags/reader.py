"""Reading the messages of a ROS 1 bag, or of a rosbag2 in MCAP or SQLite, whole or cut short."""

import re
from collections.abc import Collection, Iterator
from contextlib import ExitStack, closing
from functools import cached_property
from pathlib import Path
from typing import Any

import zstandard
from rosbags.serde import SerdeError
from rosbags.typesys import Stores, TypesysError, get_types_from_msg, get_typestore
from rosbags.typesys.store import Typestore

from vfoa_ros.bags.mcap_file import McapFile
from vfoa_ros.bags.records import MAX_RECORD_BYTES, ROS1_SUFFIX, BagMessage, StorageFile, Topic
from vfoa_ros.bags.sqlite_file import SqliteFile, connect
from vfoa_ros.bags.unpacking import Unpacker
from vfoa_ros.core.errors import InputError

_ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"


def is_bag(path: Path) -> bool:
    return bool(_storage_paths(path)) or (path / "metadata.yaml").is_file()


class Bag:
    """The storage files are the authority, since a killed recorder writes no metadata.yaml."""

    def __init__(self, path: Path) -> None:
        self.path = path
        paths = _storage_paths(path)
        if not paths:
            raise InputError(
                f"{path} holds no .mcap or .db3 file. Give a rosbag2 folder, or a ROS 1 .bag file."
            )
        self._is_ros1 = paths[0].suffix.lower() == ROS1_SUFFIX
        self._cleanup = ExitStack()
        self._unpacker = Unpacker(self._cleanup)
        self._unfinished = path.is_dir() and not (path / "metadata.yaml").is_file()
        self._unreadable = False
        try:
            self._files = self._open_files(paths)
        except BaseException:
            self.close()
            raise
        self.topics: dict[str, Topic] = {}
        """Those that have messages."""
        for topic in (topic for file in self._files for topic in file.topics if topic.messages):
            before = self.topics[topic.name].messages if topic.name in self.topics else 0
            self.topics[topic.name] = topic._replace(messages=before + topic.messages)

    @property
    def warnings(self) -> list[str]:
        """Complete once the messages have been read."""
        found = []
        if any(file.cut_short for file in self._files[:-1]):
            found.append("The bag has a gap: its recorder was cut short, and then went on.")
        if self._unfinished or self._files[-1].cut_short:
            found.append(
                "The bag is cut short: its recorder did not finish it. It was read up to the cut."
            )
        if self._unreadable or self._unpacker.damaged or any(file.damaged for file in self._files):
            found.append("The bag is damaged: some of its messages could not be read.")
        return found

    @property
    def last_log_ns(self) -> int:
        return max(file.last_log_ns() for file in self._files)

    def messages(self, topics: Collection[str], from_log_ns: int = 0) -> Iterator[BagMessage]:
        """Serialized messages in the order of recording, which a clock that steps cannot upset."""
        for file in self._files:
            if any(topic.name in topics for topic in file.topics):
                yield from file.messages(topics, from_log_ns)

    def decoded(
        self, topics: Collection[str], from_log_ns: int = 0
    ) -> Iterator[tuple[str, int, Any]]:
        """Topic, time of recording and message. Damaged messages are left out, with a warning."""
        for topic in topics:
            self._learn_type(self.topics[topic])
        types = self._types
        deserialize = types.deserialize_ros1 if self._is_ros1 else types.deserialize_cdr
        for topic, log_ns, data in self.messages(topics, from_log_ns):
            try:
                if not self._is_ros1 and data[:4] == _ZSTD_MAGIC:
                    data = zstandard.ZstdDecompressor().stream_reader(data).read(_size_of(data))
                message = deserialize(data, self.topics[topic].type)
            except (SerdeError, zstandard.ZstdError):
                self._unreadable = True
                continue
            yield topic, log_ns, message

    def close(self) -> None:
        self._cleanup.close()

    def __enter__(self) -> "Bag":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @cached_property
    def _types(self) -> Typestore:
        return get_typestore(Stores.ROS1_NOETIC if self._is_ros1 else Stores.ROS2_JAZZY)

    def _learn_type(self, topic: Topic) -> None:
        if topic.type in self._types.fielddefs:
            return
        try:
            parts = get_types_from_msg(topic.definition, topic.type) if topic.definition else {}
            self._types.register({k: v for k, v in parts.items() if k not in self._types.fielddefs})
            self._types.get_msgdef(topic.type)
        except (TypesysError, KeyError):
            raise InputError(
                f"{self.path} does not define {topic.type}, the type of {topic.name}. "
                "Record with `--storage mcap`, which stores the definitions."
            ) from None

    def _open_files(self, paths: list[Path]) -> list[StorageFile]:
        files = []
        for path in paths:
            try:
                files.append(self._open_file(path))
            except InputError:
                # The recorder may have died just as it began the next file.
                if not files or path != paths[-1]:
                    raise
                self._unfinished = True
        return files

    def _open_file(self, path: Path) -> StorageFile:
        if self._is_ros1:
            from vfoa_ros.bags.ros1_file import Ros1File

            return self._cleanup.enter_context(closing(Ros1File(path)))
        if _storage_suffix(path) == ".db3":
            return SqliteFile(path, self._unpacker.opener(path, connect))
        return McapFile(path, self._unpacker.opener(path, lambda plain: plain.open("rb")))


def _size_of(packed: bytes | memoryview) -> int:
    size = zstandard.frame_content_size(packed)
    return size if 0 <= size < MAX_RECORD_BYTES else MAX_RECORD_BYTES


def _storage_suffix(path: Path) -> str:
    return Path(path.name.removesuffix(".zstd")).suffix.lower()


def _storage_paths(path: Path) -> list[Path]:
    """In the order of their numbers, so that part 10 follows part 9."""
    # ROS 1 bags in one folder are separate recordings.
    if path.suffix.lower() == ROS1_SUFFIX and path.is_file():
        return [path]
    found = [
        file
        for file in (path.iterdir() if path.is_dir() else [path])
        if _storage_suffix(file) in (".mcap", ".db3")
        and file.is_file()
        and not file.name.startswith(".")
    ]
    # While a part is being compressed it exists twice, and the plain one is whole.
    found = [file for file in found if file.with_suffix("") not in found]
    return sorted(found, key=lambda f: re.sub(r"\d+", lambda n: n[0].zfill(20), f.name))
