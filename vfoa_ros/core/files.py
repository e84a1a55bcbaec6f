"""Reading users' text, and writing files that are whole or absent."""

import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from vfoa_ros.core.errors import InputError

# It would add a line of its own to our one message about a binary file.
logging.getLogger("bs4.dammit").setLevel(logging.ERROR)


def require_file(path: Path, max_bytes: int | None = None) -> None:
    if not path.is_file():
        cause = "is a folder, not a file" if path.is_dir() else "does not exist"
        raise InputError(f"{path} {cause}. Check the path.")
    if max_bytes is not None and path.stat().st_size > max_bytes:
        raise InputError(
            f"{path} is larger than the limit of {max_bytes / 1e6:g} MB. "
            "Check that it is the right file, or split it."
        )


def read_text(path: Path, max_bytes: int) -> str:
    """The text of a file as editors and spreadsheets save it."""
    from bs4 import UnicodeDammit  # Slow to import, and most users of this module only write.

    require_file(path, max_bytes)
    decoded = UnicodeDammit(path.read_bytes(), user_encodings=["utf-8", "cp1252"])
    if decoded.unicode_markup and decoded.contains_replacement_characters:
        raise InputError(f"{path} is not a text file that can be read. Save it as UTF-8.")
    return decoded.unicode_markup or ""


def nearest_folder(path: Path) -> Path:
    """The path itself, or else the nearest one above it that exists."""
    return next(each for each in (path, *path.absolute().parents) if each.exists())


def private_folder(path: Path) -> Path:
    """Makes a folder, and any missing above it, that only its owner can enter.

    One that exists keeps the permissions that the user gave it.
    """
    if not path.is_dir():
        private_folder(path.parent)
        path.mkdir(mode=0o700, exist_ok=True)
    return path


def private_file(path: Path) -> Path:
    """Makes an empty file that only its owner can read, unless it exists. Writing keeps that."""
    private_folder(path.parent)
    os.close(os.open(path, os.O_CREAT | os.O_WRONLY, 0o600))
    return path


@contextmanager
def replacing(path: Path, private: bool = True) -> Iterator[Path]:
    """A temporary path to write to, which takes the place of `path` only on success.

    A new `private` file is its owner's alone; one that is replaced keeps its permissions.
    """
    partial = path.with_name(f".partial-{os.getpid()}-{path.name}")
    if private:
        private_file(partial)
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        yield partial
        if private:
            partial.chmod(path.stat().st_mode if path.exists() else 0o600)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
