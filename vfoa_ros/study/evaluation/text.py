"""An evaluation as tables for people to read."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from rich import box
from rich.console import RenderableType
from rich.table import Table
from rich.text import Text

from vfoa_ros.study.evaluation.scores import Evaluation

_FIGURES = {
    "accuracy": ("accuracy", "of labelled frames with an estimate"),
    "macro_f1": ("macro F1", "each target weighs the same"),
    "kappa": ("kappa", "agreement beyond chance (Cohen)"),
    "coverage": ("coverage", "of labelled frames that have an estimate"),
    "accuracy_with_unseen": ("accuracy with unseen", "frames without an estimate count as wrong"),
    "silva_accuracy": ("Silva's summed accuracy", "one-against-rest tables summed; runs high"),
    "calibration_error": ("calibration error", "gap between probability and accuracy"),
}
_BY_PERSON = ("accuracy", "macro_f1", "kappa", "coverage")


def evaluation_tables(scores: Evaluation) -> Iterator[RenderableType]:
    yield _table(
        f"Agreement on {scores['scored_frames']} of {scores['labelled_frames']} labelled frames",
        ["figure", "value", "meaning"],
        [[name, _number(scores[key]), meaning] for key, (name, meaning) in _FIGURES.items()],
        left=(0, 2),
    )
    names, counts = scores["confusion"]["names"], scores["confusion"]["counts"]
    yield _table(
        "Confusion: frames by label (row) and estimate (column)",
        ["label", *names],
        [[name, *map(str, row)] for name, row in zip(names, counts, strict=True)],
    )
    rows = list(scores["people"].items())
    if len(rows) > 1:
        rows += [("(mean)", scores["person_mean"]), ("(standard deviation)", scores["person_sd"])]
    yield _headline_table("By person", "person", rows)
    if scores["raters"]:
        yield _headline_table(
            "Coders against each other; only what all agree on was scored",
            "files",
            [
                (" and ".join(Path(file).name for file in pair["files"]), pair)
                for pair in scores["raters"]
            ],
        )
    aversion = scores["aversion"]
    points = [("as decided", aversion), *((f"{p['threshold']:g}", p) for p in aversion["curve"])]
    yield _table(
        "Aversion: looking elsewhere",
        ["probability threshold", "precision", "recall"],
        [[name, _number(point["precision"]), _number(point["recall"])] for name, point in points],
    )
    yield _table(
        "Total time on each target, and its error as a share of all scored time",
        ["person", "target", "labelled s", "estimated s", "error s", "of all"],
        [
            [
                *(row["person"], row["target"]),
                *(f"{row['labelled_s']:.1f}", f"{row['estimated_s']:.1f}"),
                *(f"{row['error_s']:+.1f}", f"{row['error_share']:+.1%}"),
            ]
            for row in scores["total_time"]
        ],
        left=(0, 1),
    )


def _headline_table(title: str, first: str, rows: Sequence[tuple[str, Evaluation]]) -> Table:
    return _table(
        title,
        [first, *(_FIGURES[key][0] for key in _BY_PERSON)],
        [[name, *(_number(scores[key]) for key in _BY_PERSON)] for name, scores in rows],
    )


def _table(
    title: str, headers: Sequence[str], rows: Sequence[Sequence[str]], left: Sequence[int] = (0,)
) -> Table:
    """Cells are `Text`, so that brackets in a name are never read as markup."""
    table = Table(title=title, title_justify="left", title_style="bold", box=box.SIMPLE_HEAD)
    table.min_width = len(title)
    for index, header in enumerate(headers):
        table.add_column(
            Text(header), justify="left" if index in left else "right", overflow="fold"
        )
    for row in rows:
        table.add_row(*map(Text, row))
    return table


def _number(value: float | None) -> str:
    return "n/a" if value is None else f"{value:.3f}"
