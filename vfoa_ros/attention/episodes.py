"""Transitions between fixations, and episodes of mutual gaze and joint attention."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from vfoa_ros.attention.fixations import Fixation
from vfoa_ros.attention.spans import TINY_S, Spans, seconds_within, spans_of

MAX_UNSEEN_IN_TRANSITION_S = 1.0
"""Over a longer loss, nobody knows what else was looked at in between."""

MUTUAL_GAZE = "mutual_gaze"
JOINT_ATTENTION = "joint_attention"


class Episode(NamedTuple):
    """The overlap of two people's fixations. `person` began first, unless there is no leader."""

    kind: str
    person: str
    partner: str
    target: str
    start_s: float
    end_s: float
    leader: str


class Transition(NamedTuple):
    from_target: str
    to_target: str
    time_s: float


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


def transitions(own: Sequence[Fixation], observed: Spans, excluded: Spans) -> list[Transition]:
    """Between one person's fixations, which are in time order."""
    gaps = spans_of(own).ravel()[1:-1].reshape(-1, 2)
    unseen_s = gaps[:, 1] - gaps[:, 0] - seconds_within(gaps, observed)
    followed = (unseen_s <= MAX_UNSEEN_IN_TRANSITION_S + TINY_S) & np.logical_not(
        seconds_within(gaps, excluded)
    )
    return [
        Transition(before.target, after.target, after.start_s)
        for (before, after), was_followed in zip(pairwise(own), followed, strict=True)
        if was_followed and before.target != after.target
    ]
