"""The options that one analysis takes over from its earlier result, and from its study."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

from vfoa_ros.core.errors import InputError
from vfoa_ros.study.inputs.folder_files import file_in
from vfoa_ros.study.inputs.locating import absolute
from vfoa_ros.study.options import AnalysisOptions
from vfoa_ros.study.results.summary_file import SUMMARY, find_summary, result_in, sha256
from vfoa_ros.study.tables.sessions import assign_sessions


def options_of_result(folder: Path) -> AnalysisOptions:
    return as_in_study(folder, folder, with_estimator_of(folder, AnalysisOptions()))


def as_in_study(recording: Path, out: Path, options: AnalysisOptions) -> AnalysisOptions:
    """If `out` is in a study's results: with that study's sessions.csv, scene and lessons."""
    recording, study, name = absolute(recording), absolute(out).parent, absolute(out).name
    summary = find_summary(study / SUMMARY) or {}
    if "results" not in summary:
        return options
    roots = [root for root in map(Path, summary.get("inputs", ())) if root in recording.parents]
    names = {study / other: other for other in summary["results"] if other != name}
    sessions, _ = assign_sessions([*roots, study], names | {recording: name})
    lessons = lessons_in(study, summary["results"]) if name in summary["results"] else {}
    scene = options.scene
    if scene is None and not (recording.is_dir() and file_in(recording, "scene")):
        around = (each for each in recording.parents if any(map(each.is_relative_to, roots)))
        scene = next(filter(None, (file_in(each, "scene") for each in around)), None)
    session, others = sessions.get(recording), lessons_for(name, lessons)
    return replace(options, scene=scene, session=session, study_lessons=others)


def with_estimator_of(folder: Path, options: AnalysisOptions) -> AnalysisOptions:
    """Unless the options choose one."""
    summary = result_in(folder)
    if summary is None or options.estimator or options.fitted:
        return options
    estimator, name = summary["settings"]["estimator"], summary["settings"]["fitted"]
    if name is None:
        return replace(options, estimator=estimator)
    # 0.1.0 kept only the file's name. It may also have been moved with the result.
    around = (folder, *absolute(folder).parents[:2], Path())
    for path in (Path(summary.get("fitted_path") or name), *(each / name for each in around)):
        if path.is_file() and sha256(path) == summary["weights"].get(name):
            return replace(options, estimator=estimator, fitted=path)
    raise InputError(
        f"{folder} was analysed with --fitted {name}, which has been moved or changed. Put it in "
        f"that folder, give --fitted, or give --estimator {estimator} to do without."
    )


def lessons_in(study: Path, names: Iterable[str]) -> dict[str, dict[str, Any]]:
    """By result, for those that have answers to learn from."""
    found = {name: (result_in(study / name) or {}).get("lessons") for name in sorted(names)}
    return {name: lessons for name, lessons in found.items() if lessons}


def lessons_for(name: str, lessons: dict[str, dict[str, Any]]) -> tuple[dict[str, Any], ...]:
    return tuple(each for other, each in lessons.items() if other != name)
