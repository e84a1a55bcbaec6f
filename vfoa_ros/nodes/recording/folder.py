"""A recording's folder on a disk that may fill up, and among users who may move or delete it."""

import os
import shutil
import time
from collections import deque
from contextlib import suppress
from pathlib import Path
from typing import Any

from rosbags.typesys import Stores, get_types_from_msg, get_typestore

from vfoa_ros.bags.writer import BagWriter
from vfoa_ros.core.files import private_folder
from vfoa_ros.core.scene_file import save_scene
from vfoa_ros.graph.installation import share_folder
from vfoa_ros.graph.state import RECORDING_FAULT, RECORDING_FOLDER
from vfoa_ros.nodes.runtime.base import StageNode
from vfoa_ros.nodes.runtime.feed import type_name

_RETRY_S = 2.0
_WARN_AHEAD_S = 15 * 60
_SPACE_SAMPLES = 60


class RecordingFolder:
    def __init__(self, node: StageNode, asked: Path) -> None:
        self._node = node
        self._asked = asked.resolve()
        self._place = Path(node.state.read(RECORDING_FOLDER) or self._asked)
        self._descriptor = os.open(private_folder(self._place), os.O_RDONLY)
        self.path = Path(f"/proc/self/fd/{self._descriptor}")
        """It follows the folder wherever it is moved on its disk."""
        self._definitions = _Definitions()
        self._writer: BagWriter | None = None
        self._parts: list[Path] = []
        self._failure, self._failed_s = "", 0.0
        self._free_bytes: deque[int] = deque(maxlen=_SPACE_SAMPLES)
        # Times of recording that no step of the system's clock upsets.
        self._epoch_ns = time.time_ns() - time.monotonic_ns()

    def write(self, topic: str, message_type: Any, data: bytes) -> bool:
        """False if the disk did not take it."""
        if self._failure and time.monotonic() - self._failed_s < _RETRY_S:
            return False
        kind, now_ns = type_name(message_type), self._epoch_ns + time.monotonic_ns()
        try:
            self._writer = self._writer or self._open()
            self._writer.write(topic, kind, self._definitions[kind], now_ns, data)
            self._failure = ""
        except OSError as error:
            self.close()
            self._fail(error)
        return not self._failure

    def watch(self) -> None:
        if not all(part.exists() for part in self._parts) or self._is_deleted():
            self._start_anew()
        elif (place := self.path.readlink()) != self._place:
            self._place = place
            self._node.remember(RECORDING_FOLDER, str(place))
        if self._place != self._asked:
            text = f"The recording's folder was moved. Recording goes on in {self._place}."
            self._node.report_problem("moved", text)
        if self._failure:
            text = f"Nothing is being recorded: {self._failure}. Free some space."
            self._node.report_problem("disk", text, is_error=True)
        elif fault := self._node.state.read(RECORDING_FAULT):
            self._node.report_problem("lost", f"Part of the recording is lost. {fault}", True)
        self._node.health.values["folder"] = str(self._place)

    def watch_space(self) -> None:
        """Call it once a second."""
        free = self._free_bytes
        free.append(shutil.disk_usage(self.path).free)
        bytes_per_s = (free[0] - free[-1]) / len(free)
        if len(free) > 10 and not self._failure and free[-1] < bytes_per_s * _WARN_AHEAD_S:
            minutes = free[-1] / bytes_per_s / 60
            text = f"The disk will be full in about {minutes:.0f} minutes. Free some space."
            self._node.report_problem("disk", text)

    def note_fault(self, text: str) -> None:
        """For the last word. The first fault stands, since it tells up to when all is kept."""
        if self._node.state.read(RECORDING_FAULT) is None:
            self._node.remember(RECORDING_FAULT, f"At {time.strftime('%H:%M:%S')}, {text}.")

    def close(self) -> None:
        writer, self._writer = self._writer, None
        try:
            if writer is not None:
                writer.close()
        except OSError as error:
            self._fail(error)

    def _open(self) -> BagWriter:
        """With the first message, so that a run which gets none leaves its folder free."""
        if not (self.path / "scene.yaml").exists():
            save_scene(self._node.scene, self.path / "scene.yaml")
        writer = BagWriter(self.path / "bag", resume=True)
        self._parts = list((self.path / "bag").glob("*.mcap"))
        return writer

    def _is_deleted(self) -> bool:
        return not self.path.readlink().exists()

    def _fail(self, error: OSError) -> None:
        self._failure, self._failed_s = error.strerror or str(error), time.monotonic()
        if not isinstance(error, FileNotFoundError):  # `watch` finds out what became of it.
            self.note_fault(f"writing failed: {self._failure}")

    def _start_anew(self) -> None:
        self.note_fault("the recording so far was deleted or moved away")
        self.close()
        if not any(part.exists() for part in self._parts):
            # The writer has described files that are gone.
            (self.path / "bag/metadata.yaml").unlink(missing_ok=True)
        with suppress(OSError):
            if self._is_deleted():
                self._place = self._asked
                descriptor = os.open(private_folder(self._place), os.O_RDONLY)
                os.dup2(descriptor, self._descriptor, inheritable=False)
                os.close(descriptor)
                self._node.remember(RECORDING_FOLDER, str(self._place))
            self._parts, self._failure = [], ""


class _Definitions(dict[str, str]):
    """By type, the text that lets a bag be read where our messages are not installed."""

    def __init__(self) -> None:
        self._types = get_typestore(Stores.ROS2_JAZZY)
        for file in (share_folder() / "msg").glob("*.msg"):
            text = file.read_text(encoding="utf-8")
            self._types.register(get_types_from_msg(text, f"vfoa_ros/msg/{file.stem}"))

    def __missing__(self, kind: str) -> str:
        self[kind] = self._types.generate_msgdef(kind, ros_version=2)[0]
        return self[kind]
