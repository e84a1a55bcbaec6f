"""Which files make up a recording."""

import os
from dataclasses import dataclass
from pathlib import Path

from vfoa_ros.core.errors import InputError
from vfoa_ros.core.scene import Scene
from vfoa_ros.study.inputs.folder_files import file_in
from vfoa_ros.study.options import AnalysisOptions
from vfoa_ros.study.results.summary_file import SUMMARY, find_summary, written_by

OVERLAY = "overlay.mp4"
_TABLES = (".csv", ".tsv", ".txt", ".xlsx", ".xls", ".ods")
VIDEOS = (".mp4", ".mov", ".mkv", ".avi", ".webm", ".m4v", ".mts", ".mpg", ".wmv")
_BAG_FILES = (".mcap", ".db3", ".zstd")


@dataclass(frozen=True)
class InputFiles:
    """The files that make up one recording."""

    name: str
    data: Path
    scene: Path | Scene | None
    speech: Path | None
    marks: Path | None
    answers: tuple[Path, ...] = ()

    @property
    def path(self) -> str:
        return os.path.normpath(self.data.absolute())

    @property
    def is_table(self) -> bool:
        return self.data.suffix.lower() in _TABLES and not self.data.is_dir()


def locate(path: Path, options: AnalysisOptions, reuse_result: bool = False) -> InputFiles:
    """`reuse_result` takes the frames.csv of an earlier analysis over the folder's bag or video."""
    if not path.exists():
        raise InputError(f"{path} does not exist. Check the path.")
    is_folder = path.is_dir() and not _is_bag(path)
    folder = path if is_folder else path.parent
    is_result = path.name == "frames.csv" and written_by(find_summary(folder / SUMMARY), path)

    def beside(kind: str) -> Path | None:
        return file_in(folder, kind) if is_folder or is_result else None

    named = Path(
        os.path.normpath((folder if path.name in ("frames.csv", "bag") else path).absolute())
    )
    return InputFiles(
        named.name if named.is_dir() else named.stem,
        _data_in(path, reuse_result) if is_folder else path,
        options.scene or beside("scene"),
        options.speech or beside("speech"),
        options.marks or beside("marks"),
        tuple(filter(None, (beside("answers"), options.answers))),
    )


def recordings_in(path: Path, out: Path, depth: int = 3) -> list[Path]:
    """The recordings inside a folder that is not one itself, apart from `out` and other studies."""
    if not path.is_dir() or is_recording(path) or depth == 0:
        return []
    found = []
    for child in sorted(path.iterdir()):
        is_study = "results" in (find_summary(child / SUMMARY) or {})
        if child.name.startswith(".") or is_study or child.resolve() == out.resolve():
            continue
        if is_recording(child) if child.is_dir() else _is_video(child):
            found.append(child)
        elif child.is_dir():
            # A scene with no recording is a session whose data is missing, which has to show.
            found += recordings_in(child, out, depth - 1) or [child] * bool(file_in(child, "scene"))
    return found


def images_in(path: Path) -> Path | None:
    """A recording folder's bag or one video. None for any other path."""
    if (path / "bag").is_dir():
        return path / "bag"
    videos = list(filter(_is_video, path.iterdir())) if path.is_dir() else []
    return videos[0] if len(videos) == 1 else None


def _is_bag(folder: Path) -> bool:
    return any(file.suffix in _BAG_FILES for file in folder.iterdir())


def _is_video(file: Path) -> bool:
    return file.suffix.lower() in VIDEOS and file.name != OVERLAY and file.name[0] != "."


def is_recording(folder: Path) -> bool:
    return _is_bag(folder) or bool(file_in(folder, "frames") or images_in(folder))


def _data_in(folder: Path, reuse_result: bool) -> Path:
    table, images = file_in(folder, "frames"), images_in(folder)
    if images and (
        table is None or (not reuse_result and written_by(find_summary(folder / SUMMARY), table))
    ):
        return images
    if table is None:
        raise InputError(
            f"{folder} is not a recording folder. Give one with frames.csv, bag/ or one video."
        )
    return table
