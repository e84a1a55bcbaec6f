"""Which files make up a recording, and whether a result is of that recording."""

import hashlib
import os
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from vfoa_ros.core.errors import InputError
from vfoa_ros.core.scene import Scene
from vfoa_ros.core.scene_file import load_scene, parse_scene
from vfoa_ros.study.inputs.folder_files import (
    COPIED_ANSWERS,
    TABLES,
    file_in,
    files_in,
    images_in,
    is_bag_folder,
)
from vfoa_ros.study.inputs.loaded import Origin
from vfoa_ros.study.options import AnalysisOptions
from vfoa_ros.study.results.summary_file import Summary, result_in, sha256, written_by

_SAMPLE_BYTES = 1 << 20


@dataclass(frozen=True)
class InputFiles:
    """The files that make up one recording. Among answers and corrections, later ones prevail."""

    name: str
    data: Path
    scene: Path | Scene | None = None
    speech: Path | None = None
    marks: Path | None = None
    answers: tuple[Path, ...] = ()
    corrections: tuple[Path, ...] = ()
    earlier_answers: Path | None = None
    """The copied answers of the result that this analysis will replace."""
    notes: tuple[str, ...] = ()

    @property
    def is_table(self) -> bool:
        return self.data.suffix.lower() in TABLES and not self.data.is_dir()

    @cached_property
    def result(self) -> Summary | None:
        """The summary of the result whose frames.csv is the data."""
        summary = result_in(self.data.parent) if self.data.name == "frames.csv" else None
        return summary if written_by(summary, self.data) else None

    @cached_property
    def origin(self) -> Origin:
        """As far as it is known before the recording is read."""
        if self.result:
            earlier = Origin.of_result(self.result)
            if earlier.path or earlier.content:
                return earlier
            return replace(earlier, content=content_id(self.data))  # It was made in memory.
        return Origin(self.name, str(absolute(self.data)), content=content_id(self.data))


def locate(path: Path, options: AnalysisOptions, reuse_result: bool = False) -> InputFiles:
    """`reuse_result` takes the frames.csv of an earlier analysis over the folder's bag or video."""
    if not path.exists():
        raise InputError(f"{path} does not exist. Check the path.")
    is_folder = path.is_dir() and not is_bag_folder(path)
    folder = path if is_folder else path.parent
    named = absolute(folder if path.name in ("frames.csv", "bag") else path)
    files = InputFiles(
        named.name if named.is_dir() else named.stem,
        _data_in(path, reuse_result) if is_folder else path,
        options.scene,
        options.speech,
        options.marks,
    )
    out = options.out
    if is_folder or files.result:
        files = _with_folder(files, folder)
        out = None if is_same_folder(folder, out) else out
    else:
        files = replace(files, notes=_passed_over(folder, options))
    if out and ((earlier := result_in(out)) is None or is_result_of(earlier, files.origin, out)):
        files = _with_review(files, out)
        files = replace(files, earlier_answers=next(out.glob(COPIED_ANSWERS), None))
    return replace(files, answers=(*files.answers, *filter(None, [options.answers])))


def is_result_of(summary: Summary, origin: Origin, folder: Path) -> bool:
    """Whether the result in `folder` is of this recording, also if that has been moved since."""
    earlier = Origin.of_result(summary)
    now, before = Path(origin.path), Path(earlier.path)
    if now == before or now.resolve() == before.resolve():
        return True
    same_content = bool(origin.content) and origin.content == earlier.content
    if is_same_folder(now.parent, folder):  # It moved together with its result.
        return same_content or (now.name == before.name and not earlier.content)
    return same_content and not (origin.path and earlier.path and before.exists())


def is_same_folder(folder: Path, other: Path | None) -> bool:
    return other is not None and folder.resolve() == other.resolve()


def absolute(path: Path) -> Path:
    """Unlike `resolve`, this keeps the names that the user gave to links."""
    return Path(os.path.normpath(path.absolute()))


def content_id(data: Path) -> str:
    """A digest of the size and both ends of a file, or of each file of a bag."""
    digest = hashlib.sha256()
    for path in sorted(data.iterdir()) if data.is_dir() else [data]:
        if path.is_file() and not path.name.startswith("."):
            size = path.stat().st_size
            with path.open("rb") as file:
                digest.update(b"%d" % size + file.read(_SAMPLE_BYTES))
                file.seek(max(0, size - _SAMPLE_BYTES))
                digest.update(file.read())
    return digest.hexdigest()


def overruling_note(own: Path, used: Scene) -> tuple[str, ...]:
    """Says that a folder's scene file is not the one in use, if that could change a figure."""
    if load_scene(own).model_copy(update={"session": used.session}) == used:
        return ()
    return (
        f"The result rests on another scene than the {own.name} in its folder. "
        "To use that file, edit it, or give it with --scene.",
    )


def _data_in(folder: Path, reuse_result: bool) -> Path:
    table, images = file_in(folder, "frames"), images_in(folder)
    if images and (table is None or (not reuse_result and written_by(result_in(folder), table))):
        return images
    if table is None:
        raise InputError(
            f"{folder} is not a recording folder. Give one with frames.csv, bag/ or one video."
        )
    return table


def _with_folder(files: InputFiles, folder: Path) -> InputFiles:
    files = replace(
        files,
        speech=files.speech or file_in(folder, "speech"),
        marks=files.marks or file_in(folder, "marks"),
        answers=tuple(folder.glob(COPIED_ANSWERS)),
    )
    if files.scene is None and (own := file_in(folder, "scene")):
        # A result that was made with --scene stays with that scene, until its own is edited.
        overruled = (result_in(folder) or {}).get("overruled_scene")
        if overruled and overruled["sha256"] == sha256(own):
            scene = parse_scene(overruled["by"], f"The summary in {folder}")
            files = replace(files, scene=scene, notes=overruling_note(own, scene))
        else:
            files = replace(files, scene=own)
    return _with_review(files, folder)


def _with_review(files: InputFiles, folder: Path) -> InputFiles:
    return replace(
        files,
        answers=(*files.answers, *files_in(folder, "answers")),
        corrections=(*files.corrections, *files_in(folder, "corrections")),
    )


def _passed_over(folder: Path, options: AnalysisOptions) -> tuple[str, ...]:
    """Files beside a video may be about another one, so they are only pointed out."""
    kinds = ["scene", "speech", "marks", *["answers"] * (not is_same_folder(folder, options.out))]
    return tuple(
        f"The {file.name} beside the input was not used. Give --{kind}, or the folder."
        for kind in kinds
        if getattr(options, kind) is None
        and (file := file_in(folder, kind))
        and not written_by(result_in(folder), file)
    )
