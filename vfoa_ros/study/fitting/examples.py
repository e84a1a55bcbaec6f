"""Labelled or answered people to fit to, and who among them is the same subject."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from os.path import commonpath
from pathlib import Path

import numpy as np

from vfoa_ros.core.errors import InputError
from vfoa_ros.core.records import ELSEWHERE, EXCLUDED, RESERVED_NAMES
from vfoa_ros.core.timeline import Indices, Mask, Timeline
from vfoa_ros.inference.answers.decisions import decide
from vfoa_ros.inference.view import View, view_of_rows, views_of_timeline
from vfoa_ros.study.inputs.discovery import discover
from vfoa_ros.study.inputs.labelled import Recording, load_recording
from vfoa_ros.study.tables.csv_file import Names

FOLDER_PREFIX = "^[^_/]+"
"""The default subject: the folder's name up to its first underscore."""
_OTHER_SUBJECTS = ("/(.*)", "^[^/]*")
"""If that finds one subject only: the person's name, and failing that the whole folder name."""
_SPACING_S = 0.2
"""Closer frames are much alike, so they would add only time."""


@dataclass(frozen=True, eq=False)
class Example:
    """One person in one recording."""

    recording: str
    """The folder's name, after its parents' where names repeat."""
    person: str
    timeline: Timeline
    rows: Indices
    """Of the person's series: seen, and labelled with something that was there."""
    truth: Names
    """For each of `rows`."""
    answered: Mask
    """Where the truth is an answer, which teaches but is never scored."""

    @cached_property
    def view(self) -> View:
        return view_of_rows(self.timeline, self.person, self.rows)

    @cached_property
    def focus(self) -> Indices:
        """The truth as columns of the view, with `elsewhere` last."""
        column_of = {name: i for i, name in enumerate((*self.view.names, ELSEWHERE))}
        return np.array([column_of[name] for name in self.truth], dtype=np.intp)

    @cached_property
    def seen_rows(self) -> Indices:
        """`rows`, counted among only the frames in which the person is seen."""
        seen = [view.seen for view in views_of_timeline(self.timeline, self.person)]
        return np.searchsorted(np.flatnonzero(np.concatenate(seen)), self.rows)


def read_examples(
    folders: Sequence[Path], label_files: tuple[str, ...], warn: Callable[[str], None]
) -> list[Example]:
    examples: list[Example] = []
    # A loose video among the folders has nowhere to keep its labels.
    scenes = {
        path.resolve(): scene
        for path, scene in discover(folders).recordings.items()
        if path.is_dir() or any(path.resolve() == named.resolve() for named in folders)
    }
    paths = list(scenes)
    alike = len({path.name for path in paths}) < len(paths)
    for folder in paths:
        found = examples_of(load_recording(folder, label_files, scenes[folder]), warn)
        if alike:
            name = folder.relative_to(commonpath(paths)).as_posix()
            found = [replace(example, recording=name) for example in found]
        if not found:
            warn(f"{folder}: no frame has both a gaze and a usable label or answer.")
        examples += found
    if not examples:
        raise InputError(
            "No frame has both a gaze and a label or answer. Give each folder a labels.csv, name "
            "another file with --labels, or answer with `vfoa review`. Labels use the "
            "recording's names, and seconds from its first frame."
        )
    return examples


def examples_of(recording: Recording, warn: Callable[[str], None]) -> list[Example]:
    timeline, labels = recording.timeline, recording.labels
    known = {*timeline.people, *timeline.targets, *RESERVED_NAMES}
    for name in sorted({*labels.people, *labels.targets} - known) if labels else ():
        warn(f"{recording.folder}: '{name}' is no person or target, so its labels are unused.")
    names, examples = sorted(known), []
    for person, series in timeline.people.items():
        answers = [answer for answer in recording.answers if answer.person == person]
        if answers or (labels and person in labels.people):
            decided = decide(timeline.time_s[series.frames], names, answers)
            truth = np.where(decided.excluded, EXCLUDED, recording.truth(person))
            truth[decided.answered] = np.array(names)[decided.columns[decided.answered]]
            name = recording.folder.name
            examples.append(example_of(name, timeline, person, truth, decided.answered))
    return [example for example in examples if len(example.rows)]


def example_of(
    recording: str, timeline: Timeline, person: str, truth: Names, answered: Mask | None = None
) -> Example:
    """`truth` has a name for each of the person's rows: a label, unless it is `answered`."""
    answered = np.zeros(len(truth), dtype=bool) if answered is None else answered
    usable, start = np.zeros(len(truth), dtype=bool), 0
    for view in views_of_timeline(timeline, person):
        rows = slice(start, start + len(view))
        there = ((truth[rows, None] == np.array(view.names, dtype=object)) & view.present).any(1)
        usable[rows] = view.seen & (there | (truth[rows] == ELSEWHERE))
        start += len(view)
    kept = np.flatnonzero(usable)
    slots = np.floor(timeline.time_s[timeline.people[person].frames[kept]] / _SPACING_S + 1e-3)
    # An answer has a slot of its own, so that the labels around it do not crowd it out.
    kept = np.sort(kept[np.unique(2 * slots + answered[kept], return_index=True)[1]])
    return Example(recording, person, timeline, kept, truth[kept], answered[kept])


def subjects_of(examples: Sequence[Example], pattern: str | None) -> list[str]:
    """What `pattern`, or its first group, finds in each example's `folder/person`."""
    nested = [example.recording for example in examples if "/" in example.recording]
    if nested and not pattern:
        raise InputError(
            f"Folders share a name, so it is unclear who was recorded in {nested[0]}. "
            "Add --subject '^[^/]+' if the first part says so, or '/([^/_]+)' if the second does."
        )
    for candidate in (pattern,) if pattern else (FOLDER_PREFIX, *_OTHER_SUBJECTS):
        subjects = [
            _subject(candidate, f"{e.recording}/{e.person}", bool(pattern)) for e in examples
        ]
        if len(set(subjects)) > 1:
            break
    return subjects


def _subject(pattern: str, text: str, must_match: bool) -> str:
    try:
        match = re.search(pattern, text)
    except re.error as error:
        raise InputError(f"--subject '{pattern}' is no regular expression: {error}.") from None
    found = match and match.group(1 if match.re.groups else 0)
    if not found and must_match:
        raise InputError(
            f"--subject '{pattern}' finds nothing in '{text}'. It is matched against FOLDER/PERSON."
        )
    return found or text
