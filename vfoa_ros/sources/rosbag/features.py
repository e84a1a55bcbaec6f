"""Bags of our own messages: the room frame by frame, and the marks. They need no perception."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from vfoa_ros.bags.reader import Bag, is_bag
from vfoa_ros.core.errors import InputError
from vfoa_ros.core.records import Mark, Snapshot
from vfoa_ros.sources.our_messages import read_mark, read_snapshot
from vfoa_ros.sources.source import check_duration
from vfoa_ros.sources.stamps import RisingStamps, stamp_ns

_SNAPSHOT_TYPE = "vfoa_ros/msg/Snapshot"
_MARK_TYPE = "vfoa_ros/msg/Mark"
_ROOM = "vfoa/room"


class FeatureRecording:
    """`marks` and `warnings` are complete once `snapshots` has been read."""

    def __init__(self, path: Path) -> None:
        self.marks: list[Mark] = []
        self.warnings: list[str] = []
        self.snapshots = self._read(_bag_path(path))

    def _read(self, path: Path) -> Iterator[Snapshot]:
        with Bag(path) as bag:
            rooms = _room_topics(bag)
            if len(rooms) != 1:
                raise InputError(
                    f"{path} must hold one /{_ROOM} topic, and has {', '.join(rooms) or 'none'}. "
                    "Record each room into a bag of its own."
                )
            prefix = rooms[0].removesuffix("room")
            marks = [n for n, t in bag.topics.items() if t.type == _MARK_TYPE and prefix in n]
            stamps, offset_ns, first_ns, last_ns = RisingStamps(), 0, None, 0
            early = []
            for topic, log_ns, message in bag.decoded([*rooms, *marks]):
                stamp = stamp_ns(message)
                if topic in marks:
                    if first_ns is None:
                        early.append(message)
                    else:
                        self._add_mark(message, stamp + offset_ns if stamp else last_ns)
                    continue
                last_ns = stamps.next(stamp, log_ns)
                offset_ns = last_ns - stamp
                if first_ns is None:
                    first_ns = last_ns
                    for mark in early:
                        self._add_mark(mark, first_ns)
                check_duration(str(path), (last_ns - first_ns) / 1e9)
                yield read_snapshot(message, last_ns)
            self.warnings += bag.warnings

    def _add_mark(self, message: Any, at_ns: int) -> None:
        try:
            self.marks.append(read_mark(message, at_ns))
        except ValueError as error:
            self.warnings.append(f"A mark was left out: {error}")


def is_feature_bag(path: Path) -> bool:
    if not is_bag(_bag_path(path)):
        return False
    with Bag(_bag_path(path)) as bag:
        return bool(_room_topics(bag))


def read_feature_bag(path: Path) -> FeatureRecording:
    return FeatureRecording(path)


def _bag_path(path: Path) -> Path:
    if path.name == "metadata.yaml":
        return path.parent
    return path / "bag" if (path / "bag").is_dir() else path


def _room_topics(bag: Bag) -> list[str]:
    return [n for n, t in bag.topics.items() if t.type == _SNAPSHOT_TYPE and n.endswith(_ROOM)]
