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
        typer.Argument(metavar="DIR", help="A result folder; or a second coder's label file."),
    ],
    labels: Annotated[
        list[Path],
        typer.Option(
            metavar="FILE",
            help="Interval or sampled CSV, ELAN or BORIS. Repeat it to keep what coders agree on.",
        ),
    ],
    rename: Annotated[
        list[str] | None,
        typer.Option(metavar="OLD=NEW", help="Read a name in the labels as another. Repeatable."),
    ] = None,
    fixations: Annotated[
        bool, typer.Option("--fixations", help="Score fixations rather than each frame's target.")
    ] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON rather than tables.")] = False,
) -> None:
    """Score a result against human labels, or one coder against another."""
    from rich.console import Console

    from vfoa_ros.study.evaluation.scores import evaluate_path
    from vfoa_ros.study.evaluation.text import evaluation_tables

    scores = evaluate_path(result, labels, dict(map(_old_and_new, rename or [])), fixations)
    if as_json:
        typer.echo(json.dumps(scores, indent=1))
    else:
        Console().print(*evaluation_tables(scores))
    for warning in scores["warnings"]:
        typer.echo(f"Warning: {warning}", err=True)


def _old_and_new(text: str) -> tuple[str, str]:
    old, _, new = (part.strip() for part in text.rpartition("="))
    if not (old and new):
        raise InputError(f"--rename '{text}' lacks a name. Write OLD=NEW, as in NAO=robot.")
    return old, new
