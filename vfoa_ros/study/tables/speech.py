"""Who speaks when, from a table of `person, start_s, end_s`."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np

from vfoa_ros.core.geometry import Array
from vfoa_ros.core.timeline import Timeline
from vfoa_ros.study.tables.cells import spellings
from vfoa_ros.study.tables.csv_file import read_table
from vfoa_ros.study.tables.intervals import ALIASES, covering, read_spans


def read_speech(path: Path) -> dict[str, Array]:
    """Each speaker's (n, 2) starts and ends in seconds, sorted by start."""
    table = read_table(path, ["person", "start_s", "end_s"], aliases=ALIASES)
    people, start_s, end_s = read_spans(table)
    order = np.argsort(start_s, kind="stable")
    spans = np.column_stack([start_s, end_s])[order]
    return {name: spans[people[order] == name] for name in dict.fromkeys(people)}


def with_speech(timeline: Timeline, speech: Mapping[str, Array]) -> tuple[Timeline, list[str]]:
    """The timeline with the speakers' `speaking` replaced, and the speakers that it lacks."""
    people, targets, unknown = dict(timeline.people), dict(timeline.targets), []
    for written, name in spellings(speech, [*people, *targets]).items():
        start_s, end_s = speech[written].T
        inside = covering(start_s, np.maximum.accumulate(end_s), timeline.time_s) >= 0
        speaking = inside.astype(np.float64)
        if name in people:
            people[name] = replace(people[name], speaking=speaking[people[name].frames])
        elif name in targets:
            targets[name] = replace(targets[name], speaking=speaking)
        else:
            unknown.append(name)
    return replace(timeline, people=people, targets=targets), unknown
