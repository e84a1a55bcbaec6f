"""The timeline: a lane for each thing that a person looked at, and for speech and prompts."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from vfoa_ros.attention.frame_time import frame_durations
from vfoa_ros.attention.spans import Spans, seconds_within, union
from vfoa_ros.core.geometry import Array
from vfoa_ros.core.records import ELSEWHERE
from vfoa_ros.study.analysis import Analysis
from vfoa_ros.study.report.page import Group
from vfoa_ros.study.report.wording import clock

WIDTH = 720
LANE_HEIGHT = 14

_LONGEST_IN_DETAIL_S = 360
"""Beyond this a look is too thin to see, so lanes show the share of each slice of time."""
_SLICES = 180
_TICK_STEPS_S = (1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 14400)
_MAX_SPEAKERS = 8
_SPEECH = "#4a5866"
_PROMPT_LANES = {
    "prompt answered": ["responded"],
    "prompt unanswered": ["no_response"],
    "prompt not scored": ["already_looking", "not_observed", "not_scored"],
}


@dataclass(frozen=True)
class Lane:
    label: str
    fill: str
    path: str
    """SVG path data, in a box of WIDTH by LANE_HEIGHT."""


class TimelineChart:
    def __init__(self, analysis: Analysis) -> None:
        self._analysis = analysis
        self._start_s = analysis.history.start_s
        self._length_s = analysis.history.end_s - self._start_s
        self.slice_s = self._length_s / _SLICES if self._length_s > _LONGEST_IN_DETAIL_S else None
        edges = np.linspace(0, self._length_s, (_SLICES if self.slice_s else 2 * WIDTH) + 1)
        self._slices = self._start_s + np.column_stack([edges[:-1], edges[1:]])

    def ticks(self) -> list[tuple[float, str]]:
        step = next(step for step in _TICK_STEPS_S if self._length_s / step <= 10.01)
        first = np.ceil(self._start_s / step) * step
        times = np.arange(first, self._start_s + self._length_s + 1e-3, step).tolist()
        return [(self._x(time_s), clock(time_s)) for time_s in times]

    def phases(self) -> list[tuple[str, float, float]]:
        """The name, left edge and width of each run of a phase."""
        return [
            (phase.name, self._x(start_s), self._x(end_s) - self._x(start_s))
            for phase in self._analysis.phases
            for start_s, end_s in phase.spans.tolist()
        ]

    def blocks(self, groups: Mapping[str, Sequence[Group]]) -> list[tuple[str, str, list[Lane]]]:
        """The name, the rest of the title, and the lanes of each part of the chart."""
        prompts = self._analysis.tables.prompts
        blocks = [
            (name, " looks at", self._looks(name, own) + self._prompts(prompts["person"] == name))
            for name, own in groups.items()
        ]
        blocks.append(("", "Other prompts", self._prompts(~prompts["person"].isin(list(groups)))))
        blocks.append(("", "Who speaks", self._speech()))
        return [block for block in blocks if block[2]]

    def _looks(self, name: str, groups: Sequence[Group]) -> list[Lane]:
        person = self._analysis.history.people[name]
        observed = self._shares(person.observed)
        fixated = self._shares(union([fixation[2:] for fixation in person.fixations]))
        lanes = []
        for group in groups:
            own = union([look[2:] for look in person.fixations if look.target in group.members])
            shares = observed - fixated if group.name == ELSEWHERE else self._shares(own)
            lanes.append(Lane(group.name, group.colour, self._bars(shares)))
        return [*lanes, Lane("not measured", "url(#hatch)", self._bars(1 - observed))]

    def _prompts(self, chosen: "pd.Series[bool]") -> list[Lane]:
        prompts = self._analysis.tables.prompts[chosen]
        lanes = []
        for label, outcomes in _PROMPT_LANES.items():
            times = prompts["time_s"][prompts["outcome"].isin(outcomes)]
            half = 2 if self.slice_s else 4
            places = {round(x) for time_s in times if 0 <= (x := self._x(time_s)) <= WIDTH}
            marks = (f"M{x} 13l{half} -12h{-2 * half}z" for x in sorted(places))
            if places:
                lanes.append(Lane(label, "#1c2733", "".join(marks)))
        return lanes

    def _speech(self) -> list[Lane]:
        timeline = self._analysis.timeline
        frames = np.column_stack(
            [timeline.time_s, timeline.time_s + frame_durations(timeline.time_s)]
        )
        talk = {name: frames[p.frames[p.speaking == 1]] for name, p in timeline.people.items()}
        talk |= {name: frames[target.speaking == 1] for name, target in timeline.targets.items()}
        speakers = [name for name, spans in talk.items() if len(spans)][:_MAX_SPEAKERS]
        return [
            Lane(name, _SPEECH, self._bars(self._shares(union(talk[name])))) for name in speakers
        ]

    def _shares(self, spans: Spans) -> Array:
        return seconds_within(self._slices, spans) / (self._length_s / len(self._slices))

    def _bars(self, shares: Array) -> str:
        """One outline over all slices, so the size does not grow with the recording."""
        levels = np.clip(shares if self.slice_s else shares.round(), 0.0, 1.0)
        tops = np.round(LANE_HEIGHT * (1 - levels), 1)
        changes = np.flatnonzero(np.diff(tops, prepend=LANE_HEIGHT))
        steps = (f"H{index * WIDTH / len(tops):g}V{tops[index]:g}" for index in changes)
        return f"M0 {LANE_HEIGHT}{''.join(steps)}H{WIDTH}V{LANE_HEIGHT}z"

    def _x(self, time_s: float) -> float:
        return (time_s - self._start_s) / self._length_s * WIDTH
