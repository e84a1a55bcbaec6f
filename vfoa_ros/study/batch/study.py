"""A whole study: many recordings in parallel, skipping what is done, into combined tables."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from vfoa_ros.core.errors import InputError
from vfoa_ros.core.scene_file import load_scene
from vfoa_ros.inference.registry import create_estimator
from vfoa_ros.study.batch.combined import FILES, Outcome, Study, combine, read_outcomes
from vfoa_ros.study.batch.naming import result_names, results_in
from vfoa_ros.study.batch.workers import run_locally, run_on_dask
from vfoa_ros.study.inputs.discovery import discover
from vfoa_ros.study.inputs.feature_log import feature_logs
from vfoa_ros.study.inputs.folder_files import COPIED_ANSWERS, file_in
from vfoa_ros.study.inputs.locating import absolute, is_same_folder, locate
from vfoa_ros.study.options import AnalysisOptions
from vfoa_ros.study.results.earlier_options import lessons_for, lessons_in, with_estimator_of
from vfoa_ros.study.results.folder import check_writable
from vfoa_ros.study.results.summary_file import SUMMARY, find_summary, read_summary, result_in
from vfoa_ros.study.results.update import analyze_into, fingerprint, with_absolute_paths
from vfoa_ros.study.tables.sessions import assign_sessions

OnOutcome = Callable[[Outcome, int], None]
"""Is told what became of a recording, and how many such reports there will be."""


@dataclass(frozen=True, eq=False)
class _Job:
    recording: Path
    out: Path
    options: AnalysisOptions
    force: bool


def analyze_study(
    inputs: Sequence[Path],
    out: Path,
    options: AnalysisOptions,
    jobs: int | None = None,
    dask: str | None = None,
    force: bool = False,
    on_outcome: OnOutcome = lambda *_: None,
) -> Study:
    """One result folder for each recording inside `out`, and the combined tables.

    If `out` is the only input, the results in it are brought up to date.
    """
    # A cluster's workers have other working directories.
    out, options = absolute(out), with_absolute_paths(options)
    outside = [path for path in inputs if not is_same_folder(path, out)]
    earlier = find_summary(out / SUMMARY) or {}
    if outside:
        found = discover(outside, out)
        scenes = found.recordings
        names = result_names(list(scenes), out, earlier.get("results", ()))
        others = [Outcome(str(path), "left_out", why) for path, why in found.left_out.items()]
    else:
        present = results_in(out)
        names = {out / name: name for name in earlier.get("results", present) if name in present}
        scenes, others = dict.fromkeys(names), _without_result(out)
    _check_study(list(names), out, options)
    sessions, unused = assign_sessions([*outside, out], names)
    others += _other_results(out, {*names.values(), *(each.recording for each in others)}, names)
    named = {each.recording for each in others}
    others += [Outcome(name, "left_out", why) for name, why in unused.items() if name not in named]
    every = [
        _Job(
            path,
            out / name,
            replace(options, scene=options.scene or scenes[path], session=sessions.get(path)),
            force,
        )
        for path, name in names.items()
    ]
    outcomes = {}
    for outcome in others:
        on_outcome(outcome, len(every) + len(others))
    for outcome in _run_all(every, out, jobs, dask):
        if outcome.recording not in outcomes or outcome.status == "failed":
            on_outcome(outcome, len(every) + len(others))
        outcomes[outcome.recording] = outcome
    return combine([*(outcomes[job.out.name] for job in every), *others], out, outside)


def update_study(folder: Path) -> Study:
    """What `vfoa analyze DIR --out DIR` does to a study's results."""
    return analyze_study([folder], folder, AnalysisOptions())


def _check_study(recordings: Sequence[Path], out: Path, options: AnalysisOptions) -> None:
    """A mistake that is common to all recordings is reported once, before any work."""
    if not recordings:
        raise InputError("There is no recording to analyse. Name some, outside the --out folder.")
    if len(recordings) > 1 and (options.speech or options.marks or options.answers):
        raise InputError(
            "--speech, --marks and --answers belong to one recording. In a study, put speech.csv, "
            "marks.csv and answers.csv into each recording's folder."
        )
    if result_in(out):
        raise InputError(f"{out} holds the result of one recording. Choose another --out.")
    check_writable(out, FILES)
    create_estimator(options.estimator, options.fitted)
    if isinstance(options.scene, Path):
        load_scene(options.scene)


def _without_result(out: Path) -> list[Outcome]:
    """An update reads no recording, so those that failed or were left out stay so."""
    outcomes = {
        each.recording: each
        for each in read_outcomes(out)
        if each.status == "failed" or Path(each.recording).is_absolute()
    }
    for path in discover([out]).recordings:
        if path != out and not result_in(path):
            why = "It has no result to bring up to date. Analyse it first."
            outcomes[str(path)] = Outcome(str(path), "left_out", why)
    return [
        each for name, each in outcomes.items() if (out / name).exists() or each.status == "failed"
    ]


def _other_results(out: Path, named: set[str], names: Mapping[Path, str]) -> Iterator[Outcome]:
    """Whoever deletes a child's data has to know of every folder that still holds some."""
    results = results_in(out)
    inputs = {results[name]["input"]: name for name in names.values() if name in results}
    for folder in sorted(out.glob("[!.]*/")):
        name = folder.name
        if name in named or not (name in results or feature_logs(folder)):
            continue
        source = results[name]["input"] if name in results else None
        kept = f"{folder} still holds its data, and is not in the combined tables."
        if source is None:
            yield Outcome(name, "left_out", f"Its analysis was never finished. {kept}")
        elif not Path(source).exists():
            yield Outcome(name, "gone", f"Its recording, {source}, no longer exists. {kept}")
        elif source in inputs:
            yield Outcome(
                name, "left_out", f"It is of the same recording as {inputs[source]}. {kept}"
            )
        else:
            yield Outcome(name, "left_out", f"Its recording, {source}, was not named. {kept}")


def _run_all(
    every: Sequence[_Job], out: Path, processes: int | None, dask: str | None
) -> Iterator[Outcome]:
    """Sessions with answers go first, since the others learn from them.

    A session whose lessons changed after it ran is done once more, from its stored features.
    """
    ran: dict[str, object] = {}
    failed: set[str] = set()
    for jobs in (list(filter(_has_answers, every)), every, every):
        lessons = lessons_in(out, {job.out.name for job in every} - failed)
        todo = []
        for job in jobs:
            name = job.out.name
            options = replace(job.options, study_lessons=lessons_for(name, lessons))
            job = replace(job, options=options, force=job.force and name not in ran)
            is_due = ran[name] != options.study_lessons if name in ran else not _is_done(job)
            if is_due and name not in failed:
                todo.append(job)
                ran[name] = options.study_lessons
        if dask and todo:
            finished = run_on_dask(_analyze, todo, dask)
        else:
            finished = run_locally(_analyze, todo, processes or os.cpu_count() or 1)
        for job, outcome in finished:
            died = "Its process died, perhaps for lack of memory. Try it alone, or with --jobs 1."
            outcome = outcome or Outcome(job.out.name, "failed", died)
            if outcome.status == "failed":
                failed.add(outcome.recording)
            yield outcome
    yield from (_outcome(job, "skipped") for job in every if job.out.name not in ran)


def _has_answers(job: _Job) -> bool:
    folders = filter(Path.is_dir, (job.recording, job.out))
    return any(file_in(each, "answers") or (each / COPIED_ANSWERS).exists() for each in folders)


def _is_done(job: _Job) -> bool:
    try:
        summary, options = read_summary(job.out), _options(job)
        present = all((job.out / name).is_file() for name in summary["files"])
        now = fingerprint(locate(job.recording, options), options)
        return present and not job.force and summary.get("fingerprint") == now
    except (InputError, OSError):
        return False


def _options(job: _Job) -> AnalysisOptions:
    options = replace(job.options, out=job.out)
    return with_estimator_of(job.out, options) if job.recording == job.out else options


def _analyze(job: _Job) -> Outcome:
    try:
        analyze_into(job.recording, job.out, _options(job), job.force)
        return _outcome(job, "analysed")
    except (InputError, OSError) as error:
        return Outcome(job.out.name, "failed", str(error))
    except Exception as error:  # Not even a fault of ours may cost the rest of the study.
        return Outcome(job.out.name, "failed", f"Unexpected {type(error).__name__}: {error}")


def _outcome(job: _Job, status: Literal["analysed", "skipped"]) -> Outcome:
    return Outcome(job.out.name, status, " ".join(read_summary(job.out)["warnings"]))
