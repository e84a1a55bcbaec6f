"""What the pages share: the templates, the colours and the choice of targets to show."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import jinja2

from vfoa_ros.core.errors import InputError
from vfoa_ros.core.files import replacing
from vfoa_ros.core.records import ELSEWHERE
from vfoa_ros.inference.answers.priors import USABLE_RANGE
from vfoa_ros.study.report import figures, wording

# Okabe and Ito's colours for colour-blind readers. No chart relies on them: each names its parts.
_COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#6b4c9a", "#b8a900")
_FURTHER = "#4a5866"
_AWAY = "#8d98a3"
_MAX_TARGETS = 7


@dataclass(frozen=True)
class TargetGroup:
    """One row of a chart: a target, all the lesser targets, or `elsewhere`."""

    name: str
    members: tuple[str, ...]
    colour: str

    def share(self, entry: figures.Entry | None) -> figures.Share | None:
        return figures.share_of(entry, self.members)

    def total(self, entry: figures.Entry, key: str) -> float:
        return sum(entry["targets"].get(member, {}).get(key) or 0 for member in self.members)


def shown_targets(ranked: Sequence[str], asked_for: Collection[str]) -> list[str]:
    """Those that get a row of their own: all that were asked for, and the most looked at."""
    lesser = [name for name in ranked if name not in asked_for]
    room = max(_MAX_TARGETS - 1 - (len(ranked) - len(lesser)), 2)
    folded = set(lesser[room:]) if len(lesser) > room + 1 else set()
    return [name for name in ranked if name not in folded]


class Palette:
    """A name keeps its colour throughout a page."""

    def __init__(self, names: Iterable[str], leading: Collection[str]) -> None:
        """`names` are in a fixed order, so that colours stay the same from week to week."""
        order = sorted(dict.fromkeys(names), key=lambda name: name not in leading)
        self._colours = dict(zip(order, _COLOURS, strict=False))

    def __call__(self, name: str) -> str:
        return _AWAY if name == ELSEWHERE else self._colours.get(name, _FURTHER)

    def groups(self, ranked: Sequence[str], asked_for: Collection[str]) -> list[TargetGroup]:
        """The leading targets one by one, then the rest as one, then `elsewhere`."""
        shown = shown_targets(ranked, asked_for)
        groups = [TargetGroup(name, (name,), self(name)) for name in shown]
        if rest := tuple(name for name in ranked if name not in shown):
            groups.append(TargetGroup(f"{len(rest)} others", rest, _FURTHER))
        return [*groups, TargetGroup(ELSEWHERE, (ELSEWHERE,), _AWAY)]


def render(template: str, **values: Any) -> str:
    return _environment().get_template(template).render(**values)


def write_page(out: Path, kind: str, html: str) -> Path:
    """Replaces only an earlier page whose template names this `kind`. `out` may be a folder."""
    if out.is_dir() or not out.suffix:
        out = out / f"{kind}.html"
    if out.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"{out} would hold a web page. End it in .html; a browser prints to PDF.")
    if out.exists():
        with out.open("rb") as file:
            if f'<meta name="generator" content="vfoa_ros {kind}">'.encode() not in file.read(1000):
                raise InputError(f"{out} is another file, and would be lost. Choose another --out.")
    with replacing(out) as partial:
        partial.write_text(html, encoding="utf-8")
    return out


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: round(float(value), 1) if isinstance(value, float) else value,
    )
    environment.filters.update(
        percent=wording.percent,
        range_text=wording.range_text,
        duration=wording.duration,
        day=wording.day,
        counted=wording.counted,
        listed=wording.listed,
        with_code=wording.with_code,
        breakable=wording.breakable,
        css_text=lambda text: "".join(f"\\{ord(letter):06x}" for letter in text),
    )
    environment.globals.update(
        on_task_share=figures.on_task_share,
        MIN_MEASURED_S=figures.MIN_MEASURED_S,
        USABLE_RANGE=USABLE_RANGE,
    )
    return environment
