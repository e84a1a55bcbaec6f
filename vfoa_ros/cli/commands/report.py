"""`vfoa report`: one child's sessions over the weeks, or a cohort."""

from pathlib import Path
from typing import Annotated

import typer


def register(app: typer.Typer) -> None:
    app.command()(report)


def report(
    results: Annotated[
        list[Path],
        typer.Argument(metavar="DIR...", help="Result folders, or a folder that holds them."),
    ],
    person: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Whose attention; else whom each report is about."),
    ] = None,
    child: Annotated[
        str | None,
        typer.Option(
            metavar="NAME", help="Pick one child, or say that all sessions are this child's."
        ),
    ] = None,
    out: Annotated[Path, typer.Option(metavar="FILE", help="The page to write.")] = Path(
        "sessions.html"
    ),
) -> None:
    """Compare one child's sessions over the weeks, or a cohort's, on one page."""
    from vfoa_ros.study.report.sessions_page import write_sessions_page

    typer.echo(f"Report: {write_sessions_page(results, out, person, child)}")
