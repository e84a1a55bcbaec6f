"""Markers on a map, and names placed so that they cover neither a marker nor each other."""

import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

import numpy as np

from vfoa_ros.study.report.wording import shortened

WIDTH, HEIGHT = 300, 220

_LINE_HEIGHT = 15
_GAPS = (2, 12, 26, 44, 66)
_SIDES = [(0, -1), (0, 1), (1, 0), (-1, 0), (1, -1), (-1, -1), (1, 1), (-1, 1)]


class Rectangle(NamedTuple):
    x: float
    y: float
    """Of the centre."""
    width: float
    height: float

    def overlaps(self, other: "Rectangle") -> bool:
        return (
            abs(self.x - other.x) < (self.width + other.width) / 2
            and abs(self.y - other.y) < (self.height + other.height) / 2
        )

    def nearest_to(self, other: "Rectangle") -> tuple[float, float]:
        return (
            min(max(other.x, self.x - self.width / 2), self.x + self.width / 2),
            min(max(other.y, self.y - self.height / 2), self.y + self.height / 2),
        )

    def gap_to(self, other: "Rectangle") -> "Rectangle":
        """Around the line that joins the two."""
        (x, y), (u, v) = self.nearest_to(other), other.nearest_to(self)
        return Rectangle((x + u) / 2, (y + v) / 2, abs(x - u), abs(y - v))


class MapLabel(NamedTuple):
    text: str
    box: Rectangle
    is_apart: bool
    """Too far from its marker to do without a line."""


@dataclass
class MapMarker:
    name: str
    box: Rectangle
    is_person: bool = False
    is_guessed: bool = False
    """Its distance from the camera was not measured."""
    label: MapLabel | None = None
    """None where there is no room for it."""


def place_labels(markers: Sequence[MapMarker], scale_length: float) -> None:
    """Earlier markers choose first. The scale bar lies in the lower left corner."""
    texts = shortened(marker.name for marker in markers)
    scale_width = scale_length + 50
    taken = [Rectangle(scale_width / 2, HEIGHT - 12, scale_width, _LINE_HEIGHT)]
    taken += [marker.box for marker in markers]
    for marker in markers:
        others = [box for box in taken if not box.overlaps(marker.box)]
        candidates = _candidates(marker.box, texts[marker.name])
        free = [label for label in candidates if not any(map(label.box.overlaps, taken))]
        if free:
            lines = [marker.box.gap_to(label.box) for label in free]
            best = int(np.argmin([sum(map(line.overlaps, others)) for line in lines]))
            marker.label = free[best]
            taken.append(free[best].box)


def _candidates(around: Rectangle, text: str) -> Iterator[MapLabel]:
    width = sum(map(_letter_width, text)) + 2
    for gap, (right, down) in product(_GAPS, _SIDES):
        x = around.x + right * ((around.width + width) / 2 + gap)
        y = around.y + down * ((around.height + _LINE_HEIGHT) / 2 + gap)
        x = float(np.clip(x, width / 2 + 1, WIDTH - width / 2 - 1))
        y = float(np.clip(y, _LINE_HEIGHT / 2, HEIGHT - _LINE_HEIGHT / 2))
        yield MapLabel(text, Rectangle(x, y, width, _LINE_HEIGHT), is_apart=gap > _GAPS[0])


def _letter_width(letter: str) -> float:
    """At 12 px in DejaVu Sans, the widest of the usual fonts."""
    if letter in "mwMW…" or unicodedata.east_asian_width(letter) in "WF":
        return 12
    return 4.5 if letter in "fijlrt ." else 9 if letter.isupper() else 7.6
