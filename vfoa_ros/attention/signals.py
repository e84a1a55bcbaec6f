"""Signals that a robot can act on: mutual gaze, joint attention, and attention off the task."""

import math
from collections.abc import Collection, Mapping

from vfoa_ros.attention.frame_time import MAX_FRAME_NS
from vfoa_ros.core.records import ELSEWHERE, RESERVED_NAMES

OFF_TASK_MEMORY_S = 3.0
OFF_TASK_THRESHOLD = 0.6


def mutual_gaze(fixations: Mapping[str, str]) -> list[tuple[str, str]]:
    """The pairs of people who fixate each other, in alphabetical order."""
    return sorted(
        (person, target)
        for person, target in fixations.items()
        if person < target and fixations.get(target) == person
    )


def joint_attention(fixations: Mapping[str, str]) -> dict[str, tuple[str, ...]]:
    """The targets that two or more people fixate, and those people in alphabetical order."""
    watchers: dict[str, list[str]] = {}
    for person, target in sorted(fixations.items()):
        if target not in RESERVED_NAMES:
            watchers.setdefault(target, []).append(person)
    return {target: tuple(people) for target, people in watchers.items() if len(people) > 1}


class OffTaskDetector:
    """An exponential moving average of the probability of being off task, with hysteresis.

    Time out of sight counts as on task: a hidden child may well be looking at the robot.
    """

    def __init__(
        self, memory_s: float = OFF_TASK_MEMORY_S, threshold: float = OFF_TASK_THRESHOLD
    ) -> None:
        self.evidence = 0.0
        self.is_off_task = False
        self._memory_s, self._threshold = memory_s, threshold
        self._stamp_ns: int | None = None

    def step(
        self, stamp_ns: int, distribution: Mapping[str, float], on_task: Collection[str] = ()
    ) -> float:
        """Returns the evidence, 0 to 1. With no `on_task` targets, only `elsewhere` is off task."""
        off = (p for name, p in distribution.items() if name not in on_task)
        probability = sum(off) if on_task else distribution.get(ELSEWHERE, 0.0)
        passed_ns = 0 if self._stamp_ns is None else min(stamp_ns - self._stamp_ns, MAX_FRAME_NS)
        self._stamp_ns = stamp_ns
        self.evidence -= (probability - self.evidence) * math.expm1(
            -passed_ns / 1e9 / self._memory_s
        )
        self.is_off_task = self.evidence >= self._threshold * (0.5 if self.is_off_task else 1.0)
        return self.evidence
