"""What fixations add up to: shifts, mutual gaze, joint attention and answers to prompts."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise, zip_longest
from typing import NamedTuple

import numpy as np

from vfoa_ros.attention.fixations import Fixation as Fixation
from vfoa_ros.attention.spans import TINY_S, Spans, seconds_within, total_within

MAX_UNSEEN_IN_TRANSITION_S = 1.0
"""Over a longer loss, nobody knows what else was looked at in between."""

RESPONSE_WINDOW_S = 5.0

MUTUAL_GAZE = "mutual_gaze"
JOINT_ATTENTION = "joint_attention"
RESPONDED = "responded"
NO_RESPONSE = "no_response"
ALREADY_LOOKING = "already_looking"
NOT_OBSERVED = "not_observed"
NOT_SCORED = "not_scored"


class Episode(NamedTuple):
    """The overlap of two people's fixations. `person` began first, unless there is no leader."""

    kind: str
    person: str
    partner: str
    target: str
    start_s: float
    end_s: float
    leader: str


class Prompt(NamedTuple):
    time_s: float
    label: str
    person: str
    target: str
    outcome: str = NOT_SCORED
    latency_s: float = float("nan")


def shared_episodes(fixations: Iterable[Fixation]) -> list[Episode]:
    """Mutual gaze and joint attention, for every pair of people, in time order."""
    episodes = []
    running: list[Fixation] = []
    for later in sorted(fixations, key=lambda fixation: (fixation.start_s, fixation.person)):
        running = [earlier for earlier in running if earlier.end_s > later.start_s + TINY_S]
        for earlier in running:
            if earlier.target == later.target:
                kind, target = JOINT_ATTENTION, later.target
            elif (earlier.person, earlier.target) == (later.target, later.person):
                kind, target = MUTUAL_GAZE, ""
            else:
                continue
            leader = earlier.person if earlier.start_s < later.start_s else ""
            span = later.start_s, min(earlier.end_s, later.end_s)
            episodes.append(Episode(kind, earlier.person, later.person, target, *span, leader))
        running.append(later)
    return episodes


def transitions(own: Sequence[Fixation], observed: Spans) -> list[tuple[str, str, float]]:
    """From where, to where and when, for one person's fixations in time order."""
    between = np.array([(a.end_s, b.start_s) for a, b in pairwise(own)]).reshape(-1, 2)
    unseen_s = between[:, 1] - between[:, 0] - seconds_within(between, observed)
    return [
        (a.target, b.target, b.start_s)
        for (a, b), lost_s in zip(pairwise(own), unseen_s, strict=True)
        if a.target != b.target and lost_s <= MAX_UNSEEN_IN_TRANSITION_S + TINY_S
    ]


def scored_prompts(
    prompts: Sequence[Prompt], own: Sequence[Fixation], observed: Spans
) -> Iterator[Prompt]:
    """One person's prompts, with their outcomes. Both sequences are in time order."""
    on_target: dict[str, list[Fixation]] = {}
    for fixation in own:
        on_target.setdefault(fixation.target, []).append(fixation)
    for prompt, following in zip_longest(prompts, prompts[1:]):
        # A look answers only the latest prompt.
        until_s = min(prompt.time_s + RESPONSE_WINDOW_S, following.time_s if following else np.inf)
        looks = on_target.get(prompt.target, [])
        index = bisect_right(looks, prompt.time_s + TINY_S, key=lambda look: look.end_s)
        start_s = looks[index].start_s if index < len(looks) else np.inf
        window = np.array([[prompt.time_s, until_s]])
        if start_s <= prompt.time_s + TINY_S:
            yield prompt._replace(outcome=ALREADY_LOOKING)
        elif start_s <= until_s + TINY_S:
            yield prompt._replace(outcome=RESPONDED, latency_s=start_s - prompt.time_s)
        elif total_within(window, observed) > (until_s - prompt.time_s) / 2:
            yield prompt._replace(outcome=NO_RESPONSE)
        else:
            yield prompt._replace(outcome=NOT_OBSERVED)
