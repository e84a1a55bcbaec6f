"""A result as an ELAN file, for coders to correct."""

import mimetypes
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import numpy as np
from pympi.Elan import Eaf

from vfoa_ros.core.errors import InputError
from vfoa_ros.core.files import replacing, require_file
from vfoa_ros.core.geometry import Array
from vfoa_ros.core.records import ELSEWHERE, RESERVED_NAMES, UNSEEN
from vfoa_ros.study.inputs import OVERLAY, VIDEOS
from vfoa_ros.study.summary_file import read_summary
from vfoa_ros.study.tables import Names, read_table

# Not labels.eaf, which a recording folder would take for a coder's work before anyone has seen it.
DEFAULT_NAME = "fixations.eaf"

_TIER_TYPE = "attention"
_LANGUAGE = "und"
# Anything shorter is the way from one target to the next, and would only be clutter.
_MIN_ELSEWHERE_S = 0.4
_MAX_FRAME_GAP_S = 0.5


def export_elan(
    folder: Path, out: Path | None = None, video: Path | None = None
) -> tuple[Path, Path | None]:
    """Write one tier for each person. Returns the file, and the video that it links, if any."""
    summary, out = read_summary(folder), out or folder / DEFAULT_NAME
    if out.suffix.lower() != ".eaf":
        raise InputError(f"{out} does not end in .eaf. Give --out the name of an ELAN file.")
    if out.exists():
        raise InputError(
            f"{out} exists and may hold a coder's work, so it is not overwritten. "
            "Remove it, or give another name with --out."
        )
    video = video or _video_of(folder, Path(summary["input"]))
    document = _document(folder, summary["targets"])
    if video is not None:
        _link(document, video, out)
    with replacing(out) as partial:
        document.to_file(partial)
    return out, video


def _video_of(folder: Path, analysed: Path) -> Path | None:
    """The analysed video, also if it has moved with the result; else the overlay, for a bag."""
    places = [analysed, folder / analysed.name, folder.parent / analysed.name, folder / OVERLAY]
    return next((p for p in places if p.suffix.lower() in VIDEOS and p.is_file()), None)


def _document(folder: Path, targets: list[str]) -> Eaf:
    table = read_table(
        folder / "frames.csv", ["time_s", "person", "fixation"], ["person", "fixation"]
    )
    time_s, people, fixations = (
        table.seconds("time_s"),
        table.names("person"),
        table.names("fixation"),
    )
    names = [*targets, *people, *fixations, *RESERVED_NAMES]
    document = _blank([name for name in dict.fromkeys(names) if name])
    for person in filter(None, dict.fromkeys(people)):
        document.add_tier(person, _TIER_TYPE, part=person)
        rows = people == person
        for start_ms, end_ms, target in _runs_ms(time_s[rows], fixations[rows]):
            document.add_annotation(person, start_ms, end_ms, target)
    # ELAN numbers a coder's new annotations on from here.
    document.properties = [("lastUsedAnnotationId", document.maxaid)]
    return document


def _blank(targets: list[str]) -> Eaf:
    """A document whose tiers offer the targets as a list, so that coders cannot misspell one."""
    document = Eaf(author="vfoa_ros")
    document.remove_tier("default")
    document.header.update(MEDIA_FILE="", TIME_UNITS="milliseconds")
    document.add_language(_LANGUAGE)
    document.add_controlled_vocabulary("targets")
    for number, name in enumerate(targets):
        document.add_cv_entry("targets", f"target{number}", [(name, _LANGUAGE, None)])
    document.add_linguistic_type(_TIER_TYPE)
    document.linguistic_types[_TIER_TYPE]["CONTROLLED_VOCABULARY_REF"] = "targets"
    return document


def _runs_ms(time_s: Array, fixations: Names) -> Iterator[tuple[int, int, str]]:
    steps_s = np.diff(time_s)
    period_s = float(np.median(steps_s)) if len(steps_s) else 0.0
    holes = np.append(steps_s > max(_MAX_FRAME_GAP_S, 1.5 * period_s), True)
    ends_s = np.where(holes, time_s + period_s, np.roll(time_s, -1))
    lasts = np.flatnonzero(holes | (fixations != np.roll(fixations, -1)))
    for first, last in zip([0, *(lasts[:-1] + 1)], lasts, strict=True):
        target, start_s, end_s = fixations[first], max(0.0, time_s[first]), ends_s[last]
        shortest_s = _MIN_ELSEWHERE_S if target == ELSEWHERE else 0.002
        if target not in (UNSEEN, "") and end_s - start_s >= shortest_s:
            yield round(1000 * float(start_s)), round(1000 * float(end_s)), target


def _link(document: Eaf, video: Path, out: Path) -> None:
    require_file(video)
    video = video.resolve()
    # ELAN falls back on the relative path once the files have been copied to a coder's machine.
    relative = None
    with suppress(ValueError):  # On another Windows drive there is none.
        relative = Path(os.path.relpath(video, out.resolve().parent)).as_posix()
        relative = relative if relative.startswith("../") else f"./{relative}"
    mime_type = mimetypes.guess_type(video.name)[0] or "video/*"
    document.add_linked_file(f"file:///{video.as_posix().lstrip('/')}", relative, mime_type)
