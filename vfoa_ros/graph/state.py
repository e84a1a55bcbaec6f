"""What a node leaves for its own restart and for its supervisor. It never holds an image."""

import os
from dataclasses import dataclass
from pathlib import Path

from vfoa_ros.core.files import replacing

STATE_VARIABLE = "VFOA_STATE"
# Files that one process writes and another reads.
SCENE = "scene.json"
PARAMETERS = "parameters.yaml"
FINISHED = "finished"
"""The graph's exit status, once a file has been played to its end or to an error."""
RECORDING_FOLDER = "recording_folder"
RECORDING_FAULT = "recording_fault"


def frame_count_file(topic: str) -> str:
    """How many frames have been published on one of our topics."""
    return f"{topic.rpartition('/')[2]}.count"


def memory_folder() -> str | None:
    """Where files survive a full disk, and not a reboot. None is the temporary folder."""
    return "/dev/shm" if os.access("/dev/shm", os.W_OK) else None


@dataclass(frozen=True)
class StateFolder:
    path: Path

    def file(self, name: str) -> Path:
        return self.path / name

    def read(self, name: str) -> str | None:
        file = self.file(name)
        return file.read_text(encoding="utf-8") if file.exists() else None

    def write(self, name: str, text: str) -> None:
        with replacing(self.file(name)) as partial:
            partial.write_text(text, encoding="utf-8")
