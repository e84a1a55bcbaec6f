"""A study's validity as a page, with Bland-Altman plots of the shares and of their changes."""

import math
from dataclasses import dataclass
from typing import Any

import pandas as pd

from vfoa_ros.study.evaluation.figures import Evaluation
from vfoa_ros.study.evaluation.text import validity_tables
from vfoa_ros.study.evaluation.validity import changes_of
from vfoa_ros.study.report.page import Palette, render

_WIDTH, _HEIGHT = 300, 220


@dataclass(frozen=True)
class Dot:
    x: float
    y: float
    title: str
    range_missed: bool


@dataclass(frozen=True)
class BlandAltmanPlot:
    """In the drawing's units. Ticks and lines are places with their labels."""

    dots: list[Dot]
    x_ticks: list[tuple[float, str]]
    y_ticks: list[tuple[float, str]]
    lines: list[tuple[float, str]]
    """The bias, then the limits of agreement."""


def validity_page(scores: Evaluation, name: str) -> str:
    shares = pd.DataFrame(scores["shares"]).astype({"low": float, "high": float})
    sections = []
    for target in scores["targets"]:
        rows = shares[
            (shares["person"] == target["person"]) & (shares["target"] == target["target"])
        ]
        changes = changes_of(rows).assign(session=rows["session"], low=math.nan, high=math.nan)
        plots = (
            _plot(rows, target, 0.0),
            _plot(changes.dropna(subset="labelled"), target["changes"], -1.0),
        )
        sections.append((target, *plots))
    return render(
        "validity.html",
        name=name,
        scores=scores,
        tables=list(validity_tables(scores)),
        sections=sections,
        palette=Palette((target["target"] for target in scores["targets"]), ()),
        size=(_WIDTH, _HEIGHT),
    )


def _plot(rows: pd.DataFrame, figures: dict[str, Any], least: float) -> BlandAltmanPlot | None:
    """The means run from `least` to one."""
    if rows.empty:
        return None
    errors = rows["estimated"] - rows["labelled"]
    lines = [value for value in (figures["bias"], *figures["limits"]) if value is not None]
    reach = math.ceil(max(0.1, *errors.abs(), *map(abs, lines)) * 10.5) / 10

    def x(mean: float) -> float:
        return _WIDTH * (mean - least) / (1 - least)

    def y(error: float) -> float:
        return _HEIGHT * (1 - error / reach) / 2

    dots = [
        Dot(
            x((row["estimated"] + row["labelled"]) / 2),
            y(row["estimated"] - row["labelled"]),
            f"{row['session']}: estimated {row['estimated']:.0%}, coded {row['labelled']:.0%}",
            row["labelled"] < row["low"] or row["labelled"] > row["high"],
        )
        for row in rows.to_dict("records")
    ]
    means = [least + (1 - least) * quarter / 4 for quarter in range(5)]
    return BlandAltmanPlot(
        dots,
        [(x(mean), f"{100 * mean:.0f}") for mean in means],
        [(y(half * reach / 2), f"{50 * half * reach:.0f}") for half in range(-2, 3)],
        [(y(value), f"{100 * value:+.1f}") for value in lines],
    )
