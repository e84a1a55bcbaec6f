"""Any input of `vfoa analyze`, to a timeline with its scene, speech and marks."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from vfoa_ros.core.errors import InputError
from vfoa_ros.core.records import Mark
from vfoa_ros.core.scene import Scene
from vfoa_ros.core.scene_file import load_scene
from vfoa_ros.core.timeline import Timeline
from vfoa_ros.study.corrections import corrected
from vfoa_ros.study.frames_file import read_timeline
from vfoa_ros.study.marks_file import read_marks
from vfoa_ros.study.options import Options
from vfoa_ros.study.speech_file import read_speech, with_speech
from vfoa_ros.study.summary_file import SUMMARY, find_summary, written_by

Progress = Callable[[int, int | None], None]
"""Is told how many frames are done, and of how many if that is known."""

OVERLAY = "overlay.mp4"
_TABLES = (".csv", ".tsv", ".txt", ".xlsx", ".xls", ".ods")
_VIDEOS = (".mp4", ".mov", ".mkv", ".avi", ".webm", ".m4v", ".mts", ".mpg", ".wmv")
_BAG_FILES = (".mcap", ".db3")


@dataclass(frozen=True)
class Origin:
    """Where a timeline came from."""

    name: str = "recording"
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


def locate(path: Path, options: Options, reuse_result: bool = False) -> InputFiles:
    """`reuse_result` takes the frames.csv of an earlier analysis over the folder's bag or video."""
    if not path.exists():
        raise InputError(f"{path} does not exist. Check the path.")
    if not path.is_dir() or _is_bag(path):
        whole = path.absolute()
        name = whole.parent.name if whole.name in ("frames.csv", "bag") else whole.stem
        return InputFiles(name, path, options.scene, options.speech, options.marks)

    def beside(name: str) -> Path | None:
        return path / name if (path / name).is_file() else None

    return InputFiles(
        path.resolve().name,
        _data_in(path, reuse_result),
        options.scene or beside("scene.yaml") or beside("scene.yml"),
        options.speech or beside("speech.csv"),
        options.marks or beside("marks.csv"),
    )


def read_input(files: InputFiles, options: Options, progress: Progress | None = None) -> Loaded:
    """The recording, with the scene's corrections and the speech file applied."""
    scene = files.scene if isinstance(files.scene, Scene) else load_scene(files.scene)
    # The small files come first, so that a mistake in one shows before the long work.
    speech = read_speech(files.speech) if files.speech else {}
    marks = read_marks(files.marks) if files.marks else None
    if files.is_table:
        timeline = read_timeline(files.data, scene)
        loaded = Loaded(timeline, scene, _table_origin(files, timeline))
    else:
        from vfoa_ros.study.streams import read_stream  # Tables need no decoder and no model.

        loaded = read_stream(files, scene, options, progress)
    timeline, unknown = with_speech(corrected(loaded.timeline, scene), speech)
    notes = [*loaded.notes]
    if unknown:
        notes.append(f"The speech of {', '.join(unknown)} was left out: nobody has that name.")
    if files.scene is None and files.data.with_name("scene.yaml").is_file():
        notes.append("The scene.yaml beside the input was not used. Give --scene, or the folder.")
    if marks is not None:
        shifted = (replace(mark, stamp_ns=mark.stamp_ns + timeline.start_ns) for mark in marks)
        loaded = replace(loaded, marks=tuple(shifted))
    return replace(loaded, timeline=timeline, notes=tuple(notes))


def _is_bag(folder: Path) -> bool:
    return any(file.suffix in _BAG_FILES for file in folder.iterdir())


def _data_in(folder: Path, reuse_result: bool) -> Path:
    table = folder / "frames.csv"
    videos = [
        file
        for file in sorted(folder.iterdir())
        if file.suffix.lower() in _VIDEOS and file.name != OVERLAY and file.name[0] != "."
    ]
    raw = [folder / "bag"] if (folder / "bag").is_dir() else videos
    if table.is_file() and (
        reuse_result or len(raw) != 1 or not written_by(find_summary(folder / SUMMARY), table)
    ):
        return table
    if len(raw) != 1:
        raise InputError(
            f"{folder} is not a recording folder: it needs frames.csv, bag/ or one video. "
            f"For the recordings inside it, write {folder / '*'}."
        )
    return raw[0]


def _table_origin(files: InputFiles, timeline: Timeline) -> Origin:
    """A table of ours passes on what its summary says about the recording behind it."""
    summary = find_summary(files.data.with_name(SUMMARY))
    if summary is None or not written_by(summary, files.data):
        return Origin(files.name, start_ns=timeline.start_ns)
    earlier = Origin(**summary["recording"])
    return replace(earlier, warnings=tuple(earlier.warnings))
