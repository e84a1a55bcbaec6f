"""Writing a rosbag2 that is valid at every moment, so that a crash costs about a second."""

import io
import os
import threading
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Any

import yaml
from mcap.opcode import Opcode
from mcap.writer import CompressionType, Writer

from vfoa_ros.bags.mcap_file import FOOTER, MAGIC, RECORD, WRITER_NAME
from vfoa_ros.core.errors import InputError
from vfoa_ros.core.files import private_folder, replacing

SAVE_PERIOD_S = 0.5
# A disk that falls this far behind holds up `write`, rather than filling the memory.
_MAX_UNSAVED_BYTES = 100_000_000
_DUMPER = getattr(yaml, "CSafeDumper", yaml.SafeDumper)
_ROOT_KEY = "rosbag2_bagfile_information"
_END_WITHOUT_SUMMARY = (
    RECORD.pack(Opcode.DATA_END, 4) + bytes(4) + FOOTER.pack(Opcode.FOOTER, 20, 0, 0, 0, MAGIC)
)


class _Unsaved(io.BytesIO):
    """The part of the MCAP stream that is not on the disk yet."""

    taken = 0

    def tell(self) -> int:
        return self.taken + super().tell()

    def take(self) -> bytes:
        data = self.getvalue()
        self.taken += len(data)
        self.seek(0)
        self.truncate()
        return data


class BagWriter:
    """A thread saves twice a second, each time with a file end and a metadata.yaml after it.

    Once the disk has failed, `write` and `close` raise its OSError, and the bag keeps what it had.
    """

    def __init__(self, folder: Path, resume: bool = False) -> None:
        """With `resume`, a bag that is in the folder goes on in a further file."""
        earlier = _earlier_metadata(folder) if resume else None
        if earlier is None and folder.exists() and not _is_unused(folder, resume):
            raise InputError(f"{folder} exists already, and is not overwritten. Name a new folder.")
        private_folder(folder)
        self._folder = folder
        self._name = next(
            n for n in map("bag_{}.mcap".format, count()) if not (folder / n).exists()
        )
        self._file = open(folder / self._name, "xb", buffering=0, opener=_private)  # noqa: SIM115
        self._earlier_files: list[dict[str, Any]] = earlier["files"] if earlier else []
        self._saved_bytes = 0
        self._unsaved = _Unsaved()
        self._mcap = Writer(self._unsaved, compression=CompressionType.ZSTD)
        self._mcap.start("ros2", WRITER_NAME)
        self._schemas: dict[str, int] = {}
        self._channels: dict[str, int] = {}
        self._topics: dict[str, dict[str, Any]] = {
            topic["topic_metadata"]["name"]: topic
            for topic in (earlier["topics_with_message_count"] if earlier else [])
        }
        self._first_ns: int | None = None
        self._last_ns = 0
        self._error: OSError | None = None
        self._writing, self._saving = threading.Lock(), threading.Lock()
        self._closing = threading.Event()
        self._save()
        self._saver = threading.Thread(target=self._keep_saving, name="bag_writer", daemon=True)
        self._saver.start()

    def write(
        self, topic: str, type_name: str, definition: str, stamp_ns: int, data: bytes
    ) -> None:
        """Add CDR bytes. `definition` is the type's .msg text, followed by those of its parts."""
        if self._error is not None:
            raise self._error
        with self._writing:
            if topic not in self._channels:
                self._add_topic(topic, type_name, definition)
            # Players need the messages of a file without an index in order of time.
            self._last_ns = max(self._last_ns, stamp_ns)
            self._first_ns = self._last_ns if self._first_ns is None else self._first_ns
            self._mcap.add_message(self._channels[topic], self._last_ns, data, max(0, stamp_ns))
            self._topics[topic]["message_count"] += 1
            behind = self._unsaved.tell() - self._unsaved.taken > _MAX_UNSAVED_BYTES
        if behind:
            self._save()

    def close(self) -> None:
        if self._closing.is_set():
            return
        self._closing.set()
        self._saver.join()
        with self._file:
            self._save()
            self._save(finish=True)
        if self._error is not None:
            raise self._error

    def __enter__(self) -> "BagWriter":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _add_topic(self, topic: str, type_name: str, definition: str) -> None:
        if type_name not in self._schemas:
            schema = self._mcap.register_schema(type_name, "ros2msg", definition.encode())
            self._schemas[type_name] = schema
        no_qos = {"offered_qos_profiles": ""}
        self._channels[topic] = self._mcap.register_channel(
            topic, "cdr", self._schemas[type_name], no_qos
        )
        described = {"name": topic, "type": type_name, "serialization_format": "cdr", **no_qos}
        self._topics.setdefault(topic, {"topic_metadata": described, "message_count": 0})

    def _keep_saving(self) -> None:
        while not self._closing.wait(SAVE_PERIOD_S):
            self._save()

    def _save(self, finish: bool = False) -> None:
        with self._saving:
            if self._error is not None:
                return
            with self._writing:
                if finish:
                    self._mcap.finish()  # type: ignore[no-untyped-call]
                else:
                    self._mcap.flush()  # type: ignore[no-untyped-call]
                data, metadata = self._unsaved.take(), self._metadata()
            if not data:
                return
            try:
                self._put(data if finish else data + _END_WITHOUT_SUMMARY)
                self._saved_bytes += 0 if finish else len(data)
                with replacing(self._folder / "metadata.yaml") as path:
                    _write_through(path, yaml.dump(metadata, Dumper=_DUMPER))
            except OSError as error:
                self._error = OSError(error.errno, error.strerror, str(self._folder))
                # The old end needs no new space, since it stood in the same place before.
                with suppress(OSError):
                    self._file.truncate(self._saved_bytes + len(_END_WITHOUT_SUMMARY))
                    self._put(_END_WITHOUT_SUMMARY)

    def _put(self, data: bytes) -> None:
        self._file.seek(self._saved_bytes)
        rest = memoryview(data)
        while rest:
            rest = rest[self._file.write(rest) :]
        os.fsync(self._file.fileno())

    def _metadata(self) -> dict[str, Any]:
        """In version 5, which every ROS 2 release since Humble reads."""
        total = sum(topic["message_count"] for topic in self._topics.values())
        own = total - sum(file["message_count"] for file in self._earlier_files)
        files = [
            *self._earlier_files,
            {"path": self._name, **_extent(self._first_ns or 0, self._last_ns, own)},
        ]
        spans = [_span_ns(file) for file in files if file["message_count"]] or [(0, 0)]
        information = {
            "version": 5,
            "storage_identifier": "mcap",
            **_extent(min(spans)[0], max(end for _, end in spans), total),
            "topics_with_message_count": [dict(topic) for topic in self._topics.values()],
            "compression_format": "",
            "compression_mode": "",
            "relative_file_paths": [file["path"] for file in files],
            "files": files,
        }
        return {_ROOT_KEY: information}


def _private(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)


def _extent(first_ns: int, last_ns: int, messages: int) -> dict[str, Any]:
    return {
        "starting_time": {"nanoseconds_since_epoch": first_ns},
        "duration": {"nanoseconds": last_ns - first_ns},
        "message_count": messages,
    }


def _span_ns(extent: dict[str, Any]) -> tuple[int, int]:
    first_ns = extent["starting_time"]["nanoseconds_since_epoch"]
    return first_ns, first_ns + extent["duration"]["nanoseconds"]


def _earlier_metadata(folder: Path) -> dict[str, Any] | None:
    path = folder / "metadata.yaml"
    if not (path.is_file() and (folder / "bag_0.mcap").is_file()):
        return None
    return dict(yaml.safe_load(path.read_bytes())[_ROOT_KEY])


def _is_unused(folder: Path, resume: bool) -> bool:
    """A recorder that was killed before its first save leaves a file, which does no harm."""
    own = ("bag_", ".partial-") if resume else ()
    return folder.is_dir() and all(file.name.startswith(own) for file in folder.iterdir())


def _write_through(path: Path, text: str) -> None:
    """A file that is renamed before it is on the disk can be empty after a power loss."""
    with path.open("w", encoding="utf-8") as file:
        file.write(text)
        file.flush()
        os.fsync(file.fileno())
