"""A result as an ELAN file, for coders to correct."""

import mimetypes
import os
from contextlib import suppress
from pathlib import Path

import numpy as np
from pympi.Elan import Eaf

from vfoa_ros.attention.frame_time import frame_durations
from vfoa_ros.attention.spans import TINY_S, union
from vfoa_ros.core.errors import InputError
from vfoa_ros.core.files import replacing, require_file
from vfoa_ros.core.records import ANSWER_WORDS, ELSEWHERE, EXCLUDED, RESERVED_NAMES, UNSEEN
from vfoa_ros.study.annotation.elan_answers import AUTHOR, GUESSES_PROPERTY, guess_digest
from vfoa_ros.study.annotation.labels import UNLABELLED, read_labels
from vfoa_ros.study.annotation.rows import LabelRow
from vfoa_ros.study.annotation.tiers import CHECKED_TIER
from vfoa_ros.study.inputs.folder_files import OVERLAY, VIDEOS
from vfoa_ros.study.results.summary_file import read_summary
from vfoa_ros.study.tables.csv_file import read_table
from vfoa_ros.study.tables.frames_reader import TEXT

# Not labels.eaf, which a recording folder would take for a coder's work before anyone has seen it.
DEFAULT_NAME = "fixations.eaf"

_TIER_TYPE = "attention"
_LANGUAGE = "und"
# Anything shorter is the way from one target to the next, and would only be clutter.
_MIN_ELSEWHERE_S = 0.4 - TINY_S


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
        partial.unlink()  # Else pympi keeps it as a backup.
        document.to_file(partial)
    return out, video


def _video_of(folder: Path, analysed: Path) -> Path | None:
    """The analysed video, also if it has moved with the result; else the overlay, for a bag."""
    places = [analysed, folder / analysed.name, folder.parent / analysed.name, folder / OVERLAY]
    return next((p for p in places if p.suffix.lower() in VIDEOS and p.is_file()), None)


def _document(folder: Path, targets: list[str]) -> Eaf:
    table = read_table(folder / "frames.csv", ["time_s", "person", "target"], TEXT)
    time_s, people = table.seconds("time_s"), table.names("person")
    frame_times, frame_of_row = np.unique(time_s, return_inverse=True)
    spans = np.column_stack([time_s, time_s + frame_durations(frame_times)[frame_of_row]])
    target = table.names("target")
    seen = (target != UNSEEN) & ~((target == EXCLUDED) & (table.flags("answered") == 1))
    # Not the `fixation` column, in which a causal result shows every look late.
    fixations = read_labels(folder / "fixations.csv")
    choices = dict.fromkeys([*targets, *people, *RESERVED_NAMES, *ANSWER_WORDS])
    document, guesses = _blank(list(filter(None, choices))), []
    for person in filter(None, dict.fromkeys(people)):
        document.add_tier(person, _TIER_TYPE, part=person)
        own = spans[seen & (people == person)]
        away = union(own[fixations.at(person, own[:, 0]) == UNLABELLED])
        looks = [
            row for row in map(LabelRow._make, fixations.table.to_numpy()) if row.person == person
        ]
        looks += [LabelRow(person, a, b, ELSEWHERE) for a, b in away if b - a >= _MIN_ELSEWHERE_S]
        for look in sorted(looks):
            start_ms, end_ms = max(0, round(1000 * look.start_s)), round(1000 * look.end_s)
            if end_ms > start_ms:
                document.add_annotation(person, start_ms, end_ms, look.target)
                guesses.append(guess_digest(look._replace(start_s=max(0, look.start_s))))
    if CHECKED_TIER not in document.tiers:
        document.add_tier(CHECKED_TIER, "default-lt")
    document.properties = [
        ("lastUsedAnnotationId", document.maxaid),  # ELAN numbers new annotations on from here.
        (GUESSES_PROPERTY, " ".join(guesses)),
    ]
    return document


def _blank(targets: list[str]) -> Eaf:
    """A document whose tiers offer the targets as a list, so that coders cannot misspell one."""
    document = Eaf(author=AUTHOR)
    document.remove_tier("default")
    document.header.update(MEDIA_FILE="", TIME_UNITS="milliseconds")
    document.add_language(_LANGUAGE)
    document.add_controlled_vocabulary("targets")
    for number, name in enumerate(targets):
        document.add_cv_entry("targets", f"target{number}", [(name, _LANGUAGE, None)])
    document.add_linguistic_type(_TIER_TYPE)
    document.linguistic_types[_TIER_TYPE]["CONTROLLED_VOCABULARY_REF"] = "targets"
    return document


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
