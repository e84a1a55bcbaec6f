"""What both pages share: the templates, the colours and the choice of targets to show."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import jinja2

from vfoa_ros.core.records import ELSEWHERE
from vfoa_ros.study.report import wording

# Okabe and Ito's colours for colour-blind readers. No chart relies on them: each names its parts.
_COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#6b4c9a", "#b8a900")
_FURTHER = "#4a5866"
_AWAY = "#a9b2bb"
_MAX_TARGETS = 7


@dataclass(frozen=True)
class Group:
    """One row of a chart: a target, all the lesser targets, or `elsewhere`."""

    name: str
    members: tuple[str, ...]
    colour: str

    def total(self, entry: Mapping[str, Any], key: str) -> float | None:
        """The sum of a measure over the members, or None if none has it."""
        values = [entry["targets"].get(member, {}).get(key) for member in self.members]
        known = [value for value in values if value is not None]
        return sum(known) if known else None


class Palette:
    """A name keeps its colour throughout a page."""

    def __init__(self, names: Iterable[str]) -> None:
        self._colours = dict(zip(dict.fromkeys(names), _COLOURS, strict=False))

    def __call__(self, name: str) -> str:
        return _AWAY if name == ELSEWHERE else self._colours.get(name, _FURTHER)

    def groups(self, ranked: Sequence[str]) -> list[Group]:
        """The leading targets one by one, then the rest as one, then `elsewhere`."""
        count = len(ranked) if len(ranked) <= _MAX_TARGETS else _MAX_TARGETS - 1
        groups = [Group(name, (name,), self(name)) for name in ranked[:count]]
        if rest := tuple(ranked[count:]):
            groups.append(Group(f"{len(rest)} others", rest, _FURTHER))
        return [*groups, Group(ELSEWHERE, (ELSEWHERE,), _AWAY)]


def render(template: str, **values: Any) -> str:
    return _environment().get_template(template).render(**values)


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
        percent=wording.percent, duration=wording.duration, shortened=wording.shortened
    )
    return environment
