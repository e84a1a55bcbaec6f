"""When each phase of a session ran, from the scene's times or from phase marks."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from vfoa_ros.attention.spans import Spans, union
from vfoa_ros.core.scene import Scene

WHOLE = "all"
"""The phase that stands for the whole recording."""

_ROUNDING_S = 0.002


@dataclass(frozen=True, eq=False)
class Phase:
    name: str
    spans: Spans
    """A phase may run more than once, or never."""
    on_task: tuple[str, ...] = ()


def session_phases(
    scene: Scene, marks: Sequence[tuple[float, str]], start_s: float, end_s: float
) -> list[Phase]:
    """`marks` are the time and label of each phase mark, in order. The scene's times prevail."""
    timed = {
        name: spec
        for name, spec in scene.phases.items()
        if spec.start_s is not None or spec.end_s is not None
    }
    runs: dict[str, list[tuple[float, float]]] = {name: [] for name in scene.phases}
    starts = [spec.start_s for spec in timed.values() if spec.start_s is not None]
    latest_end = 0.0
    for name, spec in timed.items():
        begin = latest_end if spec.start_s is None else spec.start_s
        latest_end = spec.end_s or min((time for time in starts if time > begin), default=end_s)
        runs[name].append((begin, latest_end))
    spelling = {name.casefold(): name for name in scene.phases}
    for (begin, label), (until, _) in zip(marks, [*marks[1:], (end_s, "")], strict=False):
        name = spelling.setdefault(label.casefold(), label)
        if name and name not in timed:
            runs.setdefault(name, []).append((begin, until))

    def recorded(spans: list[tuple[float, float]]) -> Spans:
        cut = union([(max(begin, start_s), min(until, end_s)) for begin, until in spans])
        return np.asarray(cut[cut[:, 1] - cut[:, 0] > _ROUNDING_S])

    return [
        Phase(
            f"{name} (phase)" if name == WHOLE else name,
            recorded(spans),
            scene.phases[name].on_task if name in scene.phases else (),
        )
        for name, spans in runs.items()
    ]


def on_task_spans(phases: Iterable[Phase]) -> dict[str, Spans]:
    """When each target is on task. Where phases overlap, the time counts once."""
    runs: dict[str, list[Spans]] = {}
    for phase in phases:
        for target in phase.on_task:
            runs.setdefault(target, []).append(phase.spans)
    return {target: union(np.concatenate(spans)) for target, spans in runs.items()}
