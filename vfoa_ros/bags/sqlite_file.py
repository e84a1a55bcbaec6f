"""Reading a rosbag2 SQLite file in the order it was written, as far as it is intact."""

import sqlite3
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

from vfoa_ros.bags.records import BagMessage, Topic
from vfoa_ros.core.errors import InputError

# The last is what Python raises when SQLite's own message quotes damaged text.
_DAMAGE = (sqlite3.DatabaseError, UnicodeDecodeError)


class SqliteFile:
    def __init__(self, path: Path) -> None:
        self._path = path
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

    def messages(self, topics: Collection[str]) -> Iterator[BagMessage]:
        wanted = [key for key, name in self._names.items() if name in topics]
        query = (
            "SELECT topic_id, timestamp, data FROM messages "
            f"WHERE topic_id IN ({','.join('?' * len(wanted))}) ORDER BY id"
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
        # A killed recorder may have left its last messages in a log, which `immutable` ignores.
        logged = self._path.with_name(f"{self._path.name}-wal").exists()
        address = f"{self._path.resolve().as_uri()}?{'mode=ro' if logged else 'immutable=1'}"
        with closing(sqlite3.connect(address, uri=True, check_same_thread=False)) as database:
            # Without this, SQLite refuses a file that is shorter than its header says.
            database.execute("PRAGMA writable_schema = ON")
            yield from database.execute(query, tuple(values))
