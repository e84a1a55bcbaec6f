"""The action that turns a steady look at a named target into an answer."""

import math
from collections.abc import Sequence
from typing import Any, ClassVar

from vfoa_ros import msg
from vfoa_ros.action import Calibrate
from vfoa_ros.attention.steady_look import SteadyLook, SteadyLookFinder
from vfoa_ros.core.records import Mark, Snapshot
from vfoa_ros.graph import topics
from vfoa_ros.nodes.control.goals import Goals, PendingGoal
from vfoa_ros.nodes.runtime import qos
from vfoa_ros.nodes.runtime.base import StageNode
from vfoa_ros.nodes.runtime.convert import mark_message

_DEFAULT_TIMEOUT_S = 5.0


class Calibrations(Goals):
    action, name = Calibrate, "vfoa/calibrate"
    blank_result: ClassVar[dict[str, Any]] = {"error_deg": math.nan, "probability": math.nan}

    def __init__(self, node: StageNode) -> None:
        super().__init__(node)
        self._marks = node.create_publisher(msg.Mark, topics.MARKS, qos.EVENTS)
        self._finders: dict[PendingGoal, SteadyLookFinder] = {}

    def on_frame(self, snapshot: Snapshot, people: Sequence[Any]) -> None:
        self._finders = {
            goal: self._finders.get(goal)
            or SteadyLookFinder(goal.request.person, goal.request.target)
            for goal in self.understood(people, snapshot.stamp_ns)
        }
        for goal, finder in self._finders.items():
            request = goal.request
            own = (p for p in people if p.person == request.person)
            given = {t: q for p in own for t, q in zip(p.targets, p.probabilities, strict=True)}
            look = finder.step(snapshot, given.get(request.target, 0.0))
            timeout_s = request.timeout_s if request.timeout_s > 0 else _DEFAULT_TIMEOUT_S
            if look is not None and look.is_plausible:
                answer = Mark(
                    look.stamp_ns, "answer", "calibration", request.person, request.target
                )
                self._marks.publish(message := mark_message(answer, self.node.stage_offset_ns))
                self._finish(goal, "", look, accepted=True, stamp=message.header.stamp)
            elif snapshot.stamp_ns - (goal.began_ns or 0) >= timeout_s * 1e9:
                self._decline(goal, finder.nearest)

    def _decline(self, goal: PendingGoal, look: SteadyLook | None) -> None:
        person, target = goal.request.person, goal.request.target
        if look is None:
            text = f"No steady look of {person} was seen while {target} was in the room."
            self.end(goal, goal.handle.succeed, text)
        else:
            rival = f", and more likely at {look.rival}" if look.rival else ""
            text = f"The nearest steady look was {look.error_deg:.0f}° from {target}{rival}."
            self._finish(goal, text, look)

    def _finish(self, goal: PendingGoal, text: str, look: SteadyLook, **fields: Any) -> None:
        figures = {"error_deg": look.error_deg, "probability": look.probability}
        self.end(goal, goal.handle.succeed, text, **figures, **fields)
