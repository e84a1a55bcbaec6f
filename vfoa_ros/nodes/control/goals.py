"""What our actions share: goals about one person, which wait on the frames to come."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar

from rclpy.action import ActionServer, CancelResponse
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.task import Future

from vfoa_ros.core.errors import unknown_choice
from vfoa_ros.core.records import RESERVED_NAMES, UNSEEN
from vfoa_ros.nodes.runtime.base import STALLED_S, StageNode

# A target that was added just before the goal needs a moment to show in the results.
_UNKNOWN_NAME_S = 0.7
_FIRST_FRAME_S = 2.0


@dataclass(eq=False)
class PendingGoal:
    handle: Any
    request: Any
    began_ns: int | None
    """In stage time; None until there is a frame to count from."""
    began_s: float = field(default_factory=time.monotonic)
    result: Any = field(default_factory=Future)
    fixation: str | None = None
    is_understood: bool = False


class Goals:
    action: ClassVar[Any]
    name: ClassVar[str]
    blank_result: ClassVar[dict[str, Any]]
    """The fields of a result that has nothing to tell."""
    reserved_targets: ClassVar[tuple[str, ...]] = ()

    def __init__(self, node: StageNode) -> None:
        self.node = node
        self.pending: list[PendingGoal] = []
        self._arrival_s: float | None = None
        self._server = ActionServer(
            node,
            self.action,
            self.name,
            self._execute,
            # Waiting goals must not shut out the callbacks that end them.
            callback_group=ReentrantCallbackGroup(),
            cancel_callback=lambda _: CancelResponse.ACCEPT,
        )

    def patience_s(self, request: Any) -> float:
        """How long a goal may wait for a first frame."""
        return _FIRST_FRAME_S

    def understood(self, people: Sequence[Any], stage_ns: int) -> list[PendingGoal]:
        """Call it with each frame's `Attention` messages. A goal with a wrong name is aborted."""
        self._arrival_s = time.monotonic()
        self.tick()
        for goal in [goal for goal in self.pending if not goal.is_understood]:
            goal.began_ns = stage_ns if goal.began_ns is None else goal.began_ns
            self._check_names(goal, {person.person: person for person in people})
        return [goal for goal in self.pending if goal.is_understood]

    def tell_fixation(self, goal: PendingGoal, people: Sequence[Any]) -> str:
        """The person's fixation, which goes out as feedback when it changes."""
        own = (person.fixation for person in people if person.person == goal.request.person)
        if (fixation := str(next(own, UNSEEN))) != goal.fixation:
            goal.fixation = fixation
            goal.handle.publish_feedback(self.action.Feedback(fixation=fixation))
        return fixation

    def tick(self) -> None:
        if self._arrival_s is not None and time.monotonic() - self._arrival_s > STALLED_S:
            self.abort_all()
        for goal in list(self.pending):
            waited_s = time.monotonic() - goal.began_s
            if goal.handle.is_cancel_requested:
                self.end(goal, goal.handle.canceled, "Cancelled.")
            elif self._arrival_s is None and waited_s >= self.patience_s(goal.request):
                self.end(goal, goal.handle.abort, "There are no results.")

    def abort_all(self) -> None:
        self._arrival_s = None
        for goal in list(self.pending):
            self.end(goal, goal.handle.abort, "Results have stopped.")

    def close(self) -> None:
        """Destroying the node does not, and DDS would then keep its shared memory."""
        self._server.destroy()

    def end(self, goal: PendingGoal, settle: Any, message: str, **fields: Any) -> None:
        self.pending.remove(goal)
        settle()
        goal.result.set_result(self.action.Result(message=message, **self.blank_result | fields))

    async def _execute(self, handle: Any) -> Any:
        began_ns = None if self._arrival_s is None else self.node.stage_now()
        self.pending.append(goal := PendingGoal(handle, handle.request, began_ns))
        return await goal.result

    def _check_names(self, goal: PendingGoal, people: dict[str, Any]) -> None:
        """A misspelt name must not pass for a child who did not respond."""
        request, scene = goal.request, self.node.scene
        person = people.get(request.person)
        offered = () if person is None else person.targets
        known = dict.fromkeys([*scene.targets, *scene.people, *people, *offered])
        names = [*(name for name in known if name not in RESERVED_NAMES), *self.reserved_targets]
        unknown = [
            n for n in (request.target, *getattr(request, "distractors", ())) if n not in names
        ]
        goal.is_understood = person is not None and not unknown
        if goal.is_understood or time.monotonic() - goal.began_s < _UNKNOWN_NAME_S:
            return
        if person is None:
            self.end(goal, goal.handle.abort, str(unknown_choice("person", request.person, people)))
        elif offered:
            self.end(goal, goal.handle.abort, str(unknown_choice("target", unknown[0], names)))
        else:  # Targets that were added live show only while the person is seen.
            goal.is_understood = True
