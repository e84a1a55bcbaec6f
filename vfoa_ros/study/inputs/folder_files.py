"""The files of a recording folder, under the names that people and their programs give them."""

import re
from pathlib import Path

from vfoa_ros.bags.records import BAG_SUFFIXES, ROSBAG2_SUFFIXES

OVERLAY = "overlay.mp4"
SCHEMATIC = "schematic.mp4"
COPIED_ANSWERS = "copied_answers.csv"
"""In a result, the answers that came from outside its folder."""
VIDEOS = (
    *(".mp4", ".mov", ".mkv", ".avi", ".webm", ".m4v", ".mts", ".m2ts", ".mpg", ".mpeg"),
    *(".wmv", ".mxf", ".mod", ".vob", ".dv", ".3gp", ".flv", ".ogv"),
)
# The last two cannot be read. They are found so that they get a message, and are not passed over.
TABLES = (".csv", ".tsv", ".xlsx", ".txt", ".xls", ".ods")

_YAML = (".yaml", ".yml", ".yaml.txt")  # Notepad adds .txt.
_NAMED_TABLES = tuple(ending for ending in TABLES if ending != ".txt")
_ENDINGS = {
    **dict.fromkeys(["frames", "speech", "marks", "sessions"], _NAMED_TABLES),
    **dict.fromkeys(["scene", "corrections"], _YAML),
    "labels": (".csv", ".eaf", *TABLES[1:]),
    "answers": (".eaf", *_NAMED_TABLES[::-1]),  # The last prevails, and `vfoa review` writes it.
}


def files_in(folder: Path, kind: str) -> list[Path]:
    """The folder's `marks.csv`, `marks.xlsx` and so on, in any letter case."""
    # Of two that differ only in letter case, the one in lower case sorts last, and prevails.
    names = [kind + ending for ending in _ENDINGS[kind]]
    found = (path for path in sorted(folder.glob("*")) if path.name.lower() in names)
    files = {path.name.lower(): path for path in found if path.is_file()}
    return [files[name] for name in names if name in files]


def file_in(folder: Path, kind: str) -> Path | None:
    return next(iter(files_in(folder, kind)), None)


def is_bag_folder(folder: Path) -> bool:
    """Whether it is one rosbag2, and not a folder in which separate bag files lie."""
    parts = [file.name for file in folder.iterdir() if file.suffix in ROSBAG2_SUFFIXES]
    if (folder / "metadata.yaml").is_file():
        return bool(parts)
    # A recorder that was killed wrote no metadata.yaml, but numbered its parts from 0.
    series = {re.sub(r"_\d+\.[a-z0-9.]+$", "", name) for name in parts}
    return len(series) == 1 and any(name.startswith(f"{min(series)}_0.") for name in parts)


def media_in(folder: Path) -> list[Path]:
    """The videos and bag files. A camcorder's chapters go by the first."""
    media = [
        file
        for file in sorted(folder.iterdir())
        if file.suffix.lower() in (*VIDEOS, *BAG_SUFFIXES)
        and file.name not in (OVERLAY, SCHEMATIC)
        and not (file.name.startswith(".") or file.is_dir())
    ]
    if len(media) < 2:
        return media
    from vfoa_ros.sources.chapters import without_later_chapters  # It loads FFmpeg.

    return without_later_chapters(media)


def images_in(path: Path) -> Path | None:
    """A recording folder's bag or one video. None for any other path."""
    if (path / "bag").is_dir():
        return path / "bag"
    media = media_in(path) if path.is_dir() else []
    return media[0] if len(media) == 1 else None


def is_recording(folder: Path) -> bool:
    return is_bag_folder(folder) or bool(file_in(folder, "frames") or images_in(folder))
