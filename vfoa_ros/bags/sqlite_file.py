"""Reading a rosbag2 SQLite file in the order it was written, as far as it is intact."""

import sqlite3
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from contextlib import AbstractContextManager, closing, suppress
from pathlib import Path
from typing import Any

from vfoa_ros.bags.records import BagMessage, Topic
from vfoa_ros.core.errors import InputError

# The last is what Python raises when SQLite's own message quotes damaged text.
_DAMAGE = (sqlite3.DatabaseError, UnicodeDecodeError)


def connect(path: Path) -> AbstractContextManager[sqlite3.Connection]:
    # A killed recorder may have left its last messages in a log, which `immutable` ignores.
    # It would also miss the content of a copy that is yet to be unpacked.
    may_grow = path.with_name(f"{path.name}-wal").exists() or not path.stat().st_size
    address = f"{path.resolve().as_uri()}?{'mode=ro' if may_grow else 'immutable=1'}"
    return closing(sqlite3.connect(address, uri=True, check_same_thread=False))


class SqliteFile:
    def __init__(
        self, path: Path, open_file: Callable[[], AbstractContextManager[sqlite3.Connection]]
    ) -> None:
        self._open = open_file
        self.cut_short = self.damaged = False
        try:
            rows = list(self._query("SELECT id, name, type FROM topics"))
        except _DAMAGE as error:
            raise InputError(
                f"{path} is not a rosbag that can be read ({error}). Check that it is the right "
                "file, and that it was copied whole."
            ) from None
        self._names = {key: str(name) for key, name, _ in rows}
        counts: Counter[int] = Counter()
        try:
            counts.update(key for (key,) in self._query("SELECT topic_id FROM messages"))
        except _DAMAGE:
            self.cut_short = True
        definitions: dict[str, str] = {}
        with suppress(*_DAMAGE):  # Bags from before ROS 2 Iron have no such table.
            definitions.update(
                self._query(
                    "SELECT topic_type, CAST(encoded_message_definition AS TEXT) "
                    "FROM message_definitions WHERE encoding = 'ros2msg'"
                )
            )
        self.topics = [
            Topic(str(name), str(kind), definitions.get(kind, ""), counts[key])
            for key, name, kind in rows
        ]

    def last_log_ns(self) -> int:
        with suppress(*_DAMAGE):
            for (log_ns,) in self._query("SELECT timestamp FROM messages ORDER BY id DESC LIMIT 1"):
                return log_ns if isinstance(log_ns, int) else 0
        return 0

    def messages(self, topics: Collection[str], from_log_ns: int = 0) -> Iterator[BagMessage]:
        wanted = [key for key, name in self._names.items() if name in topics]
        first_id = "0"
        if from_log_ns:
            first_id = (
                f"(SELECT id FROM messages WHERE timestamp >= {from_log_ns:d} ORDER BY timestamp)"
            )
        query = (
            "SELECT topic_id, timestamp, data FROM messages "
            f"WHERE topic_id IN ({','.join('?' * len(wanted))}) AND id >= {first_id} ORDER BY id"
        )
        try:
            for key, log_ns, data in self._query(query, wanted):
                if isinstance(log_ns, int) and isinstance(data, bytes):
                    yield BagMessage(self._names[key], log_ns, data)
                else:
                    self.damaged = True
        except _DAMAGE:
            self.cut_short = True

    def _query(self, query: str, values: Collection[int] = ()) -> Iterator[Any]:
        with self._open() as database:
            # Without this, SQLite refuses a file that is shorter than its header says.
            database.execute("PRAGMA writable_schema = ON")
            yield from database.execute(query, tuple(values))
