"""`vfoa demo`: a simulated therapy session, through the real inference, to a report."""

from pathlib import Path
from typing import Annotated

import typer

from vfoa_ros.core.errors import InputError

_SECONDS, _SEED = 300, 0
_LABELS = "labels.csv"


def register(app: typer.Typer) -> None:
    app.command()(demo)


def demo(
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder for the result.")] = Path(
        "vfoa_demo"
    ),
    live: Annotated[
        float,
        typer.Option(
            min=0, metavar="SECONDS", help="First run the ROS nodes and the console for this long."
        ),
    ] = 0,
) -> None:
    """Analyse a simulated therapy session. Needs no camera and no download."""
    from vfoa_ros.inference.registry import create_estimator
    from vfoa_ros.simulation.session import therapy_session
    from vfoa_ros.study.analysis import analyze_timeline
    from vfoa_ros.study.annotation.labels import Labels, write_labels
    from vfoa_ros.study.inputs.loaded import Origin
    from vfoa_ros.study.report.wording import overview
    from vfoa_ros.study.results.writer import REPORT, write_results

    _check_holds_no_real_data(out)
    if live:
        _run_live(live)
    session = therapy_session(_SECONDS, _SEED)
    analysis = analyze_timeline(
        session.timeline,
        session.scene,
        create_estimator(),
        marks=session.marks,
        origin=Origin(name="demo", simulated=True),
    )
    summary = write_results(analysis, out)
    write_labels(Labels.from_frames(session.timeline.time_s, session.truth), out / _LABELS)
    typer.echo("A simulated session of a child, a therapist, a robot and a screen.")
    typer.echo("\n".join(overview(summary)))
    typer.echo(f"Report: {out / REPORT}")
    typer.echo(
        f"Score it against the simulated truth: vfoa evaluate {out} --labels {out / _LABELS}"
    )


def _run_live(seconds: float) -> None:
    from vfoa_ros.graph.installation import require_ros

    try:
        require_ros()
    except InputError as error:
        typer.echo(f"The live part is left out. {error}\n")
        return
    from vfoa_ros.nodes.display.demo import show_live

    typer.echo(f"Live for {seconds:g} s: the ROS nodes on a simulated child. Ctrl-C skips ahead.")
    if not show_live(seconds, typer.echo):
        typer.echo("The nodes gave no result. `vfoa doctor --source sim` checks the install.")
    typer.echo("To keep it running: vfoa run --source sim --console\n")


def _check_holds_no_real_data(folder: Path) -> None:
    from vfoa_ros.study.results.summary_file import SUMMARY, find_summary

    summary = find_summary(folder / SUMMARY)
    if summary and summary.get("recording", {}).get("simulated"):
        return
    for name in (SUMMARY, _LABELS, "frames.csv", "scene.yaml", "marks.csv", "bag"):
        if (folder / name).exists():
            raise InputError(
                f"{folder} holds a {name} that is not the demo's. Choose another folder with --out."
            )
