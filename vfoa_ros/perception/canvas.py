"""Drawing points of the room on a picture, with labels that never cover each other."""

import unicodedata
from collections.abc import Callable, Iterable, Sequence
from itertools import product
from typing import NamedTuple

import cv2
import numpy as np

from vfoa_ros.core.geometry import Array, Vector
from vfoa_ros.perception.pixels import Image

Bgr = tuple[int, int, int]
Pixel = tuple[int, int]

BACKING: Bgr = (30, 30, 30)
_FONT = cv2.FONT_HERSHEY_SIMPLEX
_MAX_PIXEL = 30_000
# How far a label may go from its place: in its own heights, and in halves of its width.
_OFFSETS = sorted(
    product(range(-4, 5), range(-20, 21)), key=lambda n: (2 * abs(n[0]) + abs(n[1]), n[1])
)


class Label(NamedTuple):
    text: str
    anchor: Pixel | None
    """Where the middle of its foot belongs. None leaves it out."""
    shade: Bgr


class LabelBox(NamedTuple):
    left: int
    top: int
    right: int
    bottom: int

    def overlaps(self, other: "LabelBox") -> bool:
        across = self.left <= other.right and other.left <= self.right
        return across and self.top <= other.bottom and other.top <= self.bottom


class Canvas:
    def __init__(self, color: Image, project: Callable[[Vector], Array]) -> None:
        self.image = np.array(color, order="C")
        self.labels: list[LabelBox] = []
        self._project = project
        self._font_scale = max(max(color.shape[:2]) / 2000, 0.4)
        self._thickness = max(round(3 * self._font_scale), 1)
        self._line_height = round(44 * self._font_scale)

    def pixel(self, point: Vector) -> Pixel | None:
        u, v = self._project(point)
        return (round(u), round(v)) if abs(u) < _MAX_PIXEL and abs(v) < _MAX_PIXEL else None

    def arrow(self, start: Vector, end: Vector, shade: Bgr) -> None:
        tail, tip = self.pixel(start), self.pixel(end)
        if tail and tip:
            for ink, thickness in ((BACKING, self._thickness + 2), (shade, self._thickness)):
                cv2.arrowedLine(self.image, tail, tip, ink, thickness, cv2.LINE_AA, tipLength=0.15)

    def outline(self, points: Sequence[Vector] | Array, shade: Bgr) -> Pixel | None:
        """A closed line. Gives the middle of its top, if any of it shows."""
        pixels = [pixel for point in points if (pixel := self.pixel(point))]
        if len(pixels) < len(points):
            return None
        corners = np.array(pixels, np.int32)
        (left, top), (right, bottom) = corners.min(axis=0), corners.max(axis=0)
        if right < 0 or bottom < 0 or left >= self.image.shape[1] or top >= self.image.shape[0]:
            return None
        cv2.polylines(self.image, [corners], True, shade, self._thickness, cv2.LINE_AA)
        return int(left + right) // 2, int(top)

    def write(self, labels: Iterable[Label]) -> None:
        """Each on a dark box at the nearest free place, with a line to where it belongs."""
        margin, placed = self._line_height // 4, []
        for text, anchor, shade in labels:
            # OpenCV 4 draws only ASCII.
            letters = (
                c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c)
            )
            text = "".join(letters).encode("ascii", "replace").decode()
            width = cv2.getTextSize(text, _FONT, self._font_scale, 1)[0][0] + 2 * margin
            if anchor and (box := self._free_place(width, anchor)):
                self.labels.append(box)
                placed.append((text, box, shade))
                nearest = np.clip(anchor, (box.left, box.top), (box.right, box.bottom)).tolist()
                cv2.line(self.image, anchor, nearest, shade, 1, cv2.LINE_AA)
        for text, box, shade in placed:
            cv2.rectangle(self.image, (box.left, box.top), (box.right, box.bottom), BACKING, -1)
            origin = (box.left + margin, box.bottom - margin)
            cv2.putText(self.image, text, origin, _FONT, self._font_scale, shade, 1, cv2.LINE_AA)

    def _free_place(self, width: int, bottom_centre: Pixel) -> LabelBox | None:
        rows, columns = self.image.shape[:2]
        height = self._line_height
        u, v = np.clip(bottom_centre, (0, height), (columns, rows)).tolist()
        for across, down in _OFFSETS:
            left = max(min(u + (across - 1) * width // 2, columns - width), 0)
            bottom = max(min(v + down * (height + 1), rows), height)
            box = LabelBox(left, bottom - height, left + width, bottom)
            if not any(map(box.overlaps, self.labels)):
                return box
        return None
