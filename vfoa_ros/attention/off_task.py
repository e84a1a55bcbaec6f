"""Weighs the evidence that someone's attention has left the task, for a robot to act on.

The constants were chosen on half of the children in benchmarks/off_task.py.
"""

import math
from collections.abc import Collection, Mapping

import numpy as np

from vfoa_ros.attention.frame_time import MAX_FRAME_NS
from vfoa_ros.core.geometry import Vector
from vfoa_ros.core.records import ELSEWHERE, Person

_MEMORY_S = 1.0
_THRESHOLD = 0.35
# A direction this near to a target's usual one may be a badly measured look at that target.
_NEAR_DEG = 30.0
_NEAR_ERRORS = 2.0
_ROBOT_MEMORY_S = 0.3
_ROBOT_VETO = 0.1


class OffTaskDetector:
    """One person's. Time out of sight counts as on task: a hidden child may be watching."""

    def __init__(self, robot: str | None) -> None:
        self.evidence = 0.0
        """An exponential moving average of the probability of being off task, 0 to 1."""
        self.is_off_task = False
        """Turns true once in a lapse, and never while the person may be looking at the robot."""
        self._robot, self._on_robot = robot, 0.0
        self._usual: dict[str, Vector] = {}
        self._stamp_ns: int | None = None

    def step(
        self,
        stamp_ns: int,
        person: Person,
        distribution: Mapping[str, float],
        on_task: Collection[str] = (),
    ) -> None:
        """Without `on_task`, every target is part of the task."""
        task = {n: p for n, p in distribution.items() if n != ELSEWHERE and n in (on_task or (n,))}
        off_task = (sum(distribution.values()) - sum(task.values())) * self._novelty(person, task)
        passed_ns = 0 if self._stamp_ns is None else min(stamp_ns - self._stamp_ns, MAX_FRAME_NS)
        self._stamp_ns, passed_s = stamp_ns, passed_ns / 1e9
        self.evidence = _followed(self.evidence, off_task, passed_s / _MEMORY_S)
        on_robot = distribution.get(self._robot or "", 0.0)
        self._on_robot = _followed(self._on_robot, on_robot, passed_s / _ROBOT_MEMORY_S)
        if self.evidence >= _THRESHOLD and self._on_robot < _ROBOT_VETO:
            self.is_off_task = True
        elif self.evidence < _THRESHOLD / 2:
            self.is_off_task = False

    def _novelty(self, person: Person, task: Mapping[str, float]) -> float:
        """Near 0 for a direction in which the person usually sees a target, and 1 far from all."""
        direction, error_deg = person.gaze, person.gaze_error_deg
        if direction is None:
            direction, error_deg = person.head, person.head_error_deg
        if direction is None or not task:
            return 1.0
        for name, probability in task.items():
            self._usual[name] = self._usual.get(name, 0.0) + probability**2 * direction
        usual = np.array([self._usual[name] for name in task])
        # A target that was never looked at has no usual direction.
        cosines = usual @ direction / np.maximum(np.linalg.norm(usual, axis=1), 1e-9)
        apart_deg = math.degrees(math.acos(min(1.0, max(-1.0, cosines.max()))))
        near_deg = min(_NEAR_DEG, _NEAR_ERRORS * (error_deg or math.inf))
        return (1 + math.tanh(2 * (apart_deg / near_deg - 1))) / 2


def _followed(average: float, value: float, memories: float) -> float:
    return average + (value - average) * (1 - math.exp(-memories))
