"""A whole recording's fixations, and when each person could be observed."""

import heapq
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import repeat

import numpy as np
from numpy.typing import NDArray

from vfoa_ros.attention.episodes import Fixation
from vfoa_ros.attention.fixations import FixationEvent, FixationTracker
from vfoa_ros.attention.frame_time import frame_durations
from vfoa_ros.attention.spans import Spans, holds, union
from vfoa_ros.core.records import ELSEWHERE, UNSEEN
from vfoa_ros.core.timeline import FocusSeries, Timeline


@dataclass(frozen=True, eq=False)
class PersonHistory:
    fixations: list[Fixation]
    """In time order."""
    targets: tuple[str, ...]
    """All that this person could have fixated."""
    observed: Spans
    """When there was an estimate, or a fixation bridged a brief lack of one."""
    in_view: Spans
    """When the person was observed or at least located."""
    live_fixation: NDArray[np.object_]
    """For each row, what the live nodes publish: a fixation shows once it has lasted."""
    fixation: NDArray[np.object_]
    """For each row, the same in hindsight: a fixation shows from its start to its end."""


@dataclass(frozen=True, eq=False)
class History:
    start_s: float
    end_s: float
    recorded: Spans
    """The recording without its holes."""
    people: dict[str, PersonHistory]

    @property
    def fixations(self) -> list[Fixation]:
        everyone = (fixation for person in self.people.values() for fixation in person.fixations)
        return sorted(everyone, key=lambda fixation: (fixation.start_s, fixation.person))


def attention_history(timeline: Timeline, focus: Mapping[str, FocusSeries]) -> History:
    time_s = timeline.time_s
    frames = np.column_stack([time_s, time_s + frame_durations(time_s)])
    live, events = _replay(timeline, focus)
    fixations: dict[str, list[Fixation]] = {name: [] for name in timeline.people}
    for event in events:
        if event.end_ns is not None:
            span = event.start_ns / 1e9, event.end_ns / 1e9
            fixations[event.person].append(Fixation(event.person, event.target, *span))
    people = {}
    for name, series in timeline.people.items():
        own, rows = fixations[name], frames[series.frames]
        spans = np.array([fixation[2:] for fixation in own]).reshape(-1, 2)
        seen = focus[name].chosen >= 0
        observed = union(np.concatenate([rows[seen], spans]))
        located = rows[~np.isnan(series.position[:, 0])]
        names = np.array([*(fixation.target for fixation in own), ELSEWHERE, UNSEEN], dtype=object)
        latest = np.searchsorted(spans[:, 0], rows.mean(axis=1)) - 1
        index = np.where(holds(union(spans), rows.mean(axis=1)), latest, np.where(seen, -2, -1))
        people[name] = PersonHistory(
            own,
            focus[name].names[:-1],
            observed,
            union(np.concatenate([located, observed])),
            np.array(live[name], dtype=object),
            names[index],
        )
    start_s, end_s = (frames[0, 0], frames[-1, 1]) if len(frames) else (0.0, 0.0)
    return History(float(start_s), float(end_s), union(frames), people)


def _replay(
    timeline: Timeline, focus: Mapping[str, FocusSeries]
) -> tuple[dict[str, list[str]], list[FixationEvent]]:
    """Steps the live tracker through the recording, so that the two cannot differ."""
    rows = heapq.merge(
        *(
            zip(series.frames.tolist(), repeat(name), focus[name].target, strict=False)
            for name, series in timeline.people.items()
        )
    )
    row = next(rows, None)
    tracker = FixationTracker()
    live: dict[str, list[str]] = {name: [] for name in timeline.people}
    events = []
    for frame, time_s in enumerate(timeline.time_s.tolist()):
        targets = {}
        while row is not None and row[0] == frame:
            targets[row[1]] = row[2]
            row = next(rows, None)
        current, new_events = tracker.step_targets(round(time_s * 1e9), targets)
        events += new_events
        for name, target in current.items():
            live[name].append(target)
    return live, events + tracker.finish()
