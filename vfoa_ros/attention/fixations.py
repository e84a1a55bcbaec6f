"""Turns each frame's focus into fixations, the same way live and offline."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from vfoa_ros.attention.frame_time import MAX_FRAME_NS, NOMINAL_FRAME_NS, SLACK_NS
from vfoa_ros.core.records import ELSEWHERE, EXCLUDED, RESERVED_NAMES, UNSEEN, Focus

MIN_FIXATION_NS = 400_000_000
"""The time on a target that makes a fixation (Silva et al., section II-C)."""

MAX_LAPSE_NS = 250_000_000
"""A blink or a flicker of this length does not end a fixation."""


class Fixation(NamedTuple):
    person: str
    target: str
    start_s: float
    end_s: float


@dataclass(frozen=True)
class FixationEvent:
    person: str
    target: str
    start_ns: int
    end_ns: int | None = None
    """None in the event that announces the start."""


class FixationTracker:
    """Detects everybody's fixations, frame by frame."""

    def __init__(self) -> None:
        self._looks: dict[str, _Look] = {}
        self._stamp_ns: int | None = None
        self._targets: Mapping[str, str | None] = {}
        self._frame_ns = NOMINAL_FRAME_NS
        self.counted_ns = 0
        """The end of the latest frame whose length is known."""

    def step(
        self, stamp_ns: int, focuses: Iterable[Focus]
    ) -> tuple[dict[str, str], list[FixationEvent]]:
        """Each person's fixated target, `elsewhere` or `unseen`; and what started or ended."""
        return self.step_targets(stamp_ns, {focus.person: focus.target for focus in focuses})

    def step_targets(
        self, stamp_ns: int, targets: Mapping[str, str | None]
    ) -> tuple[dict[str, str], list[FixationEvent]]:
        """`step`, given each person's target. None is excluded, and ends a fixation at once."""
        if self._stamp_ns is not None and 0 < stamp_ns - self._stamp_ns <= MAX_FRAME_NS:
            self._frame_ns = stamp_ns - self._stamp_ns
            events = self._count_last_frame()
        else:
            events = self.finish()
        self._stamp_ns, self._targets = stamp_ns, targets
        fixations = {}
        for person, target in targets.items():
            look = self._looks.get(person)
            if target is None:
                fixations[person] = EXCLUDED
            elif look is not None and look.is_fixation:
                fixations[person] = look.target
            else:
                fixations[person] = UNSEEN if target == UNSEEN else ELSEWHERE
        return fixations, events

    def finish(self) -> list[FixationEvent]:
        """End every fixation, as the stream has stopped. The tracker can then be used again."""
        events = self._count_last_frame()
        for person in list(self._looks):
            while person in self._looks:
                self._end_look(person, events)
        self._stamp_ns, self._targets = None, {}
        return events

    def settled_ns(self, person: str) -> int:
        """No later frame can change the person's fixations before this time."""
        look = self._looks.get(person)
        if look is None:
            return self.counted_ns
        return look.end_ns if look.is_fixation else look.start_ns

    def _count_last_frame(self) -> list[FixationEvent]:
        """A frame counts once the next has come, since only then is its length known."""
        events: list[FixationEvent] = []
        if self._stamp_ns is not None:
            self.counted_ns = self._stamp_ns + self._frame_ns
            for person in {**self._targets, **self._looks}:
                target = self._targets.get(person, UNSEEN)
                self._count(person, (target, self._stamp_ns, self.counted_ns), events)
        return events

    def _count(self, person: str, frame: "_Frame", events: list[FixationEvent]) -> None:
        target, start_ns, end_ns = frame
        look = self._looks.get(person)
        if look is None:
            if target is not None and target not in RESERVED_NAMES:
                self._looks[person] = _Look(target, start_ns, end_ns, end_ns - start_ns, [])
        elif target == look.target:
            look.end_ns = end_ns
            look.on_target_ns += end_ns - start_ns
            look.lapse_ns = max(0, look.lapse_ns - (end_ns - start_ns))
            look.frames_since.clear()
            if not look.is_fixation and look.on_target_ns >= MIN_FIXATION_NS - SLACK_NS:
                look.is_fixation = True
                events.append(FixationEvent(person, target, look.start_ns))
        else:
            look.lapse_ns += end_ns - start_ns
            look.frames_since.append(frame)
            if target is None or look.lapse_ns > MAX_LAPSE_NS + SLACK_NS:
                self._end_look(person, events)

    def _end_look(self, person: str, events: list[FixationEvent]) -> None:
        look = self._looks.pop(person)
        if look.is_fixation:
            events.append(FixationEvent(person, look.target, look.start_ns, look.end_ns))
        # What seemed a lapse was the start of the next look, which so loses no time.
        for frame in look.frames_since:
            self._count(person, frame, events)


_Frame = tuple[str | None, int, int]
"""A target, a start and an end."""


@dataclass(slots=True)
class _Look:
    """Frames on one target, with nothing but brief lapses between them."""

    target: str
    start_ns: int
    end_ns: int
    on_target_ns: int
    frames_since: list[_Frame]
    lapse_ns: int = 0
    """Time off the target, less time back on it, so that stray frames cannot keep a look alive."""
    is_fixation: bool = False
