"""A whole recording's fixations, and when each person could be observed."""

import heapq
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import repeat

import numpy as np
from numpy.typing import NDArray

from vfoa_ros.attention.fixations import Fixation, FixationEvent, FixationTracker
from vfoa_ros.attention.frame_time import frame_spans
from vfoa_ros.attention.spans import Spans, covered, holds, spans_of, union
from vfoa_ros.core.geometry import Array
from vfoa_ros.core.records import ELSEWHERE, EXCLUDED, UNSEEN
from vfoa_ros.core.timeline import FocusSeries, PersonSeries, Timeline

PASSER_BY_SHARE = 0.2
"""Someone without a role who is there for less of the recording is a passer-by."""


@dataclass(frozen=True, eq=False)
class PersonHistory:
    fixations: list[Fixation]
    """In time order."""
    targets: tuple[str, ...]
    """All that this person could have fixated."""
    observed: Spans
    """When there was an estimate, or a fixation bridged a brief lack of one."""
    in_view: Spans
    """When the person was observed or at least located, excluded time included."""
    excluded: Spans
    answered: Spans
    """When an answer, and not the estimator, decided the focus."""
    is_passer_by: bool
    rows: Spans
    """The time of each row."""
    eye_weight: Array
    """For each row; NaN where it is unknown or the estimator decided nothing."""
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
    two_observed: Spans
    """When at least two people were observed, as mutual gaze and joint attention require."""
    shared_target_present: Spans
    """When there was a thing or a third person for two people to look at."""

    @property
    def fixations(self) -> list[Fixation]:
        everyone = (fixation for person in self.people.values() for fixation in person.fixations)
        return sorted(everyone, key=lambda fixation: (fixation.start_s, fixation.person))


def attention_history(timeline: Timeline, focus: Mapping[str, FocusSeries]) -> History:
    frames = frame_spans(timeline.time_s)
    live, events = _replay(timeline, focus)
    fixations: dict[str, list[Fixation]] = {name: [] for name in timeline.people}
    for event in events:
        if event.end_ns is not None:
            span = event.start_ns / 1e9, event.end_ns / 1e9
            fixations[event.person].append(Fixation(event.person, event.target, *span))
    people = {
        name: _person_history(series, focus[name], frames, fixations[name], live[name])
        for name, series in timeline.people.items()
    }
    has_thing = np.zeros(len(frames), dtype=bool)
    for target in timeline.targets.values():
        has_thing |= ~np.isnan(target.position[:, 0])
    three_in_view = covered((person.in_view for person in people.values()), at_least=3)
    start_s, end_s = (frames[0, 0], frames[-1, 1]) if len(frames) else (0.0, 0.0)
    return History(
        start_s=float(start_s),
        end_s=float(end_s),
        recorded=union(frames),
        people=people,
        two_observed=covered((person.observed for person in people.values()), at_least=2),
        shared_target_present=union(np.concatenate([frames[has_thing], three_in_view])),
    )


def _person_history(
    series: PersonSeries,
    focus: FocusSeries,
    frames: Spans,
    fixations: list[Fixation],
    live_fixation: list[str],
) -> PersonHistory:
    rows, fixated = frames[series.frames], spans_of(fixations)
    seen = focus.chosen >= 0
    observed = union(np.concatenate([rows[seen], fixated]))
    located = rows[~np.isnan(series.position[:, 0])]

    fixation = np.array([UNSEEN, ELSEWHERE], dtype=object)[seen.astype(np.intp)]
    fixation[focus.excluded] = EXCLUDED
    middles = rows.mean(axis=1)
    inside = holds(union(fixated), middles)
    targets = np.array([each.target for each in fixations], dtype=object)
    fixation[inside] = targets[np.searchsorted(fixated[:, 0], middles[inside]) - 1]

    # A table may give a gaze and not say what it rests on. Then no share of the time is known.
    has_gaze = ~np.isnan(series.gaze[:, 0])
    is_stated = not has_gaze.any() or not np.isnan(series.eye_weight[has_gaze]).all()
    eye_weight = np.where(has_gaze, series.eye_weight, 0.0 if is_stated else np.nan)
    return PersonHistory(
        fixations=fixations,
        targets=focus.names[:-1],
        observed=observed,
        in_view=union(np.concatenate([located, observed])),
        excluded=union(rows[focus.excluded]),
        answered=union(rows[focus.answered & seen]),
        is_passer_by=len(rows) < PASSER_BY_SHARE * len(frames),
        rows=rows,
        eye_weight=np.where(seen & ~focus.answered, eye_weight, np.nan),
        live_fixation=np.array(live_fixation, dtype=object),
        fixation=fixation,
    )


def _replay(
    timeline: Timeline, focus: Mapping[str, FocusSeries]
) -> tuple[dict[str, list[str]], list[FixationEvent]]:
    """Steps the live tracker through the recording, so that the two cannot differ."""
    looks = {name: each.target for name, each in focus.items()}
    for name, each in focus.items():
        looks[name][each.excluded] = None
    rows = heapq.merge(
        *(
            zip(series.frames.tolist(), repeat(name), looks[name], strict=False)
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
