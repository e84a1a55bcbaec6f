"""The Python API: from a file or arrays to pandas tables, without ROS. See docs/python.md.

Bad input raises `InputError`, whose message names the cause and the remedy.
"""

from collections.abc import Iterable, Mapping
from functools import cached_property
from html import escape
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from vfoa_ros.core.errors import InputError, unknown_choice
from vfoa_ros.core.records import Answer, Question
from vfoa_ros.core.scene import Scene
from vfoa_ros.core.scene_file import parse_scene
from vfoa_ros.core.settings import PerceptionSettings
from vfoa_ros.core.timeline import PERSON_FIELDS
from vfoa_ros.study.analysis import Analysis, analyze_input, analyze_table
from vfoa_ros.study.batch import study as batch
from vfoa_ros.study.batch.combined import Study, refresh_study_around
from vfoa_ros.study.evaluation.pairs import estimates_of
from vfoa_ros.study.evaluation.scores import evaluate_frames, evaluate_path
from vfoa_ros.study.options import AnalysisOptions
from vfoa_ros.study.report.session_page import session_page
from vfoa_ros.study.report.sessions_page import write_sessions_page
from vfoa_ros.study.results.summary import summarize
from vfoa_ros.study.results.update import update_result
from vfoa_ros.study.results.writer import write_results
from vfoa_ros.study.review import ReviewSession
from vfoa_ros.study.tables.answers import answers_in, answers_table
from vfoa_ros.study.tables.frames_reader import HANDS_COLUMNS, PIXEL_COLUMNS, VECTOR_COLUMNS
from vfoa_ros.study.tables.frames_writer import frames_table

__all__ = [
    "InputError",
    "PerceptionSettings",
    "Result",
    "Study",
    "analyze",
    "analyze_study",
    "compare_sessions",
    "evaluate",
    "frames_from_arrays",
    "questions",
    "update",
]

AnyPath = str | PathLike[str]
SceneLike = AnyPath | Mapping[str, Any] | Scene


class Result:
    """One analysed recording. Each table has the columns of the CSV file of its name."""

    def __init__(self, analysis: Analysis) -> None:
        self._analysis = analysis
        self.fixations = analysis.tables.fixations.copy()
        self.measures = analysis.tables.measures.copy()
        self.totals = analysis.tables.totals.copy()
        self.transitions = analysis.tables.transitions.copy()
        self.episodes = analysis.tables.episodes.copy()
        self.prompts = analysis.tables.prompts.copy()
        self.answers = answers_table(analysis.answers)

    @cached_property
    def frames(self) -> pd.DataFrame:
        return frames_table(self._analysis)

    @cached_property
    def summary(self) -> dict[str, Any]:
        """The content of summary.json. Read its `warnings` before you trust the tables."""
        return summarize(self._analysis)

    def probabilities(self, person: str) -> pd.DataFrame:
        """By `time_s`, a column for each target and `elsewhere`; NaN while the person is unseen."""
        if person not in self._analysis.focus:
            raise unknown_choice("person", person, self._analysis.focus)
        timeline, focus = self._analysis.timeline, self._analysis.focus[person]
        index = pd.Index(timeline.time_s[timeline.people[person].frames], name="time_s")
        return pd.DataFrame(focus.probabilities, index, list(focus.names), copy=True)

    def evaluate(
        self, *labels: AnyPath, rename: Mapping[str, str] | None = None, fixations: bool = False
    ) -> dict[str, Any]:
        """`evaluate`, without saving first."""
        estimates = estimates_of(self.frames, fixations)
        return evaluate_frames(estimates, self._analysis.timeline.targets, _paths(labels), rename)

    def save(self, folder: AnyPath, force: bool = False) -> Path:
        """Write the result folder that `vfoa analyze` writes. `force` replaces any result."""
        write_results(self._analysis, _path(folder), force=force)
        refresh_study_around(_path(folder))
        return _path(folder)

    def _repr_html_(self) -> str:
        """A notebook shows the report."""
        page = escape(session_page(self._analysis, self.summary))
        return f'<iframe sandbox srcdoc="{page}" style="width:100%;height:800px;border:0"></iframe>'


def analyze(
    recording: AnyPath | pd.DataFrame,
    scene: SceneLike | None = None,
    *,
    estimator: str | None = None,
    fitted: AnyPath | None = None,
    causal: bool = False,
    hfov_deg: float | None = None,
    speech: AnyPath | None = None,
    marks: AnyPath | None = None,
    answers: AnyPath | pd.DataFrame | None = None,
    perception: PerceptionSettings | None = None,
) -> Result:
    """Analyse anything that `vfoa analyze` takes, or a table with the columns of frames.csv.

    `scene` is a scene file, or a dict with the same content. `answers` is a file, or a table with
    the columns of answers.csv. Nothing is written.
    """
    rows: tuple[Answer, ...] = ()
    if isinstance(answers, pd.DataFrame):
        rows, answers = answers_in(answers), None
    options = AnalysisOptions(
        scene=_scene(scene),
        speech=_optional(speech),
        marks=_optional(marks),
        answers=_optional(answers),
        answer_rows=rows,
        hfov_deg=hfov_deg,
        estimator=estimator,
        fitted=_optional(fitted),
        causal=causal,
        perception=perception or PerceptionSettings(),
    )
    if isinstance(recording, pd.DataFrame):
        return Result(analyze_table(recording, options))
    return Result(analyze_input(_path(recording), options))


def questions(result: AnyPath, count: int) -> pd.DataFrame:
    """What `vfoa review --next` prints: the `time_s` and `person` most worth asking about."""
    return pd.DataFrame(ReviewSession(_path(result)).questions(count), columns=Question._fields)


def update(result: AnyPath) -> dict[str, Any]:
    """Bring a result folder up to date with its answers, and return its new summary."""
    return update_result(_path(result))


def frames_from_arrays(time_s: ArrayLike, person: str, **values: ArrayLike) -> pd.DataFrame:
    """One person's rows, for `analyze`. Join several people with `pandas.concat`.

    `position`, `gaze`, `head`, `body` and `hands` are (n, 3), and `pixel` is (n, 2); the other
    columns of frames.csv are (n,). One value stands for all frames, and NaN is unknown.
    """
    times = np.asarray(time_s, dtype=np.float64).ravel()
    columns_of: dict[str, tuple[str, ...]] = {key: (key,) for key in PERSON_FIELDS}
    columns_of |= {**VECTOR_COLUMNS, "hands": HANDS_COLUMNS, "pixel": PIXEL_COLUMNS}
    table = pd.DataFrame({"time_s": times, "person": person})
    for key, value in values.items():
        if key not in columns_of:
            raise unknown_choice("array", key, columns_of)
        array = np.asarray(value, dtype=np.float64)
        one = PERSON_FIELDS[key]
        if array.shape not in (one, (len(times), *one)):
            raise InputError(f"{key} has shape {array.shape}. Give {(len(times), *one)} or {one}.")
        count = len(columns_of[key])
        table[list(columns_of[key])] = np.broadcast_to(
            array.reshape(-1, count), (len(times), count)
        )
    return table


def evaluate(
    result: AnyPath,
    *labels: AnyPath,
    rename: Mapping[str, str] | None = None,
    fixations: bool = False,
) -> dict[str, Any]:
    """What `vfoa evaluate --json` prints, for a result, a study, or a second coder's file."""
    return evaluate_path(_path(result), _paths(labels) if labels else (), rename, fixations)


def analyze_study(
    recordings: AnyPath | Iterable[AnyPath],
    out: AnyPath,
    scene: SceneLike | None = None,
    *,
    estimator: str | None = None,
    fitted: AnyPath | None = None,
    causal: bool = False,
    hfov_deg: float | None = None,
    perception: PerceptionSettings | None = None,
    jobs: int | None = None,
    dask: str | None = None,
    force: bool = False,
) -> Study:
    """Analyse many recordings into `out`. A recording that fails is listed in `.outcomes`.

    If `recordings` is `out`, the results in it are brought up to date with their answers.

    This starts processes, so in a script it belongs under `if __name__ == "__main__":`.
    """
    options = AnalysisOptions(
        scene=_scene(scene),
        hfov_deg=hfov_deg,
        estimator=estimator,
        fitted=_optional(fitted),
        causal=causal,
        perception=perception or PerceptionSettings(),
    )
    return batch.analyze_study(_paths(recordings), _path(out), options, jobs, dask, force)


def compare_sessions(
    results: AnyPath | Iterable[AnyPath],
    out: AnyPath,
    person: str | None = None,
    child: str | None = None,
) -> Path:
    """Write the page of `vfoa report`, and return its path."""
    return write_sessions_page(_paths(results), _path(out), person, child)


def _scene(scene: SceneLike | None) -> Path | Scene | None:
    if isinstance(scene, Mapping):
        return parse_scene(dict(scene), "The scene")
    return scene if isinstance(scene, Scene) else _optional(scene)


def _path(path: AnyPath) -> Path:
    if not isinstance(path, str | PathLike):
        raise InputError(f"A {type(path).__name__} is no path. Name one file or folder.")
    return Path(path).expanduser()  # No shell has done this in a notebook.


def _optional(path: AnyPath | None) -> Path | None:
    return None if path is None else _path(path)


def _paths(paths: AnyPath | Iterable[AnyPath]) -> list[Path]:
    found = [_path(paths)] if isinstance(paths, str | PathLike) else list(map(_path, paths))
    if not found:
        raise InputError("No file was given. Name at least one.")
    return found
