"""A whole study: many recordings in parallel, skipping what is done, into combined tables."""

import hashlib
import os
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Literal

import pandas as pd

from vfoa_ros.attention.measures import COUNTS
from vfoa_ros.core.errors import InputError
from vfoa_ros.core.scene_file import load_scene
from vfoa_ros.core.version import VERSION
from vfoa_ros.inference.registry import create_estimator
from vfoa_ros.study.analysis import analyze_input
from vfoa_ros.study.batch.workers import run_locally, run_on_dask
from vfoa_ros.study.inputs.locating import locate, recordings_in
from vfoa_ros.study.options import AnalysisOptions
from vfoa_ros.study.results.folder import check_writable, install, staging
from vfoa_ros.study.results.summary_file import SUMMARY, find_summary, read_summary, sha256
from vfoa_ros.study.results.writer import check_destination, write_results
from vfoa_ros.study.tables.csv_file import read_table
from vfoa_ros.study.tables.csv_writer import write_table

_COMBINED = ("measures", "totals")
_TEXT = ("person", "phase", "target")


@dataclass(frozen=True)
class Outcome:
    recording: str
    """The name of its result folder."""
    status: Literal["analysed", "skipped", "failed"]
    message: str = ""
    """The error, or the result's warnings."""


@dataclass(frozen=True, eq=False)
class Study:
    outcomes: list[Outcome]
    measures: pd.DataFrame
    totals: pd.DataFrame


@dataclass(frozen=True)
class _Job:
    recording: Path
    out: Path
    options: AnalysisOptions


def study_recordings(inputs: Sequence[Path], out: Path) -> list[Path]:
    """Each recording once, with folders of recordings opened up, and never `out` itself."""
    found = (
        each
        for path in inputs
        if path.resolve() != out.resolve()
        for each in recordings_in(path, out) or [path]
    )
    paths = dict.fromkeys(Path(os.path.normpath(path.absolute())) for path in found)
    if not paths:
        raise InputError("There is no recording to analyse. Name some, outside the --out folder.")
    return list(paths)


def analyze_study(
    recordings: Sequence[Path],
    out: Path,
    options: AnalysisOptions,
    jobs: int | None = None,
    dask: str | None = None,
    force: bool = False,
    on_outcome: Callable[[Outcome], None] = lambda _: None,
) -> Study:
    """One result folder for each recording inside `out`, and the combined tables."""
    paths = study_recordings(recordings, out)
    _check_study(paths, out, options)
    options = _absolute(options)
    names = _folder_names(paths, out)
    every = [_Job(path, out.absolute() / names[path], options) for path in paths]
    outcomes = {job.out.name: _outcome(job, "skipped") for job in every if not force and _done(job)}
    for outcome in outcomes.values():
        on_outcome(outcome)
    todo = [job for job in every if job.out.name not in outcomes]
    if dask:
        finished = run_on_dask(_analyze, todo, dask)
    else:
        finished = run_locally(_analyze, todo, jobs or os.cpu_count() or 1)
    for job, result in finished:
        died = "Its process died, perhaps for lack of memory. Try it alone, or with --jobs 1."
        outcomes[job.out.name] = result or Outcome(job.out.name, "failed", died)
        on_outcome(outcomes[job.out.name])
    return _combine([outcomes[job.out.name] for job in every], out)


def _check_study(recordings: Sequence[Path], out: Path, options: AnalysisOptions) -> None:
    """A mistake that is common to all recordings is reported once, before any work."""
    if len(recordings) > 1 and (options.speech or options.marks):
        raise InputError(
            "--speech and --marks belong to one recording. In a study, put speech.csv and "
            "marks.csv into each recording's folder."
        )
    if "recording" in (find_summary(out / SUMMARY) or {}):
        raise InputError(f"{out} holds the result of one recording. Choose another --out.")
    check_writable(out, [SUMMARY, "recordings.csv", *(f"{name}.csv" for name in _COMBINED)])
    create_estimator(options.estimator, options.fitted)
    if isinstance(options.scene, Path):
        load_scene(options.scene)


def _absolute(options: AnalysisOptions) -> AnalysisOptions:
    """A cluster's workers have other working directories."""
    paths = {k: v.absolute() for k, v in vars(options).items() if isinstance(v, Path)}
    weights = options.perception.gaze_model
    perception = replace(options.perception, gaze_model=weights and weights.absolute())
    return replace(options, perception=perception, **paths)  # type: ignore[arg-type]


def _folder_names(paths: Sequence[Path], out: Path) -> dict[Path, str]:
    """Each recording's own name, led by as many of its parents' as it takes to be distinct."""

    def name(path: Path) -> str:
        named = path.parent if path.name in ("frames.csv", "bag") else path
        last = named.name if named.is_dir() or depth[path] > 1 else named.stem
        return "_".join([*named.parent.parts[1:], last][-depth[path] :])

    def holds_another(path: Path) -> bool:
        source = _source_of(out / name(path))
        return source is not None and source.exists() and not source.is_relative_to(path)

    depth = dict.fromkeys(paths, 1)
    for _ in range(max(len(path.parts) for path in paths)):
        taken = Counter(name(path).casefold() for path in paths)
        clashing = [p for p in paths if taken[name(p).casefold()] > 1 or holds_another(p)]
        if not clashing:
            return {path: name(path) for path in paths}
        # Its neighbours are named alike, so that `ben_week1` is not followed by a bare `week2`.
        parents = {path.parent for path in clashing}
        for path in paths:
            depth[path] += path.parent in parents
    raise InputError(f"{clashing[0]} is given twice, or shares its name with another. Rename it.")


def _source_of(result: Path) -> Path | None:
    summary = find_summary(result / SUMMARY) or {}
    return Path(summary["input"]) if summary.get("input") else None


def fingerprint(recording: Path, options: AnalysisOptions) -> str:
    """Changes with the recording, the small files that go with it, the options and the version."""
    files = locate(recording, options)
    data = sorted(files.data.iterdir()) if files.data.is_dir() else [files.data]
    small = (files.scene, files.speech, files.marks, options.fitted)
    facts = [
        VERSION,
        _absolute(options),
        [(path.name, path.stat().st_size, path.stat().st_mtime_ns) for path in data],
        [isinstance(path, Path) and path.is_file() and sha256(path) for path in small],
    ]
    return hashlib.sha256(repr(facts).encode()).hexdigest()


def _done(job: _Job) -> bool:
    try:
        summary = read_summary(job.out)
        present = all((job.out / name).is_file() for name in summary["files"])
        return present and summary.get("fingerprint") == fingerprint(job.recording, job.options)
    except (InputError, OSError):
        return False


def _analyze(job: _Job) -> Outcome:
    try:
        check_destination(job.out, job.options.overlay)
        before = fingerprint(job.recording, job.options)
        write_results(analyze_input(job.recording, job.options), job.out, fingerprint=before)
        return _outcome(job, "analysed")
    except (InputError, OSError) as error:
        return Outcome(job.out.name, "failed", str(error))
    except Exception as error:  # Not even a fault of ours may cost the rest of the study.
        return Outcome(job.out.name, "failed", f"Unexpected {type(error).__name__}: {error}")


def _outcome(job: _Job, status: Literal["analysed", "skipped"]) -> Outcome:
    return Outcome(job.out.name, status, " ".join(read_summary(job.out)["warnings"]))


def _combine(outcomes: list[Outcome], out: Path) -> Study:
    good = [outcome.recording for outcome in outcomes if outcome.status != "failed"]
    tables = {
        name: pd.concat([_labelled(out / each, name) for each in good], ignore_index=True)
        if good
        else pd.DataFrame(columns=["recording"])
        for name in _COMBINED
    }
    with staging(out) as stage:
        for name, table in tables.items():
            write_table(table, stage / f"{name}.csv")
        write_table(pd.DataFrame(map(asdict, outcomes)), stage / "recordings.csv")
        failed = [outcome.recording for outcome in outcomes if outcome.status == "failed"]
        install(stage, {"version": VERSION, "results": good, "failed": failed})
    return Study(outcomes, **tables)


def _labelled(result: Path, name: str) -> pd.DataFrame:
    table = read_table(result / f"{name}.csv", ["person", "phase"], _TEXT)
    columns = {
        key: table.names(key) if key in _TEXT else table.numbers(key) for key in table.headers
    }
    frame = pd.DataFrame({"recording": [result.name] * len(table), **columns})
    return frame.astype({key: "Int64" for key in frame if key in COUNTS})
