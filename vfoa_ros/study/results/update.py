"""From a recording to its result folder, and bringing such a folder up to date."""

import hashlib
from dataclasses import replace
from pathlib import Path

from vfoa_ros.core.version import VERSION
from vfoa_ros.study.analysis import analyze_input
from vfoa_ros.study.batch.combined import refresh_study_around
from vfoa_ros.study.inputs.loaded import Progress
from vfoa_ros.study.inputs.locating import InputFiles, absolute, is_same_folder, locate
from vfoa_ros.study.options import AnalysisOptions
from vfoa_ros.study.results.earlier_options import options_of_result
from vfoa_ros.study.results.summary_file import Summary, read_summary, result_in, sha256
from vfoa_ros.study.results.writer import check_destination, write_results


def analyze_into(
    path: Path,
    out: Path,
    options: AnalysisOptions,
    force: bool = False,
    progress: Progress | None = None,
    drawing: Progress | None = None,
) -> Summary:
    """`force` runs perception anew, and may replace the result of another recording."""
    options = replace(options, out=out)
    files = locate(path, options)
    check_destination(out, options, files.origin, force)
    before = fingerprint(files, options)
    # Whoever repeats a command with nothing changed wants all of the work done again.
    is_repeat = before == (result_in(out) or {}).get("fingerprint")
    reuse = not force and (is_same_folder(files.data.parent, out) or not is_repeat)
    analysis = analyze_input(path, replace(options, reuse_features=reuse), progress)
    return write_results(analysis, out, drawing, before, force)


def update_result(folder: Path) -> Summary:
    """Applies the folder's answers and corrections as they stand, from its frames.csv alone."""
    read_summary(folder)
    summary = analyze_into(folder / "frames.csv", folder, options_of_result(folder))
    refresh_study_around(folder)
    return summary


def fingerprint(files: InputFiles, options: AnalysisOptions) -> str:
    """Changes with the recording, the small files that go with it, the options and the version."""
    data = [files.data]
    if files.data.is_dir():
        data = sorted(files.data.iterdir())
    elif not files.is_table:
        from vfoa_ros.sources.chapters import chapters_of

        data = chapters_of(files.data)
    small = (files.scene, files.speech, files.marks, *files.answers, *files.corrections)
    facts = [
        VERSION,
        with_absolute_paths(replace(options, out=None)),
        [(path.name, path.stat().st_size, path.stat().st_mtime_ns) for path in data],
        [isinstance(p, Path) and p.is_file() and sha256(p) for p in (*small, options.fitted)],
    ]
    return hashlib.sha256(repr(facts).encode()).hexdigest()


def with_absolute_paths(options: AnalysisOptions) -> AnalysisOptions:
    paths = {
        key: absolute(value) for key, value in vars(options).items() if isinstance(value, Path)
    }
    weights = options.perception.gaze_model
    perception = replace(options.perception, gaze_model=weights and absolute(weights))
    return replace(options, perception=perception, **paths)  # type: ignore[arg-type]
