"""`vfoa evaluate`: agreement with human labels."""

import json
from pathlib import Path
from typing import Annotated

import typer

from vfoa_ros.core.errors import InputError


def register(app: typer.Typer) -> None:
    app.command()(evaluate)


def evaluate(
    result: Annotated[
        Path,
        typer.Argument(
            metavar="DIR", help="A result folder, a study's folder, or a second coder's label file."
        ),
    ],
    labels: Annotated[
        list[Path] | None,
        typer.Option(
            metavar="FILE",
            help="Interval or sampled CSV, ELAN or BORIS; the recording's labels.csv if not given. "
            "For a study, a file name in each recording, or a folder with a file for each session. "
            "Repeat it for several coders.",
        ),
    ] = None,
    rename: Annotated[
        list[str] | None,
        typer.Option(metavar="OLD=NEW", help="Read a name in the labels as another. Repeatable."),
    ] = None,
    fixations: Annotated[
        bool, typer.Option("--fixations", help="Score fixations rather than each frame's target.")
    ] = False,
    paper_figures: Annotated[
        bool,
        typer.Option("--paper-figures", help="Also print Silva's accuracy and the aversion curve."),
    ] = False,
    out: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="A study's page of plots; DIR/validity.html if not given."
        ),
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON rather than tables.")] = False,
) -> None:
    """Score a result or a study against human labels, or one coder against another."""
    from rich.console import Console

    from vfoa_ros.study.evaluation.scores import evaluate_path
    from vfoa_ros.study.evaluation.text import evaluation_tables

    scores = evaluate_path(result, labels or (), dict(map(_old_and_new, rename or [])), fixations)
    if as_json:
        typer.echo(json.dumps(scores, indent=1))
    else:
        Console().print(*evaluation_tables(scores, paper_figures))
    for warning in scores["warnings"]:
        typer.echo(f"Warning: {warning}", err=True)
    if "targets" in scores:
        from vfoa_ros.study.evaluation.page import validity_page
        from vfoa_ros.study.report.page import write_page

        page = validity_page(scores, result.resolve().name)
        typer.echo(f"Plots: {write_page(out or result, 'validity', page)}", err=as_json)
    elif out is not None:
        raise InputError("--out is for a study's plots, and one recording has none. Leave it out.")


def _old_and_new(text: str) -> tuple[str, str]:
    old, _, new = (part.strip() for part in text.rpartition("="))
    if not (old and new):
        raise InputError(f"--rename '{text}' lacks a name. Write OLD=NEW, as in NAO=robot.")
    return old, new
