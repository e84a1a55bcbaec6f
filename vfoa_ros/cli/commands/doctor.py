"""`vfoa doctor`: check the rig before the child arrives."""

from typing import Annotated

import typer

from vfoa_ros.cli import options

_STYLES = {"ok": "green", "warning": "yellow", "problem": "bold red"}


def doctor(
    arguments: options.LaunchArguments = None,
    source: options.LiveSource = None,
    scene: options.SceneFile = None,
    hfov: options.Hfov = None,
    seconds: Annotated[float, typer.Option(min=1, max=600, help="How long to watch.")] = 4,
) -> None:
    """Check the install, weights, camera, faces and layout. Exits with 1 on a problem."""
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    from vfoa_ros.core.scene_file import load_scene
    from vfoa_ros.doctor.examination import examine
    from vfoa_ros.graph.arguments import read_arguments
    from vfoa_ros.graph.options import optional_path

    given = options.launch_arguments(arguments, source=source, scene=scene, hfov_deg=hfov)
    rig = read_arguments(given)
    findings = list(examine(rig, load_scene(optional_path(rig.scene)), seconds))
    table = Table.grid(padding=(0, 2))
    for _ in range(3):
        table.add_column(overflow="fold")
    for subject, verdict, text in findings:
        table.add_row(Text(verdict, _STYLES[verdict]), Text(subject), Text(text))
    Console().print(table)
    raise typer.Exit(int(any(finding.verdict == "problem" for finding in findings)))


def register(app: typer.Typer) -> None:
    app.command()(doctor)
