"""Keeps perception's output on the disk as it comes, until a result holds it.

The file has one JSON object a line: a snapshot, the pipeline's state after the snapshot above it,
or, at the end, the source's warnings. Whatever follows the last state is done again.
"""

import json
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from vfoa_ros.core.errors import InputError
from vfoa_ros.core.files import nearest_folder, private_file
from vfoa_ros.core.records import Person, Snapshot, Target

_PREFIX = ".vfoa-features-"
_PAIRS = ("pixel", "size")
_BYTES_PER_FRAME = 1000
"""The least that this log and frames.csv take for one person."""


class FeatureLog:
    """Without a folder, nothing is kept. The digests are those of `Origin`."""

    def __init__(self, folder: Path | None, content: str, features: str, frames: int | None):
        self.state: str | None = None
        self.last_ns: int | None = None
        """After `replay`: the pipeline's state, and the stamp of the frame that it followed."""
        self.warnings: list[str] | None = None
        """After `replay`: the source's warnings, if perception ran to the end."""
        self._path = folder and folder / f"{_PREFIX}{content[:16]}-{features[:16]}.jsonl"
        self._file: BinaryIO | None = None
        self._good_bytes = 0
        self._pending: list[Snapshot] = []
        self._states: dict[int, str] = {}
        if self._path and frames and not self._path.exists():
            _check_space(self._path.parent, frames * _BYTES_PER_FRAME)

    def replay(self) -> Iterator[Snapshot]:
        if not (self._path and self._path.exists()):
            return
        snapshots = []
        with self._path.open("rb") as file:
            for line in iter(file.readline, b""):
                try:
                    entry = json.loads(line[: line.index(b"\n")])
                except ValueError:  # The disk filled up, or the power failed.
                    return
                if "stamp_ns" in entry:
                    snapshots.append(_snapshot(entry))
                    continue
                self.state, self.warnings = entry.get("state"), entry.get("warnings")
                self.last_ns = snapshots[-1].stamp_ns if snapshots else self.last_ns
                self._good_bytes = file.tell()
                yield from snapshots
                snapshots.clear()

    def note_state(self, stamp_ns: int, state: str) -> None:
        """May come from another thread, ahead of that frame's snapshot."""
        self._states[stamp_ns] = state

    def add(self, snapshot: Snapshot) -> None:
        state = self._states.pop(snapshot.stamp_ns, None)
        if self._path:
            self._pending.append(snapshot)
        if state is not None:
            self._write({"state": state})

    def finish(self, warnings: list[str]) -> None:
        self._write({"warnings": warnings})

    def _write(self, last: dict[str, Any]) -> None:
        if self._path is None:
            return
        if self._file is None:
            self._file = private_file(self._path).open("ab")
            self._file.truncate(self._good_bytes)
        lines = (json.dumps(entry, default=_plain) for entry in (*self._pending, last))
        self._file.write("".join(f"{line}\n" for line in lines).encode())
        self._file.flush()
        self._pending.clear()

    def __enter__(self) -> "FeatureLog":
        return self

    def __exit__(self, *_: object) -> None:
        if self._file is not None:
            self._file.close()


def feature_logs(folder: Path, content: str = "") -> list[Path]:
    """All, or those of the recording with this content."""
    return list(folder.glob(f"{_PREFIX}{content[:16]}*.jsonl"))


def _check_space(folder: Path, needed_bytes: int) -> None:
    free = shutil.disk_usage(nearest_folder(folder)).free
    if free < needed_bytes:
        raise InputError(
            f"The disk of {folder} has {free / 1e6:.1f} MB free, and the result needs at least "
            f"{needed_bytes / 1e6:.1f} MB. Make room, or choose another folder with --out."
        )


def _plain(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    return {key: field for key, field in vars(value).items() if field is not None}


def _snapshot(entry: dict[str, Any]) -> Snapshot:
    def typed(fields: dict[str, Any]) -> dict[str, Any]:
        lists = {key: value for key, value in fields.items() if isinstance(value, list)}
        return fields | {k: tuple(v) if k in _PAIRS else np.array(v) for k, v in lists.items()}

    return Snapshot(
        entry["stamp_ns"],
        tuple(Person(**typed(person)) for person in entry["people"]),
        tuple(Target(**typed(target)) for target in entry["targets"]),
        np.array(entry["up"]),
        tuple(entry["alerts"]),
    )
