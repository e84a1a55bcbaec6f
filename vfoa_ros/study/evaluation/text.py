"""An evaluation as tables for people to read."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rich import box
from rich.table import Table
from rich.text import Text

from vfoa_ros.study.evaluation.figures import Evaluation
from vfoa_ros.study.evaluation.validity import MIN_CHANGE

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
# A larger confusion table cannot be read in a terminal, and takes long to lay out.
_MAX_CONFUSION_NAMES = 20


@dataclass(frozen=True)
class TextTable:
    title: str
    headers: Sequence[str]
    rows: Sequence[Sequence[str]]
    caption: str = ""
    left: Sequence[int] = (0,)
    """The columns that are aligned left."""

    def __rich__(self) -> Table:
        """Cells are `Text`, so that brackets in a name are never read as markup."""
        table = Table(
            title=self.title,
            title_justify="left",
            title_style="bold",
            caption=self.caption,
            caption_justify="left",
            box=box.SIMPLE_HEAD,
            min_width=len(self.title),
        )
        for index, header in enumerate(self.headers):
            justify: Any = "left" if index in self.left else "right"
            table.add_column(Text(header), justify=justify, overflow="fold")
        for row in self.rows:
            table.add_row(*map(Text, row))
        return table


def evaluation_tables(scores: Evaluation, paper_figures: bool = False) -> Iterator[TextTable]:
    """`paper_figures` adds those that only serve to compare with the two papers."""
    decided = scores["decided_frames"]
    yield TextTable(
        f"Agreement on {scores['scored_frames']} of {scores['labelled_frames']} labelled frames",
        ["figure", "value", "meaning"],
        [
            [name, _number(scores[key]), meaning]
            for key, (name, meaning) in _FIGURES.items()
            if paper_figures or key != "silva_accuracy"
        ],
        f"{decided} more were answered or excluded, and are not scored." if decided else "",
        left=(0, 2),
    )
    names, counts = scores["confusion"]["names"], scores["confusion"]["counts"]
    if len(names) <= _MAX_CONFUSION_NAMES:
        yield TextTable(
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
    curve = aversion["curve"] if paper_figures else ()
    points = [("as decided", aversion), *((f"from p = {p['threshold']:g}", p) for p in curve)]
    yield TextTable(
        "Aversion: looking elsewhere",
        ["", "precision", "recall"],
        [[name, _number(point["precision"]), _number(point["recall"])] for name, point in points],
    )
    if "targets" in scores:
        yield from validity_tables(scores)
        return
    yield TextTable(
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


def validity_tables(scores: Evaluation) -> Iterator[TextTable]:
    """A study's shares of time, and their changes, against the coders'."""
    several = len({target["person"] for target in scores["targets"]}) > 1
    targets = [(f"{t['person']}: " * several + t["target"], t) for t in scores["targets"]]
    headers = ["target", "n", "bias", "limits", "mean error", "ICC"]
    yield TextTable(
        "Share of time on each target, by session",
        [*headers, "95% interval"],
        [[name, *_agreement(t), _span(t["icc_interval"], "{:.2f}")] for name, t in targets],
        "Differences are in percentage points, estimated minus coded. 95% of them are expected "
        "within the limits of agreement. ICC is ICC(2,1).",
    )
    if ranges := [(name, t["ranges"]) for name, t in targets if t["ranges"]["count"]]:
        yield TextTable(
            "How often the 90% range holds the coders' share",
            ["target", "n", "holds", "mean width in points"],
            [
                [name, str(r["count"]), f"{r['hold']:.0%}", f"{100 * r['mean_width']:.0f}"]
                for name, r in ranges
            ],
        )
    if any(len(target["groups"]) > 1 for _, target in targets):
        yield TextTable(
            "Share of time on each target, by group",
            headers,
            [
                [f"{name} ({group})", *_agreement(figures)]
                for name, target in targets
                for group, figures in target["groups"].items()
            ],
            "A bias that differs between groups would pass for an effect of the group.",
        )
    if changes := [(name, t["changes"]) for name, t in targets if t["changes"]["count"]]:
        yield TextTable(
            "Change from each of a child's sessions to the next",
            [*headers, "same direction"],
            [
                [
                    name,
                    *_agreement(c),
                    f"{round((c['same_sign'] or 0) * c['clear'])} of {c['clear']}",
                ]
                for name, c in changes
            ],
            f"The direction is counted where the coded share changed by {100 * MIN_CHANGE:.0f} "
            "points or more.",
        )


def _agreement(figures: dict[str, Any]) -> list[str]:
    return [
        str(figures["count"]),
        _number(figures["bias"], "{:+.1f}", 100),
        _span(figures["limits"], "{:+.0f}", 100),
        _number(figures["mean_error"], "{:.1f}", 100),
        _number(figures["icc"], "{:.2f}"),
    ]


def _headline_table(title: str, first: str, rows: Sequence[tuple[str, Evaluation]]) -> TextTable:
    return TextTable(
        title,
        [first, *(_FIGURES[key][0] for key in _BY_PERSON)],
        [[name, *(_number(scores[key]) for key in _BY_PERSON)] for name, scores in rows],
    )


def _number(value: float | None, form: str = "{:.3f}", scale: float = 1) -> str:
    return "n/a" if value is None else form.format(scale * value)


def _span(ends: Sequence[float | None], form: str, scale: float = 1) -> str:
    return "n/a" if None in ends else " to ".join(_number(end, form, scale) for end in ends)
