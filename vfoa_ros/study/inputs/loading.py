"""Any input of `vfoa analyze`, to a timeline with its scene, speech and marks."""

import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from vfoa_ros.core.errors import InputError
from vfoa_ros.core.geometry import Array
from vfoa_ros.core.records import Answer, Mark
from vfoa_ros.core.scene import Scene
from vfoa_ros.core.scene_file import load_scene
from vfoa_ros.core.timeline import TargetSeries, Timeline
from vfoa_ros.study.inputs.corrections import corrected
from vfoa_ros.study.inputs.folder_files import file_in
from vfoa_ros.study.options import AnalysisOptions
from vfoa_ros.study.results.summary_file import SUMMARY, find_summary, written_by
from vfoa_ros.study.tables.answers import read_answers
from vfoa_ros.study.tables.frames_reader import read_timeline
from vfoa_ros.study.tables.marks import read_marks
from vfoa_ros.study.tables.speech import read_speech, with_speech

Progress = Callable[[int, int | None], None]
"""Is told how many frames are done, and of how many if that is known."""

OVERLAY = "overlay.mp4"
_TABLES = (".csv", ".tsv", ".txt", ".xlsx", ".xls", ".ods")
VIDEOS = (".mp4", ".mov", ".mkv", ".avi", ".webm", ".m4v", ".mts", ".mpg", ".wmv")
_BAG_FILES = (".mcap", ".db3", ".zstd")


@dataclass(frozen=True)
class Origin:
    """Where a timeline came from."""

    name: str = "recording"
    path: str = ""
    """The video, bag or table that was read."""
    simulated: bool = False
    start_ns: int = 0
    """The capture stamp of the first frame."""
    warnings: tuple[str, ...] = ()
    perception: dict[str, Any] = field(default_factory=dict)
    weights: dict[str, str] = field(default_factory=dict)
    """The SHA-256 of each file of weights, by name."""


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


@dataclass(frozen=True, eq=False)
class Loaded:
    timeline: Timeline
    scene: Scene
    origin: Origin
    marks: tuple[Mark, ...] = ()
    notes: tuple[str, ...] = ()
    """Warnings about this reading, where those of `origin` are about the recording."""
    answers: tuple[Answer, ...] = ()
    """In the recording's names, and in the order in which they were given."""


@dataclass(frozen=True, eq=False)
class Companions:
    """The content of the small files that go with a recording."""

    scene: Scene
    speech: dict[str, Array]
    marks: tuple[Mark, ...] | None
    """Stamped from the first frame. None leaves the recording's own."""
    answers: tuple[Answer, ...] = ()

    @classmethod
    def read(
        cls,
        scene: Path | Scene | None,
        speech: Path | None,
        marks: Path | None,
        answers: Iterable[Path] = (),
    ) -> "Companions":
        return cls(
            scene if isinstance(scene, Scene) else load_scene(scene),
            read_speech(speech) if speech else {},
            read_marks(marks) if marks else None,
            tuple(answer for path in answers for answer in read_answers(path)),
        )

    def applied_to(self, loaded: Loaded) -> Loaded:
        timeline, unknown = with_speech(corrected(loaded.timeline, self.scene), self.speech)
        loaded = replace(loaded, timeline=timeline)
        if unknown:
            note = f"The speech of {', '.join(unknown)} was left out: nobody has that name."
            loaded = replace(loaded, notes=(*loaded.notes, note))
        if self.marks is not None:
            marks = (
                replace(mark, stamp_ns=mark.stamp_ns + timeline.start_ns) for mark in self.marks
            )
            loaded = replace(loaded, marks=tuple(marks))
        live = [Answer.from_mark(m, timeline.start_ns) for m in loaded.marks if m.kind == "answer"]
        return replace(loaded, answers=(*live, *self.answers))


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
    if not path.is_dir() or _is_recording(path) or depth == 0:
        return []
    found = []
    for child in sorted(path.iterdir()):
        is_study = "results" in (find_summary(child / SUMMARY) or {})
        if child.name.startswith(".") or is_study or child.resolve() == out.resolve():
            continue
        if _is_recording(child) if child.is_dir() else _is_video(child):
            found.append(child)
        elif child.is_dir():
            # A scene with no recording is a session whose data is missing, which has to show.
            found += recordings_in(child, out, depth - 1) or [child] * bool(file_in(child, "scene"))
    return found


def read_input(
    files: InputFiles, options: AnalysisOptions, progress: Progress | None = None
) -> Loaded:
    """The recording, with the scene's corrections and the speech file applied."""
    # The small files come first, so that a mistake in one shows before the long work.
    companions = Companions.read(files.scene, files.speech, files.marks, files.answers)
    if files.is_table:
        loaded = _read_table(files, companions.scene)
    else:
        from vfoa_ros.study.inputs.streams import (
            read_stream,  # Tables need no decoder and no model.
        )

        loaded = read_stream(files, companions.scene, options, progress)
    if files.scene is None and file_in(files.data.parent, "scene"):
        note = "The scene.yaml beside the input was not used. Give --scene, or the folder."
        loaded = replace(loaded, notes=(*loaded.notes, note))
    return companions.applied_to(loaded)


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


def _is_recording(folder: Path) -> bool:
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


def _read_table(files: InputFiles, scene: Scene) -> Loaded:
    """A table of ours passes on what its summary says about the recording behind it."""
    timeline = read_timeline(files.data, scene)
    summary = find_summary(files.data.with_name(SUMMARY))
    if summary is None or files.data.name != "frames.csv" or not written_by(summary, files.data):
        return Loaded(timeline, scene, Origin(files.name, files.path, start_ns=timeline.start_ns))
    if not timeline.people:  # With nobody in it, the table has no rows to tell its length.
        time_s = np.linspace(0, summary["duration_s"], summary["frames"], endpoint=False)
        still = {t.name: TargetSeries.still(t, len(time_s)) for t in scene.placed_targets()}
        timeline = replace(timeline, time_s=time_s, targets=still)
    earlier = Origin(path=summary["input"], **summary["recording"])
    return Loaded(timeline, scene, replace(earlier, warnings=tuple(earlier.warnings)))
