"""Puts a result into a folder: all of it or none, and never over a file that is not ours."""

import json
import os
import shutil
import signal
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import mkdtemp

from vfoa_ros.core.errors import InputError
from vfoa_ros.study.results.summary_file import (
    GENERATOR,
    RESULT_FORMAT,
    SUMMARY,
    Summary,
    find_summary,
    sha256,
)

_STAGING = ".vfoa-partial-"
_JOURNAL = ".vfoa-replacing.json"
"""Exists while files are exchanged. After a power cut, it tells the next run which are ours."""


def is_users(path: Path) -> bool:
    """Whether a file is there that we did not write, or that was changed since."""
    if not (path.exists() or path.is_symlink()):
        return False
    if path.name == SUMMARY:
        return find_summary(path) is None
    return not (path.is_file() and sha256(path) in _our_hashes(path.parent).get(path.name, ()))


def check_writable(folder: Path, names: Iterable[str]) -> None:
    nearest = next(path for path in (folder, *folder.absolute().parents) if path.exists())
    if not nearest.is_dir():
        raise InputError(f"{nearest} is a file, so the result cannot go there. Name a folder.")
    if not os.access(nearest, os.W_OK):
        raise InputError(f"{nearest} is read-only. Choose another folder with --out.")
    for name in names:
        if is_users(folder / name):
            raise InputError(
                f"{folder / name} is your own file, or was edited, and the result would replace "
                "it. Choose another folder with --out, or move that file."
            )


def check_whole(folder: Path) -> None:
    if (folder / _JOURNAL).exists():
        raise InputError(f"{folder} was interrupted while it was written. Analyse it again.")


@contextmanager
def staging(folder: Path) -> Iterator[Path]:
    """A hidden folder inside `folder`, to write a result to before `install` moves it."""
    is_new = not folder.exists()
    folder.mkdir(parents=True, exist_ok=True)
    for abandoned in folder.glob(f"{_STAGING}*"):
        shutil.rmtree(abandoned, ignore_errors=True)
    stage = Path(mkdtemp(prefix=_STAGING, dir=folder))
    try:
        yield stage
    finally:
        shutil.rmtree(stage, ignore_errors=True)
        if is_new:
            with suppress(OSError):
                folder.rmdir()


def install(stage: Path, content: Summary) -> None:
    """Replace the result around `stage` by the files in it and a summary with this content."""
    folder = stage.parent
    files = {path.name: sha256(path) for path in sorted(stage.iterdir())}
    check_writable(folder, [*files, SUMMARY])
    ours = _our_hashes(folder)
    old = [name for name in ours if not is_users(folder / name)]
    for name, digest in files.items():
        ours.setdefault(name, []).append(digest)
    _write_json(stage / SUMMARY, {**content, "files": files})
    _write_json(stage / _JOURNAL, {"files": ours})
    for path in stage.iterdir():
        with path.open("rb+") as file:
            os.fsync(file.fileno())
    # Old and new never lie side by side, and the summary, which means complete, comes last.
    # frames.csv may be the only copy of the input, so it is exchanged and never absent.
    with _uninterrupted():
        (stage / _JOURNAL).replace(folder / _JOURNAL)
        for name in (SUMMARY, *old):
            if name != "frames.csv":
                (folder / name).unlink(missing_ok=True)
        for name in (*sorted(files, key=lambda name: name != "frames.csv"), SUMMARY):
            (stage / name).replace(folder / name)
        (folder / _JOURNAL).unlink()


def _our_hashes(folder: Path) -> dict[str, list[str]]:
    hashes: dict[str, list[str]] = {}
    for record in filter(None, map(find_summary, (folder / SUMMARY, folder / _JOURNAL))):
        for name, listed in record["files"].items():
            # A summary may come from anyone, so it gets no say beyond its own folder.
            if name == Path(name).name:
                hashes.setdefault(name, []).extend(listed if isinstance(listed, list) else [listed])
    return hashes


def _write_json(path: Path, content: Summary) -> None:
    stamped = {"generator": GENERATOR, "format": RESULT_FORMAT, **content}
    path.write_text(json.dumps(stamped, indent=1, allow_nan=False) + "\n", encoding="utf-8")


@contextmanager
def _uninterrupted() -> Iterator[None]:
    """Holds back Ctrl-C and a request to end, until the block is over."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    held: list[int] = []
    usual = {
        number: signal.signal(number, lambda caught, _: held.append(caught))
        for number in (signal.SIGINT, signal.SIGTERM)
    }
    try:
        yield
    finally:
        for number, handler in usual.items():
            signal.signal(number, handler or signal.SIG_DFL)
        for caught in held:
            signal.raise_signal(caught)
