"""Puts a result into a folder: all of it or none, and never over a file that is not ours."""

import json
import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import mkdtemp

from vfoa_ros.core.errors import InputError
from vfoa_ros.core.files import nearest_folder, private_folder
from vfoa_ros.core.signals import held_back
from vfoa_ros.study.inputs.folder_files import COPIED_ANSWERS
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
_EXCHANGED = ("frames.csv", COPIED_ANSWERS)
"""Each may be the only copy of what it holds, so it is never absent."""


def is_users(path: Path) -> bool:
    """Whether a file is there that we did not write, or that was changed since."""
    if not (path.exists() or path.is_symlink()):
        return False
    if path.name == SUMMARY:
        return find_summary(path) is None
    return not (path.is_file() and sha256(path) in _our_hashes(path.parent).get(path.name, ()))


def check_writable(folder: Path, names: Iterable[str]) -> None:
    nearest = nearest_folder(folder)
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
    private_folder(folder)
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


def install(stage: Path, content: Summary, keep: Iterable[str] = ()) -> None:
    """Replace the result around `stage` by the files in it and a summary with this content.

    The files in `keep` stay a part of the result, unless `stage` has new ones.
    """
    folder = stage.parent
    files = {path.name: sha256(path) for path in sorted(stage.iterdir())}
    check_writable(folder, [*files, SUMMARY])
    ours = _our_hashes(folder)
    kept = {name: ours[name][-1] for name in keep if name not in files}
    old = [name for name in ours if name not in kept and not is_users(folder / name)]
    for name, digest in files.items():
        ours.setdefault(name, []).append(digest)
    _write_json(stage / SUMMARY, {**content, "files": files | kept})
    _write_json(stage / _JOURNAL, {"files": ours})
    for path in stage.iterdir():
        path.chmod(0o600)
        with path.open("rb+") as file:
            os.fsync(file.fileno())
    # Old and new never lie side by side, and the summary, which means complete, comes last.
    with held_back():
        (stage / _JOURNAL).replace(folder / _JOURNAL)
        for name in (SUMMARY, *old):
            if name not in _EXCHANGED or name not in files:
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
