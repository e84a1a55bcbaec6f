"""The action that tells a controller when a person fixates a target."""

import math
import time
from collections.abc import Sequence
from typing import Any, ClassVar

from vfoa_ros.action import WaitForFixation
from vfoa_ros.attention.fixations import FixationEvent
from vfoa_ros.core.records import RESERVED_NAMES, UNSEEN
from vfoa_ros.nodes.control.goals import Goals
from vfoa_ros.nodes.runtime.base import StageNode


class FixationWaits(Goals):
    action, name = WaitForFixation, "vfoa/wait_for_fixation"
    blank_result: ClassVar[dict[str, Any]] = {"latency_s": math.nan}
    reserved_targets = RESERVED_NAMES

    def __init__(self, node: StageNode) -> None:
        super().__init__(node)
        self._starts_ns: dict[str, int] = {}

    def patience_s(self, request: Any) -> float:
        return float(request.timeout_s) if request.timeout_s > 0 else math.inf

    def on_frame(self, people: Sequence[Any], stage_ns: int, events: list[FixationEvent]) -> None:
        for event in events:
            if event.end_ns is None:
                self._starts_ns[event.person] = event.start_ns
            else:
                self._starts_ns.pop(event.person, None)
        for goal in self.understood(people, stage_ns):
            person, fixation = goal.request.person, self.tell_fixation(goal, people)
            if fixation == goal.request.target:
                latency_ns = self._starts_ns.get(person, stage_ns) - (goal.began_ns or 0)
                self.end(
                    goal, goal.handle.succeed, "", fixated=True, latency_s=max(0, latency_ns) / 1e9
                )
            elif time.monotonic() - goal.began_s >= self.patience_s(goal.request):
                state = "was unseen" if fixation == UNSEEN else "looked elsewhere"
                self.end(goal, goal.handle.succeed, f"Timed out; {person} {state}.")

    def abort_all(self) -> None:
        self._starts_ns.clear()
        super().abort_all()
