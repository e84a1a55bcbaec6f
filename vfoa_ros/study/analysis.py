"""From a recording to everything that is known about attention in it."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from vfoa_ros.attention.history import History, attention_history
from vfoa_ros.attention.measures import Tables, measure
from vfoa_ros.attention.phases import Phase
from vfoa_ros.attention.protocol import session_protocol
from vfoa_ros.core.records import Answer, Mark
from vfoa_ros.core.scene import Scene
from vfoa_ros.core.timeline import FocusSeries, Indices, Timeline
from vfoa_ros.inference.answers.decisions import rows_of
from vfoa_ros.inference.answers.lessons import Lesson, lessons_of
from vfoa_ros.inference.estimator import Estimator
from vfoa_ros.inference.registry import create_estimator
from vfoa_ros.study.inputs.corrections import unknown_person, with_rows
from vfoa_ros.study.inputs.loaded import Loaded, Origin, Progress
from vfoa_ros.study.inputs.loading import read_frames, read_input
from vfoa_ros.study.inputs.locating import locate
from vfoa_ros.study.options import AnalysisOptions
from vfoa_ros.study.results.summary_file import sha256
from vfoa_ros.study.shares import SessionAttention, ShareAdvice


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
    answers: tuple[Answer, ...]
    advice: dict[str, ShareAdvice]
    lessons: dict[str, list[Lesson]]
    """What the answers can teach a study's other sessions."""
    notes: tuple[str, ...] = ()
    """Warnings about how the input was read."""


def analyze_input(
    path: Path, options: AnalysisOptions | None = None, progress: Progress | None = None
) -> Analysis:
    """A video, a Kinect .mkv, a bag, a frames.csv or a recording folder."""
    options = options or AnalysisOptions()
    files = locate(path, options)
    estimator = create_estimator(options.estimator, options.fitted)
    return analyze_loaded(read_input(files, options, progress), estimator, options)


def analyze_table(frames: pd.DataFrame, options: AnalysisOptions) -> Analysis:
    """A table in memory, with the columns of frames.csv."""
    estimator = create_estimator(options.estimator, options.fitted)
    return analyze_loaded(read_frames(frames, options), estimator, options)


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
    timeline = with_every_row(loaded.timeline, loaded.scene, loaded.answers)
    marks = tuple(sorted(loaded.marks, key=lambda mark: mark.stamp_ns))
    estimate = estimator.run(timeline, options.causal)
    session = SessionAttention.of(timeline, estimate, options.study_lessons).given(loaded.answers)
    focus = session.focus(options.causal)
    history = attention_history(timeline, focus)
    phases, prompts = session_protocol(timeline, loaded.scene, marks, history)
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
        session.with_shares(measure(history, phases, prompts), phases),
        options,
        {weights.name: sha256(weights)} if weights else {},
        loaded.answers,
        {name: session.advice(name) for name in timeline.people},
        {
            name: lessons_of(estimate[name], person.decisions)
            for name, person in session.people.items()
            if person.answers
        },
        loaded.notes,
    )


def with_every_row(timeline: Timeline, scene: Scene, answers: Sequence[Answer]) -> Timeline:
    """The scene's people, first, get a row in every frame, and every frame gets a row.

    Without the second, frames.csv would lose the time in which nobody is seen. Whoever an answer
    names gets its frames too, as a coder may see someone whom perception missed.
    """
    every_frame = np.arange(len(timeline.time_s))
    nobody = unknown_person(every_frame[:0])
    people = {
        name: with_rows(timeline.people.get(name, nobody), every_frame) for name in scene.people
    }
    people |= {name: series for name, series in timeline.people.items() if name not in people}
    named: dict[str, list[Indices]] = defaultdict(list)
    for answer in answers if len(every_frame) else ():
        for name in {answer.person, answer.target} & people.keys():
            named[name].append(rows_of(timeline.time_s, answer))
    people |= {name: with_rows(people[name], np.concatenate(own)) for name, own in named.items()}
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
