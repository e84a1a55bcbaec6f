"""A session's phases and prompts, from its scene and its marks."""

from collections.abc import Sequence
from dataclasses import replace

from vfoa_ros.attention.history import History
from vfoa_ros.attention.phases import Phase, session_phases
from vfoa_ros.attention.trials import Prompt
from vfoa_ros.core.records import Mark
from vfoa_ros.core.scene import Scene
from vfoa_ros.core.timeline import Timeline


def session_protocol(
    timeline: Timeline, scene: Scene, marks: Sequence[Mark], history: History
) -> tuple[list[Phase], list[Prompt]]:
    """`marks` are in time order. Names come back in the recording's letter case."""
    names = {*timeline.people, *timeline.targets}
    spelling = {name.casefold(): name for name in (*timeline.targets, *timeline.people)}

    def spelt(name: str) -> str:
        return name if name in names else spelling.get(name.casefold(), name)

    partners = (*timeline.people, scene.robot)
    phase_starts, prompts = [], []
    for mark in marks:
        time_s = (mark.stamp_ns - timeline.start_ns) / 1e9
        if mark.kind == "phase":
            phase_starts.append((time_s, mark.label))
        elif mark.kind == "prompt":
            respelt = replace(
                mark,
                person=spelt(mark.person),
                target=spelt(mark.target),
                distractors=tuple(map(spelt, mark.distractors)),
                prompter=spelt(mark.prompter),
            )
            prompts.append(Prompt.from_mark(respelt, time_s, partners))
    phases = session_phases(scene, phase_starts, history.start_s, history.end_s)
    return [replace(phase, on_task=tuple(map(spelt, phase.on_task))) for phase in phases], prompts
