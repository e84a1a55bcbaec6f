"""Finds the results under the folders that a user names."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from vfoa_ros.core.errors import InputError
from vfoa_ros.study.inputs.locating import absolute
from vfoa_ros.study.report.wording import shared_start
from vfoa_ros.study.results.summary_file import SUMMARY, Summary, find_summary, read_summary
from vfoa_ros.study.tables.sessions import assign_sessions

_MAX_DEPTH = 4


def result_folders(paths: Sequence[Path]) -> list[Path]:
    """Each result once. A folder of results is opened up, in natural order.

    The folders count, and not a study's own list, which misses what was added by itself.
    """
    found = (each for path in paths for each in list(_results_in(path, _MAX_DEPTH)) or [path])
    folders = list(dict.fromkeys(map(absolute, found)))
    if not folders:
        raise InputError("There is no result to compare. Name result folders of `vfoa analyze`.")
    return folders


def named_summaries(paths: Sequence[Path], folders: Sequence[Path]) -> dict[str, Summary]:
    """By short name. A sessions.csv around the results counts, also if it is newer than they."""
    names = dict(zip(folders, short_names(folders), strict=True))
    around = dict.fromkeys([*map(absolute, paths), *(folder.parent for folder in folders)])
    summaries = {folder: read_summary(folder) for folder in folders}
    for folder, spec in assign_sessions(around, names)[0].items():
        stated = spec.model_dump(mode="json", exclude_none=True)
        summaries[folder]["session"] = summaries[folder].get("session", {}) | stated
    return {names[folder]: summary for folder, summary in summaries.items()}


def left_out(paths: Sequence[Path], folders: Sequence[Path]) -> list[str]:
    """The recordings that a study failed on, and the folders beside its results that hold none."""
    names = []
    holding = {holder for folder in folders for holder in (folder, *folder.parents)}
    for path in map(absolute, paths):
        if path not in folders:
            names += [inner.name for inner in _subfolders(path) if inner not in holding]
            failed = (find_summary(path / SUMMARY) or {}).get("failed", ())
            names += [name for name in failed if path / name not in folders]
    return list(dict.fromkeys(names))


def short_names(folders: Sequence[Path]) -> list[str]:
    """The folders' paths, without the parts at either end that they all share."""
    if len(folders) == 1:
        return [folders[0].name]
    parts = [folder.parts for folder in folders]
    start = shared_start(parts)
    is_numbered = re.search("[0-9]", folders[0].name)  # As in `ana/week1` and `ben/week1`.
    end = 0 if is_numbered else shared_start(each[::-1] for each in parts)
    return ["/".join(each[start : len(each) - end]) or each[-1] for each in parts]


def natural_order(name: str) -> str:
    """A key that puts week2 before week10."""
    return re.sub(r"[0-9]+", lambda digits: digits[0].zfill(20), name.casefold())


def _results_in(path: Path, depth: int) -> Iterator[Path]:
    if "recording" in (find_summary(path / SUMMARY) or {}):
        yield path
    elif depth:
        for inner in _subfolders(path):
            yield from _results_in(inner, depth - 1)


def _subfolders(path: Path) -> list[Path]:
    folders = (inner for inner in path.glob("[!.]*") if inner.is_dir())
    return sorted(folders, key=lambda folder: natural_order(folder.name))
