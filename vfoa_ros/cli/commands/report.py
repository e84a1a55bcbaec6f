"""`vfoa report`: one person's sessions side by side."""

from pathlib import Path
from typing import Annotated

import typer


def register(app: typer.Typer) -> None:
    app.command()(report)


def report(
    results: Annotated[
        list[Path],
        typer.Argument(
            metavar="DIR...", help="Result folders, earliest first; or a study's folder."
        ),
    ],
    person: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Whose attention; child, or else the first person."),
    ] = None,
    out: Annotated[Path, typer.Option(metavar="FILE", help="The page to write.")] = Path(
        "sessions.html"
    ),
) -> None:
    """Compare one child's sessions over the weeks, on one page."""
    from vfoa_ros.study.report.sessions_page import write_sessions_page

    typer.echo(f"Report: {write_sessions_page(results, out, person)}")
