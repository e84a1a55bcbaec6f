"""The action that tells a controller when a person fixates a target."""

import math
import time
from dataclasses import dataclass, field
from typing import Any

from rclpy.action import ActionServer, CancelResponse
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.task import Future

from vfoa_ros.action import WaitForFixation
from vfoa_ros.attention.fixations import FixationEvent
from vfoa_ros.core.errors import unknown_choice
from vfoa_ros.core.records import RESERVED_NAMES, UNSEEN
from vfoa_ros.nodes.runtime.base import StageNode

# A target that was added just before the goal needs a moment to show in the results.
_UNKNOWN_NAME_S = 0.7


@dataclass(eq=False)
class _Wait:
    goal: Any
    began_ns: int | None
    """In stage time; None until there is a frame to count from."""
    began_s: float = field(default_factory=time.monotonic)
    result: Any = field(default_factory=Future)
    fixation: str | None = None
    was_understood: bool = False


class FixationWaits:
    def __init__(self, node: StageNode) -> None:
        self._node = node
        self._waits: list[_Wait] = []
        self._starts_ns: dict[str, int] = {}
        self._has_results = False
        self._server = ActionServer(
            node,
            WaitForFixation,
            "vfoa/wait_for_fixation",
            self._execute,
            # Waiting goals must not shut out the callbacks that end them.
            callback_group=ReentrantCallbackGroup(),
            cancel_callback=lambda _: CancelResponse.ACCEPT,
        )

    def on_frame(self, message: Any, stage_ns: int, events: list[FixationEvent]) -> None:
        self._has_results = True
        for event in events:
            if event.end_ns is None:
                self._starts_ns[event.person] = event.start_ns
            else:
                self._starts_ns.pop(event.person, None)
        for wait in list(self._waits):
            self._follow(wait, {person.person: person for person in message.people}, stage_ns)
        self.tick()

    def tick(self) -> None:
        for wait in list(self._waits):
            request = wait.goal.request
            if wait.goal.is_cancel_requested:
                self._end(wait, wait.goal.canceled, "Cancelled.")
            elif 0 < request.timeout_s <= time.monotonic() - wait.began_s:
                if wait.began_ns is None:
                    self._end(wait, wait.goal.abort, "There are no results.")
                else:
                    state = "was unseen" if wait.fixation in (None, UNSEEN) else "looked elsewhere"
                    self._end(wait, wait.goal.succeed, f"Timed out; {request.person} {state}.")

    def abort_all(self, reason: str) -> None:
        self._has_results = False
        self._starts_ns.clear()
        for wait in list(self._waits):
            self._end(wait, wait.goal.abort, reason)

    async def _execute(self, goal: Any) -> Any:
        wait = _Wait(goal, self._node.stage_now() if self._has_results else None)
        self._waits.append(wait)
        return await wait.result

    def _follow(self, wait: _Wait, people: dict[str, Any], stage_ns: int) -> None:
        request = wait.goal.request
        wait.began_ns = stage_ns if wait.began_ns is None else wait.began_ns
        if (problem := self._misunderstanding(wait, people)) is not None:
            self._end(wait, wait.goal.abort, problem)
            return
        fixation = people[request.person].fixation if request.person in people else UNSEEN
        if fixation == request.target:
            start_ns = self._starts_ns.get(request.person, stage_ns)
            self._end(wait, wait.goal.succeed, "", max(0, start_ns - wait.began_ns) / 1e9)
        elif fixation != wait.fixation:
            wait.fixation = fixation
            wait.goal.publish_feedback(WaitForFixation.Feedback(fixation=fixation))

    def _misunderstanding(self, wait: _Wait, people: dict[str, Any]) -> str | None:
        """A misspelt name must not pass for a child who did not respond."""
        request, scene = wait.goal.request, self._node.scene
        if wait.was_understood:
            return None
        person = people.get(request.person)
        offered = () if person is None else person.targets
        names = dict.fromkeys([*scene.targets, *scene.people, *people, *offered, *RESERVED_NAMES])
        wait.was_understood = person is not None and request.target in names
        if wait.was_understood or time.monotonic() - wait.began_s < _UNKNOWN_NAME_S:
            return None
        if person is None:
            return str(unknown_choice("person", request.person, people))
        # Targets that were added live show only while the person is seen.
        return str(unknown_choice("target", request.target, names)) if offered else None

    def _end(self, wait: _Wait, settle: Any, message: str, latency_s: float = math.nan) -> None:
        self._waits.remove(wait)
        settle()
        fixated = not math.isnan(latency_s)
        result = WaitForFixation.Result(fixated=fixated, latency_s=latency_s, message=message)
        wait.result.set_result(result)
