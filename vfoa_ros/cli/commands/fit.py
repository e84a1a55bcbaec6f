"""`vfoa fit`: learn from labels and answers."""

from collections.abc import Sequence
from math import isnan
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from vfoa_ros.cli.learning import LabelFiles, progress_bar, warn
from vfoa_ros.cli.options import EstimatorName

if TYPE_CHECKING:
    from vfoa_ros.study.fitting.cross_validation import Score, Train


def register(app: typer.Typer) -> None:
    app.command()(fit)


def fit(
    folders: Annotated[
        list[Path],
        typer.Argument(
            metavar="FOLDER...", help="Folders with labels or answers, or their parent."
        ),
    ],
    out: Annotated[Path, typer.Option(help="The file to write, for --fitted.")],
    estimator: EstimatorName = None,
    labels: LabelFiles = None,
    subject: Annotated[
        str | None,
        typer.Option(
            metavar="REGEX",
            help="The part of FOLDER/PERSON that says who was recorded. "
            "By default the folder's name up to its first underscore: c07 of c07_week2.",
        ),
    ] = None,
    folds: Annotated[
        int, typer.Option(min=0, help="Of the cross-validation, which 0 leaves out.")
    ] = 5,
) -> None:
    """Fit an estimator to your labels and answers, and score it on people held out."""
    from vfoa_ros.inference.registry import checked_estimator_name
    from vfoa_ros.study.fitting import cross_validation as fitting
    from vfoa_ros.study.fitting.examples import read_examples, subjects_of

    name = checked_estimator_name(estimator)
    train = _map_net_training() if name == "map_net" else None
    fitting.check_destination(out)
    examples = read_examples(folders, tuple(labels or ()), warn)
    subjects = subjects_of(examples, subject)
    fitter = fitting.fitter_for(name, examples, subjects, train)
    answered = sum(int(example.answered.sum()) for example in examples)
    labelled = sum(len(example.rows) for example in examples) - answered
    held_out = fitting.group_folds(subjects, folds if labelled else 0)
    with progress_bar("Fitting", len(held_out) + 1) as advance:
        fitter.train(examples, out)
        advance()
        scores = fitting.cross_validate(fitter, examples, subjects, held_out, advance)
    typer.echo(
        f"Fitted {name} to {labelled:,} labelled and {answered:,} answered frames. "
        f"Use it with --fitted {out}"
    )
    if scores:
        _print_validation(held_out, scores)
    elif folds:
        warn("Cross-validation needs labels, two subjects and two folds, so this is unchecked.")


def _map_net_training() -> "Train":
    from vfoa_ros.training.needs_torch import needs_torch

    with needs_torch():
        from vfoa_ros.training.map_net.training import fine_tune

    return fine_tune


def _print_validation(held_out: Sequence[Sequence[str]], scores: Sequence["Score"]) -> None:
    from statistics import mean, pstdev

    from rich.console import Console
    from rich.table import Table

    typer.echo(f"\nCross-validation holds out whole subjects, in {len(held_out)} folds:")
    for number, subjects in enumerate(held_out, start=1):
        typer.echo(f"  {number}: {', '.join(subjects)}")
    typer.echo("If one person appears under two of these names, set --subject.")
    table = Table("model", "mode", "accuracy", "by subject", "kappa", "calibration error")
    for score in scores:
        each = list(score.subject_accuracy.values())
        table.add_row(
            "fitted" if score.fitted else "default",
            "causal" if score.causal else "offline",
            f"{score.accuracy:.3f}",
            f"{mean(each):.2f} ± {pstdev(each):.2f}",
            "undefined" if isnan(score.kappa) else f"{score.kappa:.3f}",
            f"{score.calibration_error:.3f}",
        )
    Console().print(table)
    default, fitted = (score for score in scores if not score.causal)
    if fitted.accuracy < default.accuracy and not fitted.kappa > default.kappa:
        warn("On people held out, the defaults did better. Label more people, or do not use it.")
