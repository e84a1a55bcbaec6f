"""What a graph keeps in /dev/shm: its state folder, and Fast DDS's segments, which hold images."""

import fcntl
import os
import re
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from vfoa_ros.graph.state import StateFolder, memory_folder

_PREFIX = "vfoa-run-"
_OWNER = "launcher"


@contextmanager
def new_state_folder() -> Iterator[StateFolder]:
    """Locked for as long as this process, or any that inherits from it, lives."""
    _remove_stale_folders()
    state = StateFolder(Path(tempfile.mkdtemp(prefix=_PREFIX, dir=memory_folder())))
    with _locked(state.path):
        state.write(_OWNER, str(os.getpid()))
        try:
            yield state
        finally:
            remove_state_folder(state)


def remove_state_folder(state: StateFolder) -> None:
    free_segments(state)
    shutil.rmtree(state.path, ignore_errors=True)


def protect_segments(state: StateFolder) -> None:
    """Make this process's segments private, and list them. Fast DDS ignores the umask."""
    held = (os.path.realpath(link) for link in Path("/proc/self/fd").glob("*"))
    pattern = r"(/dev/shm/fast(?:dds|rtps)_[0-9a-f]{16})_el"
    segments = [match[1] for path in held if (match := re.fullmatch(pattern, path))]
    for segment in segments:
        Path(segment).chmod(0o600)
    state.write(f"{os.getpid()}.segments", "\n".join(segments))


def free_segments(state: StateFolder) -> None:
    """A killed node leaves its segments behind, with the last images that it sent."""
    for listing in state.path.glob("*.segments"):
        with suppress(OSError):
            for segment in listing.read_text(encoding="utf-8").split():
                # A living owner holds this lock.
                with _locked(lock := Path(f"{segment}_el")):
                    Path(segment).unlink(missing_ok=True)
                    lock.unlink()


def _remove_stale_folders() -> None:
    """Those of graphs that were killed outright. Other users' folders cannot be opened."""
    for folder in Path(memory_folder() or tempfile.gettempdir()).glob(f"{_PREFIX}*"):
        with suppress(OSError):
            if folder.lstat().st_uid == os.getuid() and (folder / _OWNER).exists():
                with _locked(folder):
                    remove_state_folder(StateFolder(folder))


@contextmanager
def _locked(path: Path) -> Iterator[None]:
    """Raises OSError if another process holds the lock."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        os.set_inheritable(descriptor, True)
        yield
    finally:
        os.close(descriptor)
