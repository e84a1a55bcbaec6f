"""The timeline: a lane for each thing that a person looked at, and for speech and prompts."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from vfoa_ros.attention.frame_time import frame_spans
from vfoa_ros.attention.spans import Spans, seconds_within, spans_of, union
from vfoa_ros.attention.trials import PromptOutcome
from vfoa_ros.core.clock import clock
from vfoa_ros.core.geometry import Array
from vfoa_ros.core.records import ELSEWHERE
from vfoa_ros.study.analysis import Analysis
from vfoa_ros.study.report.page import TargetGroup
from vfoa_ros.study.report.wording import shortened

OUTCOME_WORDS = {
    PromptOutcome.RESPONDED: "answered",
    PromptOutcome.DISTRACTED: "chose a distractor",
    PromptOutcome.NO_RESPONSE: "unanswered",
    PromptOutcome.ALREADY_LOOKING: "already looking",
    PromptOutcome.NOT_OBSERVED: "could not be seen",
    PromptOutcome.INTERRUPTED: "prompted again",
    PromptOutcome.EXCLUDED: "in excluded time",
    PromptOutcome.NOT_SCORED: "unknown name",
}

_LONGEST_IN_DETAIL_S = 360
"""Beyond this a look is too thin to see, so lanes show the share of each slice of time."""
_SLICES = 180
_TICK_STEPS_S = (1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 14400)
_MAX_SPEAKERS = 8
_LABEL_LETTERS = 18
_LETTER_WIDTH = 7.5
_INK, _GREY = "#1c2733", "#4a5866"


class Lane(NamedTuple):
    name: str
    fill: str
    path: str
    """SVG path data, in a box of the chart's `width` by its `lane_height`."""


class LaneBlock(NamedTuple):
    person: str
    title: str
    """Follows the person's name."""
    lanes: list[Lane]

    @property
    def labels(self) -> dict[str, str]:
        return shortened((lane.name for lane in self.lanes), _LABEL_LETTERS)


class PhaseBand(NamedTuple):
    name: str
    label: str
    x: float
    width: float


class TimelineChart:
    width = 720
    lane_height = 14

    def __init__(self, analysis: Analysis) -> None:
        self._analysis = analysis
        self._frames = frame_spans(analysis.timeline.time_s)
        self._start_s = analysis.history.start_s
        self._length_s = analysis.history.end_s - self._start_s
        self.slice_s = self._length_s / _SLICES if self._length_s > _LONGEST_IN_DETAIL_S else None
        edges = np.linspace(0, self._length_s, (_SLICES if self.slice_s else 2 * self.width) + 1)
        self._slices = self._start_s + np.column_stack([edges[:-1], edges[1:]])

    def ticks(self) -> list[tuple[float, str]]:
        step = next(step for step in _TICK_STEPS_S if self._length_s / step <= 10.01)
        first = np.ceil(self._start_s / step) * step
        times = np.arange(first, self._start_s + self._length_s + 1e-3, step).tolist()
        return [(self._x(time_s), clock(time_s)) for time_s in times]

    def phases(self) -> list[PhaseBand]:
        """Each run of a phase, labelled if there is room."""
        names = [phase.name for phase in self._analysis.phases]
        bands = []
        for phase in self._analysis.phases:
            for start_s, end_s in phase.spans.tolist():
                x, width = self._x(start_s), self._x(end_s) - self._x(start_s)
                letters = int((width - 8) / _LETTER_WIDTH)
                label = shortened(names, letters)[phase.name] if letters > 3 else ""
                bands.append(PhaseBand(phase.name, label * (len(label) <= letters), x, width))
        return bands

    def blocks(self, groups: Mapping[str, Sequence[TargetGroup]]) -> list[LaneBlock]:
        prompted = set(self._analysis.tables.prompts["person"])
        blocks = []
        for name, own in groups.items():
            blocks.append(LaneBlock(name, " looks at", self._looks(name, own)))
            blocks.append(LaneBlock(name, " is prompted", self._prompts([name])))
        blocks.append(LaneBlock("", "Other prompts", self._prompts(prompted - groups.keys())))
        blocks.append(LaneBlock("", "Who speaks", self._speech()))
        return [block for block in blocks if block.lanes]

    def _looks(self, name: str, groups: Sequence[TargetGroup]) -> list[Lane]:
        person = self._analysis.history.people[name]
        observed, excluded = self._shares(person.observed), self._shares(person.excluded)
        lanes = []
        for group in groups:
            if group.name == ELSEWHERE:
                shares = observed - self._shares(spans_of(person.fixations))
            else:
                members = set(group.members)
                shares = self._shares(spans_of(f for f in person.fixations if f.target in members))
            lanes.append(Lane(group.name, group.colour, self._bars(shares)))
        lanes.append(Lane("not measured", "url(#hatch)", self._bars(1 - observed - excluded)))
        if len(person.excluded):
            lanes.append(Lane("excluded", _GREY, self._bars(excluded)))
        return lanes

    def _prompts(self, people: Iterable[str]) -> list[Lane]:
        prompts = self._analysis.tables.prompts
        prompts = prompts[prompts["person"].isin(list(people))]
        lanes = []
        for outcome, words in OUTCOME_WORDS.items():
            if path := self._marks(prompts["time_s"][prompts["outcome"] == outcome.value]):
                lanes.append(Lane(words, _INK, path))
        return lanes

    def _speech(self) -> list[Lane]:
        timeline = self._analysis.timeline
        talk = {
            name: self._frames[p.frames[p.speaking == 1]] for name, p in timeline.people.items()
        }
        talk |= {
            name: self._frames[thing.speaking == 1] for name, thing in timeline.targets.items()
        }
        speakers = [name for name, spans in talk.items() if len(spans)][:_MAX_SPEAKERS]
        return [Lane(name, _GREY, self._bars(self._shares(talk[name]))) for name in speakers]

    def _shares(self, spans: Spans) -> Array:
        return seconds_within(self._slices, union(spans)) / (self._length_s / len(self._slices))

    def _bars(self, shares: Array) -> str:
        """One outline over all slices, so the size does not grow with the recording."""
        levels = np.clip(shares if self.slice_s else shares.round(), 0.0, 1.0)
        tops = np.round(self.lane_height * (1 - levels), 1)
        changes = np.flatnonzero(np.diff(tops, prepend=self.lane_height))
        steps = (f"H{index * self.width / len(tops):g}V{tops[index]:g}" for index in changes)
        return f"M0 {self.lane_height}{''.join(steps)}H{self.width}V{self.lane_height}z"

    def _marks(self, times_s: Iterable[float]) -> str:
        half = 2 if self.slice_s else 4
        places = {round(x) for time_s in times_s if 0 <= (x := self._x(time_s)) <= self.width}
        return "".join(f"M{x} 13l{half} -12h{-2 * half}z" for x in sorted(places))

    def _x(self, time_s: float) -> float:
        return (time_s - self._start_s) / self._length_s * self.width
