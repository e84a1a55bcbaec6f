"""The action that runs one trial: it writes the prompt's mark, and scores it as the report does."""

import math
from collections.abc import Sequence
from typing import Any, ClassVar

from vfoa_ros import msg
from vfoa_ros.action import RunTrial
from vfoa_ros.attention.trials import Prompt, PromptOutcome, PromptScorer
from vfoa_ros.core.records import Mark
from vfoa_ros.graph import topics
from vfoa_ros.nodes.control.goals import Goals, PendingGoal
from vfoa_ros.nodes.runtime import qos
from vfoa_ros.nodes.runtime.base import StageNode
from vfoa_ros.nodes.runtime.convert import mark_message

_OUTCOMES = {
    PromptOutcome.RESPONDED: RunTrial.Result.LOOKED,
    PromptOutcome.DISTRACTED: RunTrial.Result.DISTRACTED,
    PromptOutcome.NO_RESPONSE: RunTrial.Result.NO_RESPONSE,
    PromptOutcome.ALREADY_LOOKING: RunTrial.Result.ALREADY_LOOKING,
    PromptOutcome.NOT_OBSERVED: RunTrial.Result.NOT_SEEN,
    PromptOutcome.INTERRUPTED: RunTrial.Result.INTERRUPTED,
}
_LONGEST_WINDOW_S = 600


class Trials(Goals):
    action, name = RunTrial, "vfoa/run_trial"
    blank_result: ClassVar[dict[str, Any]] = {"latency_s": math.nan}

    def __init__(self, node: StageNode) -> None:
        super().__init__(node)
        self._marks = node.create_publisher(msg.Mark, topics.MARKS, qos.EVENTS)
        self._scorer = PromptScorer()
        self._prompts: dict[PendingGoal, Prompt] = {}
        self._people: list[str] = []
        self._own_marks: set[Mark] = set()

    def on_prompt(self, mark: Mark) -> None:
        """Anyone's prompt cuts a running trial short, as it will in the report."""
        if mark in self._own_marks:
            self._own_marks.remove(mark)
        elif self._people:
            self._add(mark)

    def on_frame(self, people: Sequence[Any], stage_ns: int) -> None:
        self._people = [person.person for person in people]
        for goal in self.understood(people, stage_ns):
            if goal not in self._prompts:
                self._begin(goal)
        decided = self._scorer.step(stage_ns, {person.person: person.target for person in people})
        self._prompts = {goal: p for goal, p in self._prompts.items() if goal in self.pending}
        for goal, prompt in self._prompts.items():
            self.tell_fixation(goal, people)
            if (response := decided.get(prompt)) is not None:
                self.end(
                    goal,
                    goal.handle.succeed,
                    response.outcome.value,
                    outcome=_OUTCOMES.get(response.outcome, RunTrial.Result.NOT_SCORED),
                    latency_s=float(response.latency_s),
                    looked_back=bool(response.looked_back),
                )

    def abort_all(self) -> None:
        self._scorer, self._people = PromptScorer(), []
        super().abort_all()

    def _begin(self, goal: PendingGoal) -> None:
        request = goal.request
        if not 0 <= request.window_s <= _LONGEST_WINDOW_S:
            self.end(goal, goal.handle.abort, f"window_s must be 0 to {_LONGEST_WINDOW_S} seconds.")
        elif request.target in (request.person, *request.distractors):
            self.end(goal, goal.handle.abort, "The target cannot be the person or a distractor.")
        else:
            mark = Mark(
                goal.began_ns or 0,
                "prompt",
                request.label or f"Look at {request.target}",
                request.person,
                request.target,
                window_s=request.window_s or None,
                distractors=tuple(request.distractors),
                prompter=request.prompter,
            )
            self._own_marks.add(mark)
            self._marks.publish(mark_message(mark, self.node.stage_offset_ns))
            self._prompts[goal] = self._add(mark)

    def _add(self, mark: Mark) -> Prompt:
        partners = [*self._people, self.node.scene.robot]
        self._scorer.add(prompt := Prompt.from_mark(mark, mark.stamp_ns / 1e9, partners))
        return prompt
