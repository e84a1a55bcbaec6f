"""The options with which a result is brought up to date: those that made it."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

from vfoa_ros.core.errors import InputError
from vfoa_ros.study.inputs.locating import absolute
from vfoa_ros.study.options import AnalysisOptions
from vfoa_ros.study.results.summary_file import SUMMARY, find_summary, result_in, sha256


def options_of_result(folder: Path) -> AnalysisOptions:
    """With the result's estimator, and the lessons of the other results of its study."""
    return with_lessons_for(folder, with_estimator_of(folder, AnalysisOptions()))


def with_lessons_for(folder: Path, options: AnalysisOptions) -> AnalysisOptions:
    study, name = absolute(folder).parent, absolute(folder).name
    members = (find_summary(study / SUMMARY) or {}).get("results", [])
    lessons = lessons_in(study, members) if name in members else {}
    return replace(options, study_lessons=lessons_for(name, lessons))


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
