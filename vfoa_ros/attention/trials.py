"""Scores a person's response to a prompt, with the same code live and offline."""

import math
from bisect import bisect_right
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum
from itertools import takewhile
from typing import NamedTuple

import numpy as np

from vfoa_ros.attention.fixations import Fixation, FixationTracker
from vfoa_ros.attention.spans import TINY_S, Spans, total_within, union
from vfoa_ros.core.records import UNSEEN, Mark

DEFAULT_WINDOW_S = 5.0

_LIVE_MEMORY_S = 60.0
"""How far in the past a live prompt's time may lie."""


class PromptOutcome(str, Enum):
    """The values of `outcome` in prompts.csv."""

    RESPONDED = "responded"
    DISTRACTED = "looked_at_distractor"
    NO_RESPONSE = "no_response"
    ALREADY_LOOKING = "already_looking"
    NOT_OBSERVED = "not_observed"
    INTERRUPTED = "interrupted"
    EXCLUDED = "excluded"
    NOT_SCORED = "not_scored"


SCORED = (PromptOutcome.RESPONDED, PromptOutcome.DISTRACTED, PromptOutcome.NO_RESPONSE)
"""The outcomes that make up the denominator of the response rate."""


@dataclass(frozen=True, eq=False)
class Prompt:
    time_s: float
    label: str
    person: str
    target: str
    window_s: float = DEFAULT_WINDOW_S
    distractors: tuple[str, ...] = ()
    prompters: tuple[str, ...] = ()
    """A fixation on one of these, after the response, is a look back."""

    @classmethod
    def from_mark(cls, mark: Mark, time_s: float, partners: Iterable[str | None]) -> "Prompt":
        """`partners`, the people and the robot if any, stand in if the mark names no prompter."""
        window_s = mark.window_s or DEFAULT_WINDOW_S
        prompters = (mark.prompter,) if mark.prompter else tuple(filter(None, partners))
        return cls(
            time_s, mark.label, mark.person, mark.target, window_s, mark.distractors, prompters
        )


class PromptResponse(NamedTuple):
    outcome: PromptOutcome
    latency_s: float = math.nan
    """From the prompt to the start of the fixation on the target or distractor."""
    looked_back: bool | None = None
    """None unless the person responded, and the target is not the only prompter."""


def score_prompt(
    prompt: Prompt, fixations: Sequence[Fixation], observed: Spans, until_s: float = math.inf
) -> PromptResponse:
    """`fixations`, in time order, and `observed` are the prompted person's.

    `until_s` is the time of their next prompt, which cuts the window short.
    """
    start_s, window_end_s = prompt.time_s, prompt.time_s + prompt.window_s
    end_s = min(window_end_s, until_s)
    looks = _overlapping(fixations, start_s, window_end_s)
    on_target = next((look for look in looks if look.target == prompt.target), None)
    if on_target and on_target.start_s <= start_s + TINY_S:
        return PromptResponse(PromptOutcome.ALREADY_LOOKING)
    if end_s <= start_s:
        return PromptResponse(PromptOutcome.INTERRUPTED)
    # A mostly hidden window cannot fail, so it must not succeed either: that would bias the rate.
    if _observed_s(observed, start_s, end_s) <= (end_s - start_s) / 2 + TINY_S:
        return PromptResponse(PromptOutcome.NOT_OBSERVED)
    # Someone who comes into sight on the target may have looked there all along.
    if on_target and not _observed_s(observed, start_s, on_target.start_s):
        return PromptResponse(PromptOutcome.NOT_OBSERVED)

    choices = (prompt.target, *prompt.distractors)
    begun = (look for look in looks if start_s + TINY_S < look.start_s <= end_s + TINY_S)
    response = next((look for look in begun if look.target in choices), None)
    if response is None:
        # A look after the next prompt answers that one, and this one has not failed.
        cut_short = on_target or end_s - start_s <= prompt.window_s / 2
        return PromptResponse(PromptOutcome.INTERRUPTED if cut_short else PromptOutcome.NO_RESPONSE)
    latency_s = response.start_s - start_s
    if response.target != prompt.target:
        return PromptResponse(PromptOutcome.DISTRACTED, latency_s)
    prompters = set(prompt.prompters) - {prompt.person, prompt.target}
    later = {look.target for look in looks if response.start_s < look.start_s <= end_s + TINY_S}
    looked_back = bool(prompters & later) if prompters else None
    return PromptResponse(PromptOutcome.RESPONDED, latency_s, looked_back)


def _overlapping(fixations: Sequence[Fixation], start_s: float, end_s: float) -> list[Fixation]:
    first = bisect_right(fixations, start_s + TINY_S, key=lambda look: look.end_s)
    onward = (fixations[index] for index in range(first, len(fixations)))
    return list(takewhile(lambda look: look.start_s <= end_s + TINY_S, onward))


def _observed_s(observed: Spans, start_s: float, end_s: float) -> float:
    return total_within(np.array([[start_s, end_s]]), observed)


@dataclass
class _Recent:
    """One person's last minute."""

    fixations: list[Fixation] = field(default_factory=list)
    """The last may still be running; it then ends at infinity."""
    seen: list[tuple[float, float]] = field(default_factory=list)


class PromptScorer:
    """`score_prompt` on a live stream. Each response comes once no later frame can change it.

    A prompt's `time_s` is on the clock of the frames' stamps.
    """

    def __init__(self) -> None:
        self._tracker = FixationTracker()
        self._recent: dict[str, _Recent] = {}
        self._next_prompt_s: dict[Prompt, float] = {}
        self._last_frame: tuple[float, Mapping[str, str]] = (0.0, {})

    def add(self, prompt: Prompt) -> None:
        """Add every prompt, whether or not anyone waits for it: each cuts the one before short."""
        self._next_prompt_s[prompt] = math.inf
        for one in self._next_prompt_s:
            if one is not prompt and one.person == prompt.person:
                earlier, later = (one, prompt) if one.time_s <= prompt.time_s else (prompt, one)
                self._next_prompt_s[earlier] = min(self._next_prompt_s[earlier], later.time_s)

    def step(self, stamp_ns: int, targets: Mapping[str, str]) -> dict[Prompt, PromptResponse]:
        """Takes each person's focus in one frame, and returns the prompts that it decides."""
        for event in self._tracker.step_targets(stamp_ns, targets)[1]:
            fixations = self._recent.setdefault(event.person, _Recent()).fixations
            end_s = math.inf if event.end_ns is None else event.end_ns / 1e9
            if event.end_ns is not None:
                fixations.pop()
            fixations.append(Fixation(event.person, event.target, event.start_ns / 1e9, end_s))
        self._count_last_frame()
        self._last_frame = stamp_ns / 1e9, targets
        self._forget_before(
            min([stamp_ns / 1e9 - _LIVE_MEMORY_S, *(p.time_s for p in self._next_prompt_s)])
        )
        decided = {p: response for p in self._next_prompt_s if (response := self._decide(p))}
        for prompt in decided:
            del self._next_prompt_s[prompt]
        return decided

    def _count_last_frame(self) -> None:
        start_s, targets = self._last_frame
        for person, target in targets.items():
            if target != UNSEEN:
                seen = self._recent.setdefault(person, _Recent()).seen
                continues = seen and start_s <= seen[-1][1] + TINY_S
                since_s = seen.pop()[0] if continues else start_s
                seen.append((since_s, self._tracker.counted_ns / 1e9))

    def _forget_before(self, time_s: float) -> None:
        for person, recent in list(self._recent.items()):
            while recent.fixations and recent.fixations[0].end_s < time_s:
                del recent.fixations[0]
            while recent.seen and recent.seen[0][1] < time_s:
                del recent.seen[0]
            if recent == _Recent():
                del self._recent[person]

    def _decide(self, prompt: Prompt) -> PromptResponse | None:
        settled_s = self._tracker.settled_ns(prompt.person) / 1e9
        recent = self._recent.get(prompt.person, _Recent())
        fixations = [look._replace(end_s=min(look.end_s, settled_s)) for look in recent.fixations]
        observed = union([*recent.seen, *((look.start_s, look.end_s) for look in fixations)])
        response = score_prompt(prompt, fixations, observed, self._next_prompt_s[prompt])
        is_final = (
            settled_s > prompt.time_s + prompt.window_s + TINY_S
            or response.outcome in (PromptOutcome.ALREADY_LOOKING, PromptOutcome.DISTRACTED)
            or (response.outcome is PromptOutcome.RESPONDED and response.looked_back is not False)
        )
        return response if is_final else None
