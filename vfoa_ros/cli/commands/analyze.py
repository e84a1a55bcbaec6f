"""`vfoa analyze`: recordings to tables and a report."""

import gc
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from vfoa_ros.cli import options as shared
from vfoa_ros.core.errors import InputError
from vfoa_ros.core.settings import PerceptionSettings
from vfoa_ros.sources.presets import CameraTopics

if TYPE_CHECKING:
    from rich.progress import Progress

    from vfoa_ros.study.batch.combined import Outcome
    from vfoa_ros.study.options import AnalysisOptions

_STUDY = "A whole study"
_BAGS = "Bags with several cameras"


def register(app: typer.Typer) -> None:
    app.command()(analyze)


def analyze(
    inputs: Annotated[
        list[Path],
        typer.Argument(
            metavar="INPUT...",
            help="A video, Kinect .mkv, rosbag, frames.csv or recording folder. "
            "Several, or a folder of them, make a study.",
        ),
    ],
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder for the result.")],
    scene: shared.SceneFile = None,
    hfov: shared.Hfov = None,
    estimator: shared.EstimatorName = None,
    fitted: shared.FittedFile = None,
    causal: Annotated[
        bool, typer.Option("--causal", help="Use no later frame, as the live nodes must.")
    ] = False,
    overlay: Annotated[
        bool, typer.Option("--overlay", help="Also write overlay.mp4, which shows faces.")
    ] = False,
    schematic: Annotated[
        bool,
        typer.Option(
            "--schematic", help="Also write schematic.mp4, a video to share: no camera pixels."
        ),
    ] = False,
    speech: Annotated[
        Path | None, typer.Option(metavar="CSV", help="Who speaks when: person, start_s, end_s.")
    ] = None,
    marks: Annotated[
        Path | None,
        typer.Option(
            metavar="CSV", help="Phases and prompts: time_s, kind, label, person, target."
        ),
    ] = None,
    answers: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            help="What a coder confirmed: time_s, person, target; or a corrected ELAN file.",
        ),
    ] = None,
    model_set: shared.ModelSet = PerceptionSettings.model_set,
    gaze_backend: shared.GazeBackend = PerceptionSettings.gaze_backend,
    gaze_model: shared.GazeModel = None,
    provider: shared.Provider = PerceptionSettings.provider,
    color_topic: Annotated[
        str, typer.Option(help="The colour images.", rich_help_panel=_BAGS)
    ] = "",
    depth_topic: Annotated[
        str, typer.Option(help="The registered depth images, or none.", rich_help_panel=_BAGS)
    ] = "",
    info_topic: Annotated[
        str, typer.Option(help="The colour camera's camera_info.", rich_help_panel=_BAGS)
    ] = "",
    jobs: Annotated[
        int | None,
        typer.Option(min=1, help="Recordings at once; one per core.", rich_help_panel=_STUDY),
    ] = None,
    dask: Annotated[
        str | None,
        typer.Option(metavar="ADDRESS", help="Run on this Dask cluster.", rich_help_panel=_STUDY),
    ] = None,
    force: Annotated[
        bool,
        typer.Option(
            "--force", help="Redo what is already done, and replace another recording's result."
        ),
    ] = False,
) -> None:
    """Find out who looked at what in a recording, and write tables and a report."""
    from vfoa_ros.study.inputs.discovery import Found, discover
    from vfoa_ros.study.inputs.folder_files import is_recording
    from vfoa_ros.study.inputs.locating import absolute, is_same_folder
    from vfoa_ros.study.options import AnalysisOptions

    topics = CameraTopics(color_topic, depth_topic, info_topic)
    options = AnalysisOptions(
        scene=scene,
        speech=speech,
        marks=marks,
        answers=answers,
        hfov_deg=hfov,
        estimator=estimator,
        fitted=fitted,
        causal=causal,
        overlay=overlay,
        schematic=schematic,
        perception=PerceptionSettings(model_set, gaze_backend, gaze_model, provider),
        topics=None if topics == CameraTopics() else topics,
    )
    path = inputs[0]
    if len(inputs) == 1 and not dask:
        if is_same_folder(path, out) and path.is_dir():
            found = Found({absolute(path): None} if is_recording(path) else {})
        else:
            found = discover(inputs, out)
        if list(found.recordings) == [absolute(path)]:
            for other, why in found.left_out.items():
                typer.echo(f"Warning: {other} was left out. {why}", err=True)
            _analyze_one(path, out, options, force)
            return
    _analyze_many(inputs, out, options, jobs, dask, force)


def _analyze_one(path: Path, out: Path, options: "AnalysisOptions", force: bool) -> None:
    from vfoa_ros.study.batch.combined import refresh_study_around
    from vfoa_ros.study.inputs.feature_log import feature_logs
    from vfoa_ros.study.inputs.locating import is_same_folder
    from vfoa_ros.study.report.wording import overview
    from vfoa_ros.study.results.earlier_options import as_in_study, with_estimator_of
    from vfoa_ros.study.results.update import analyze_into
    from vfoa_ros.study.results.writer import REPORT

    gc.freeze()  # Spares the collector the libraries' objects, above all at exit.
    if is_same_folder(path.parent if path.name == "frames.csv" else path, out):
        options = with_estimator_of(out, options)
    options = as_in_study(path, out, options)
    started_s = time.time()
    try:
        with _progress_bars() as bars:
            reading, drawing = _bar(bars, "Analysing", start=True), _bar(bars, "Drawing")
            summary = analyze_into(path, out, options, force, reading, drawing)
    finally:
        if any(log.stat().st_mtime >= started_s for log in feature_logs(out)):
            typer.echo(
                f"What was perceived is kept in {out}. The same command goes on from there.",
                err=True,
            )
    refresh_study_around(out)
    for warning in summary["warnings"]:
        typer.echo(f"Warning: {warning}", err=True)
    typer.echo("\n".join([*overview(summary), f"Report: {out / REPORT}"]))


def _analyze_many(
    inputs: list[Path],
    out: Path,
    options: "AnalysisOptions",
    jobs: int | None,
    dask: str | None,
    force: bool,
) -> None:
    from vfoa_ros.study.batch.study import analyze_study

    with _progress_bars() as bars:
        task = bars.add_task("Recordings", total=None)

        def show(outcome: "Outcome", total: int) -> None:
            cause = "" if outcome.is_good else f": {outcome.message}"
            print(f"{outcome.status:9}{outcome.recording}{cause}", flush=True)
            bars.update(task, advance=1, total=total)

        study = analyze_study(inputs, out, options, jobs, dask, force, show)
    typer.echo(f"Combined table: {out / 'measures.csv'}")
    tried = [each for each in study.outcomes if each.is_good or each.status == "failed"]
    if failed := [outcome.recording for outcome in tried if outcome.status == "failed"]:
        raise InputError(
            f"{len(failed)} of {len(tried)} recordings failed ({', '.join(failed)}); "
            f"{out / 'recordings.csv'} says why. Fix them and analyse the recordings again: "
            "the rest is done."
        )


def _progress_bars() -> "Progress":
    from rich import progress
    from rich.console import Console

    console = Console(stderr=True)
    return progress.Progress(
        "{task.description}",
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeRemainingColumn(),
        console=console,
        transient=True,
        refresh_per_second=4,
        redirect_stdout=sys.stdout.isatty(),
        disable=not console.is_terminal,
    )


def _bar(bars: "Progress", title: str, start: bool = False) -> Callable[[int, int | None], None]:
    task = bars.add_task(title, total=None, visible=start)
    return lambda done, total: bars.update(task, completed=done, total=total, visible=True)
