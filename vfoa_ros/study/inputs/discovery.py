"""Finds the recordings in a study's folders. Each is either taken, or named as left out."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from vfoa_ros.study.inputs.folder_files import (
    file_in,
    images_in,
    is_bag_folder,
    media_in,
)
from vfoa_ros.study.inputs.locating import absolute, is_same_folder
from vfoa_ros.study.results.summary_file import SUMMARY, find_summary, result_in, written_by

_FEATURE_COLUMNS = (b"pose_tx", b"gaze_x")
_HEADER_BYTES = 20_000
_LOOSE_TABLE = "A table counts only as frames.csv in a folder of its own, or if it is named."


@dataclass
class Found:
    recordings: dict[Path, Path | None] = field(default_factory=dict)
    """Each with the scene file of a folder around it, if it has none of its own."""
    left_out: dict[Path, str] = field(default_factory=dict)
    """Each with the reason."""

    def add(self, other: "Found") -> None:
        self.recordings |= other.recordings
        self.left_out |= other.left_out


def discover(inputs: Iterable[Path], out: Path | None = None) -> Found:
    """What is named is always taken. Inside it, `out` and any study's results are not."""
    found = Found()
    for path in map(absolute, inputs):
        inside = _walk(path, None, out, set()) if path.is_dir() else Found()
        found.add(inside if inside.recordings else Found({path: None}, inside.left_out))
    found.left_out = {k: why for k, why in found.left_out.items() if k not in found.recordings}
    return found


def _walk(folder: Path, scene: Path | None, out: Path | None, visited: set[Path]) -> Found:
    visited.add(folder.resolve())
    if is_bag_folder(folder):
        return Found({folder: scene})
    own_scene, inner = file_in(folder, "scene"), Found()
    for child in sorted(filter(Path.is_dir, folder.iterdir())):
        if child.name == "bag" or child.name.startswith(".") or is_same_folder(child, out):
            continue
        if child.resolve() in visited:
            inner.left_out[child] = "It is a link to a folder that was already searched."
        elif "results" not in (find_summary(child / SUMMARY) or {}):
            try:
                inner.add(_walk(child, own_scene or scene, out, visited))
            except OSError as error:
                inner.left_out[child] = f"It cannot be read: {error.strerror}."
    media = media_in(folder)
    _drop_results(inner, folder, media)
    found = Found(left_out=dict.fromkeys(_loose_tables(folder), _LOOSE_TABLE))
    as_recording = {folder: None if own_scene else scene}
    if data := _main_data(folder):
        found.recordings |= as_recording
        # Videos in or below such a folder are usually what its features were made from.
        others = [*media, *(path for path in inner.recordings if not _is_session(path))]
        for path in others:
            inner.recordings.pop(path, None)
            if not _belongs_to(path, folder):
                found.left_out[path] = f"{data} is analysed in its place. Give it its own folder."
    elif len(media) == 1 and (not inner.recordings or _has_companions(folder)):
        found.recordings |= as_recording
    elif media:
        found.recordings |= dict.fromkeys(media, own_scene or scene)
    elif own_scene and not inner.recordings:
        found.recordings |= as_recording  # A session whose data is missing has to show, and fail.
    found.add(inner)
    return found


def _main_data(folder: Path) -> Path | None:
    """The bag or table that stands for the folder, whatever videos lie beside it."""
    if (folder / "bag").is_dir():
        return folder / "bag"
    table = file_in(folder, "frames")
    return None if table and images_in(folder) and written_by(result_in(folder), table) else table


def _drop_results(inner: Found, folder: Path, media: list[Path]) -> None:
    """A result that lies among the recordings would count its recording twice."""
    for path in list(inner.recordings):
        summary = result_in(path) if path.is_dir() else None
        source = Path(summary["input"]) if summary and summary["input"] else path
        is_here = source in media or source.parent == folder
        is_below = any(
            other != path and other in (source, source.parent) for other in inner.recordings
        )
        if source.exists() and not source.is_relative_to(path) and (is_here or is_below):
            del inner.recordings[path]


def _is_session(path: Path) -> bool:
    return path.is_dir() and bool(_main_data(path) or file_in(path, "scene"))


def _has_companions(folder: Path) -> bool:
    kinds = ("frames", "speech", "marks", "answers", "labels")
    return any(file_in(folder, kind) for kind in kinds)


def _belongs_to(video: Path, folder: Path) -> bool:
    """Whether it is a live recording's own video, or the one that the folder's result is of."""
    if (folder / "bag").is_dir():
        return video.parent == folder and video.stem.startswith("video")
    return video.name == Path((result_in(folder) or {}).get("input", "")).name


def _loose_tables(folder: Path) -> list[Path]:
    def has_features(path: Path) -> bool:
        with path.open("rb") as file:
            header = file.readline(_HEADER_BYTES).lower()
        return any(column in header for column in _FEATURE_COLUMNS)

    tables = (path for path in sorted(folder.glob("[!.]*.[cC][sS][vV]")) if path.is_file())
    return [path for path in tables if path.stem.lower() != "frames" and has_features(path)]
