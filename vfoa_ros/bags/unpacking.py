"""Unpacking a compressed file of a bag, into a copy that cannot outlive the process."""

import shutil
import tempfile
from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack, nullcontext
from functools import partial
from pathlib import Path
from typing import TypeVar

import zstandard

Handle = TypeVar("Handle")

_SQLITE_JOURNAL_BYTES = 18


class Unpacker:
    def __init__(self, cleanup: ExitStack) -> None:
        self.damaged = False
        self._cleanup = cleanup

    def opener(
        self, path: Path, connect: Callable[[Path], AbstractContextManager[Handle]]
    ) -> Callable[[], AbstractContextManager[Handle]]:
        """A way to open the file's plain content."""
        if path.suffix != ".zstd":
            return partial(connect, path)
        folder = tempfile.TemporaryDirectory(prefix="vfoa-bag-", ignore_cleanup_errors=True)
        plain = Path(self._cleanup.enter_context(folder)) / path.stem
        with plain.open("xb") as copy, zstandard.open(path, "rb") as packed:
            handle = self._cleanup.enter_context(connect(plain))
            # Removed while it is open and still empty, so that no signal leaves pictures behind.
            # Windows refuses this, and removes it at the end.
            folder.cleanup()
            try:
                shutil.copyfileobj(packed, copy)
            except zstandard.ZstdError:
                self.damaged = True
            if plain.suffix.lower() == ".db3":
                # SQLite would look for a write-ahead log in the folder that is gone.
                copy.seek(_SQLITE_JOURNAL_BYTES)
                copy.write(b"\1\1")
        return lambda: nullcontext(handle)
