"""The files of a recording folder, under the names that people and their programs give them."""

from pathlib import Path

_SPREADSHEETS = (".xlsx", ".xls", ".ods")
"""These cannot be read. They are found so that they get a message, and are not passed over."""
_TABLES = (".csv", ".tsv", *_SPREADSHEETS)
_ENDINGS = {
    "frames": _TABLES,
    "scene": (".yaml", ".yml", ".yaml.txt"),  # Notepad adds .txt.
    "speech": _TABLES,
    "answers": _TABLES,
    "marks": _TABLES,
    "labels": (".csv", ".eaf", ".tsv", *_SPREADSHEETS),
}


def file_in(folder: Path, kind: str) -> Path | None:
    """The folder's `scene.yaml`, `marks.csv` and so on, in any letter case."""
    # Of two that differ only in letter case, the one in lower case sorts last, and prevails.
    files = {path.name.lower(): path for path in sorted(folder.glob("*")) if path.is_file()}
    return next(filter(None, (files.get(kind + ending) for ending in _ENDINGS[kind])), None)
