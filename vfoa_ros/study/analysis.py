"""From a recording to everything that is known about attention in it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from vfoa_ros.attention.episodes import Prompt
from vfoa_ros.attention.history import History, attention_history
from vfoa_ros.attention.measures import Tables, measure
from vfoa_ros.attention.phases import Phase, session_phases
from vfoa_ros.core.errors import InputError
from vfoa_ros.core.records import Mark
from vfoa_ros.core.scene import Scene
from vfoa_ros.core.timeline import FocusSeries, Timeline
from vfoa_ros.inference.estimator import Estimator
from vfoa_ros.inference.registry import create_estimator
from vfoa_ros.study.inputs.corrections import unknown_person, with_rows
from vfoa_ros.study.inputs.loading import Companions, Loaded, Origin, Progress, locate, read_input
from vfoa_ros.study.options import AnalysisOptions
from vfoa_ros.study.results.summary_file import sha256
from vfoa_ros.study.tables.cells import spellings
from vfoa_ros.study.tables.csv_file import table_from
from vfoa_ros.study.tables.frames_reader import REQUIRED, timeline_from


@dataclass(frozen=True, eq=False)
class Analysis:
    timeline: Timeline
    scene: Scene
    marks: tuple[Mark, ...]
    origin: Origin
    estimator: str
    learned: dict[str, Any]
    focus: dict[str, FocusSeries]
    history: History
    phases: list[Phase]
    tables: Tables
    options: AnalysisOptions
    weights: dict[str, str]
    """The SHA-256 of the estimator's files, by name."""
    notes: tuple[str, ...] = ()
    """Warnings about how the input was read."""


def analyze_input(
    path: Path, options: AnalysisOptions | None = None, progress: Progress | None = None
) -> Analysis:
    """A video, a Kinect .mkv, a bag, a frames.csv or a recording folder."""
    options = options or AnalysisOptions()
    files = locate(path, options)
    if options.overlay and files.is_table:
        raise InputError(f"{files.data} holds no images to draw on. Leave out --overlay.")
    estimator = create_estimator(options.estimator, options.fitted)
    return analyze_loaded(read_input(files, options, progress), estimator, options)


def analyze_table(frames: pd.DataFrame, options: AnalysisOptions) -> Analysis:
    """A table in memory, with the columns of frames.csv."""
    estimator = create_estimator(options.estimator, options.fitted)
    companions = Companions.read(options.scene, options.speech, options.marks)
    timeline = timeline_from(table_from(frames, REQUIRED), companions.scene)
    loaded = companions.applied_to(Loaded(timeline, companions.scene, Origin()))
    return analyze_loaded(loaded, estimator, options)


def analyze_timeline(
    timeline: Timeline,
    scene: Scene,
    estimator: Estimator,
    causal: bool = False,
    marks: Iterable[Mark] = (),
    origin: Origin | None = None,
) -> Analysis:
    """The scene's corrections must already have been applied to the timeline."""
    loaded = Loaded(timeline, scene, origin or Origin(), tuple(marks))
    return analyze_loaded(loaded, estimator, AnalysisOptions(causal=causal))


def analyze_loaded(loaded: Loaded, estimator: Estimator, options: AnalysisOptions) -> Analysis:
    timeline = _with_every_row(loaded.timeline, loaded.scene)
    marks = tuple(sorted(loaded.marks, key=lambda mark: mark.stamp_ns))
    focus = estimator.run(timeline, options.causal)
    history = attention_history(timeline, focus)
    phases, prompts = _protocol(timeline, loaded.scene, marks, history)
    weights = options.fitted or getattr(estimator, "weights", None)
    return Analysis(
        timeline,
        loaded.scene,
        marks,
        loaded.origin,
        estimator.name,
        estimator.learned(),
        focus,
        history,
        phases,
        measure(history, phases, prompts),
        options,
        {weights.name: sha256(weights)} if weights else {},
        loaded.notes,
    )


def _with_every_row(timeline: Timeline, scene: Scene) -> Timeline:
    """The scene's people, first, get a row in every frame, and every frame gets a row.

    Without the second, frames.csv would lose the time in which nobody is seen.
    """
    every_frame = np.arange(len(timeline.time_s))
    nobody = unknown_person(every_frame[:0])
    people = {
        name: with_rows(timeline.people.get(name, nobody), every_frame) for name in scene.people
    }
    people |= {name: series for name, series in timeline.people.items() if name not in people}
    people = {name: series for name, series in people.items() if len(series.frames)}
    owner = np.full(len(every_frame), -1)
    for index, series in reversed(list(enumerate(people.values()))):
        owner[series.frames] = index
    empty = np.flatnonzero(owner < 0)
    if people and len(empty):
        # An empty frame goes to whoever was seen last before it, or else first after it.
        taken = np.flatnonzero(owner >= 0)
        heir = owner[taken[np.maximum(np.searchsorted(taken, empty) - 1, 0)]]
        for index, name in enumerate(people):
            people[name] = with_rows(people[name], empty[heir == index])
    return replace(timeline, people=people)


def _protocol(
    timeline: Timeline, scene: Scene, marks: Sequence[Mark], history: History
) -> tuple[list[Phase], list[Prompt]]:
    """The phases and the prompts, with names in the recording's letter case."""

    def spelt(*names: str) -> tuple[str, ...]:
        spelling = spellings(names, [*timeline.people, *timeline.targets])
        return tuple(spelling[name] for name in names)

    timed = [((mark.stamp_ns - timeline.start_ns) / 1e9, mark) for mark in marks]
    starts = [(time_s, mark.label) for time_s, mark in timed if mark.kind == "phase"]
    phases = session_phases(scene, starts, history.start_s, history.end_s)
    prompts = []
    for time_s, mark in timed:
        if mark.kind == "prompt":
            person, target = spelt(mark.person, mark.target)
            prompts.append(Prompt(time_s, mark.label, person, target))
    return [replace(phase, on_task=spelt(*phase.on_task)) for phase in phases], prompts
