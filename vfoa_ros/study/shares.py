"""Everyone's attention in a session given the answers, and the shares that go into its tables."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np
import pandas as pd

from vfoa_ros.attention.frame_time import frame_spans
from vfoa_ros.attention.measures import Tables
from vfoa_ros.attention.phases import WHOLE, Phase, on_task_spans
from vfoa_ros.attention.spans import TINY_S, Spans, holds, seconds_within, union
from vfoa_ros.core.records import ELSEWHERE, UNSURE, Answer
from vfoa_ros.core.timeline import FocusSeries, Timeline
from vfoa_ros.inference.answers.attention import PersonAttention
from vfoa_ros.inference.answers.lessons import Lesson, with_lessons
from vfoa_ros.inference.answers.priors import USABLE_RANGE
from vfoa_ros.inference.answers.questions import Questioner
from vfoa_ros.inference.answers.shares import Shares, shares_of

SHARE_COLUMNS = ["share", "share_low", "share_high"]
_ON_TASK_COLUMNS = ["on_task_estimate", "on_task_low", "on_task_high"]


@dataclass(frozen=True)
class ShareAdvice:
    """About one person's shares of the whole recording."""

    answers: int
    widest_range: float
    usable: bool
    answers_needed: int
    """How many more would probably make them usable."""
    next_s: float | None = None
    """The moment to ask about next, which the review page shows while it loads the session."""
    next_pixel: tuple[float, float] | None = None


@dataclass(frozen=True, eq=False)
class SessionAttention:
    timeline: Timeline
    people: dict[str, PersonAttention]
    rows: dict[str, Spans]
    """The time that each of a person's rows stands for."""
    whole: Spans

    @classmethod
    def of(
        cls,
        timeline: Timeline,
        estimate: Mapping[str, FocusSeries],
        lessons: Sequence[Mapping[str, list[Lesson]]] = (),
    ) -> "SessionAttention":
        """`lessons` are those of other sessions, by person."""
        frames, people = frame_spans(timeline.time_s), {}
        for name, found in estimate.items():
            own = [lesson for session in lessons for lesson in session.get(name, ())]
            people[name] = PersonAttention.of(timeline, name, with_lessons(found, own))
        return cls(
            timeline,
            people,
            {name: frames[series.frames] for name, series in timeline.people.items()},
            np.column_stack([frames[:1, 0], frames[-1:, 1]]),
        )

    def given(self, answers: Sequence[Answer]) -> "SessionAttention":
        """These answers in place of the earlier ones."""
        people = {
            name: person.given([answer for answer in answers if answer.person == name])
            for name, person in self.people.items()
        }
        return replace(self, people=people)

    def focus(self, causal: bool) -> dict[str, FocusSeries]:
        return {name: person.focus(causal) for name, person in self.people.items()}

    def shares(
        self, name: str, window: Spans, on_task: Mapping[str, Spans] | None = None
    ) -> Shares:
        """Of each target, or with `on_task` the one share of all that are on task at their time."""
        person, spans = self.people[name], self.rows[name]
        first = int(np.searchsorted(spans[:, 1], window[0, 0]))
        seconds = seconds_within(spans[first : np.searchsorted(spans[:, 0], window[-1, 1])], window)
        rows, seconds = first + np.flatnonzero(seconds), seconds[seconds > 0]
        absent_s = float(np.diff(window).sum() - seconds.sum())
        counted = None
        if on_task is not None:
            middles = spans[rows].mean(axis=1)
            counted = np.column_stack(
                [
                    holds(on_task.get(target, window[:0]), middles)
                    for target in person.estimate.names
                ]
            )
        return shares_of(person, rows, seconds, absent_s if absent_s > TINY_S else 0.0, counted)

    def table(self, names: Sequence[str]) -> pd.DataFrame:
        """These people's shares of the whole recording."""
        rows = [
            (name, *row)
            for name in names
            for row in zip(
                self.people[name].estimate.names, *self.shares(name, self.whole), strict=True
            )
        ]
        return pd.DataFrame(rows, columns=["person", "target", *SHARE_COLUMNS])

    def advice(self, name: str) -> ShareAdvice:
        person, shares = self.people[name], self.shares(name, self.whole)
        widest = float(np.nan_to_num(shares.high - shares.low, nan=1.0).max())
        usable = widest <= USABLE_RANGE
        needed = 0 if usable else Questioner(person).answers_needed(widest)
        given = sum(answer.target != UNSURE for answer in person.answers)
        advice = ShareAdvice(given, widest, usable, needed)
        for _, time_s in islice(Questioner(person), 1):
            row = int(np.searchsorted(person.cues.time_s, time_s))
            pixel = self.timeline.people[name].at(row, name).pixel
            advice = replace(advice, next_s=round(time_s, 6), next_pixel=pixel)
        return advice

    def with_shares(self, tables: Tables, phases: Sequence[Phase]) -> Tables:
        windows = {WHOLE: self.whole} | {phase.name: phase.spans for phase in phases}
        on_task = {WHOLE: on_task_spans(phases)} | {p.name: on_task_spans([p]) for p in phases}
        shares = np.full((len(tables.measures), 3), np.nan)
        targets = tables.measures.target.to_numpy()
        rows_of = tables.measures.groupby(["person", "phase"], sort=False).indices
        totals = np.full((len(tables.totals), 3), np.nan)
        for total, name, phase in zip(
            totals, tables.totals.person, tables.totals.phase, strict=True
        ):
            found = np.column_stack(self.shares(name, windows[phase]))
            column_of = {target: i for i, target in enumerate(self.people[name].estimate.names)}
            rows = rows_of[name, phase]
            listed = [column_of[target] for target in targets[rows]]
            shares[rows] = found[listed]
            # A passer-by who is not in this phase has no row, and whoever that is, is elsewhere.
            unlisted = np.delete(found[:, 0], listed).sum()
            away = rows[targets[rows] == ELSEWHERE]
            shares[away] = np.minimum(shares[away] + unlisted, 1.0)
            judged = union(np.concatenate([self.whole[:0], *on_task[phase].values()]))
            if len(judged):
                total[:] = np.concatenate(self.shares(name, judged, on_task[phase]))
        return replace(
            tables,
            measures=tables.measures.assign(**dict(zip(SHARE_COLUMNS, shares.T, strict=True))),
            totals=tables.totals.assign(**dict(zip(_ON_TASK_COLUMNS, totals.T, strict=True))),
        )
