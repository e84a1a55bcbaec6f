"""Finding the labels of a result."""

from collections.abc import Sequence
from pathlib import Path

from vfoa_ros.study.inputs.folder_files import TABLES, file_in
from vfoa_ros.study.results.summary_file import SUMMARY, find_summary

_ENDINGS = (".eaf", *TABLES)


def own_labels(result: Path) -> list[Path]:
    """The labels.csv, or the like, in the result's folder or else in its recording's."""
    return list(filter(None, (file_in(folder, "labels") for folder in _folders(result))))[:1]


def session_labels(result: Path, coders: Sequence[Path]) -> list[Path]:
    """The file of each coder who labelled this session of a study.

    A coder is a folder with a file for each session, or the name of a file in each recording.
    """
    if not coders:
        return own_labels(result)
    found = (_in_folder(c, result.name) if c.is_dir() else _beside(result, c.name) for c in coders)
    return list(filter(None, found))


def _folders(result: Path) -> list[Path]:
    source = Path((find_summary(result / SUMMARY) or {}).get("input") or result / SUMMARY)
    # Loose videos share a folder, so its labels are not any one video's.
    is_named_after_folder = f"_{result.name}".endswith(f"_{source.parent.name}")
    is_alone = source.name in ("frames.csv", "bag") or is_named_after_folder
    return [result, source.parent] if is_alone else [result]


def _beside(result: Path, name: str) -> Path | None:
    return next(filter(None, (_named(folder, [name]) for folder in _folders(result))), None)


def _in_folder(folder: Path, session: str) -> Path | None:
    return _named(folder, [session + end for end in _ENDINGS]) or file_in(
        folder / session, "labels"
    )


def _named(folder: Path, names: Sequence[str]) -> Path | None:
    files = {path.name.casefold(): path for path in folder.glob("*") if path.is_file()}
    return next(filter(None, (files.get(name.casefold()) for name in names)), None)
