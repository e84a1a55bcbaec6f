"""What a node leaves for its own restart and for its launcher. It never holds an image."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

from vfoa_ros.core.files import replacing

NODES = (
    "capture",
    "skeleton",
    "head_pose",
    "gaze",
    "speech",
    "maps",
    "inference",
    "attention",
    "display",
    "overlay",
    "recorder",
)
ALL_IN_ONE = "all_in_one"
BAD_INPUT = 2
STATE_VARIABLE = "VFOA_STATE"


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

    def note_shared_memory(self, executable: str) -> None:
        """List this process's Fast DDS segments, which are those whose lock file it holds."""
        held = (os.path.realpath(link) for link in Path("/proc/self/fd").glob("*"))
        pattern = r"(/dev/shm/fast(?:dds|rtps)_[0-9a-f]{16})_el"
        segments = [match[1] for path in held if (match := re.fullmatch(pattern, path))]
        self.write(f"{executable}.segments", "\n".join(segments))

    def free_shared_memory(self, executable: str) -> None:
        """A killed node leaves its segments behind, with the last images that it sent."""
        for segment in (self.read(f"{executable}.segments") or "").split():
            Path(segment).unlink(missing_ok=True)
            Path(f"{segment}_el").unlink(missing_ok=True)
