"""Drawing what was seen onto the camera's image."""

import unicodedata
from collections.abc import Mapping

import cv2
import numpy as np

from vfoa_ros.core.camera import Camera
from vfoa_ros.core.geometry import Vector
from vfoa_ros.core.records import UNSEEN, Person, Snapshot, Target
from vfoa_ros.perception.pixels import Image

Bgr = tuple[int, int, int]

# From Okabe and Ito's colour-blind-safe palette.
_GAZE: Bgr = (66, 228, 240)
_HEAD: Bgr = (233, 180, 86)
_BODY: Bgr = (167, 121, 204)
_WHITE: Bgr = (255, 255, 255)
_BACKING: Bgr = (30, 30, 30)
_ARROW_M = 0.3
_ABOVE_HEAD_M = 0.16
_CHEST_BELOW_EYES_M = 0.28
_MAX_PIXEL = 30_000


def draw_overlay(
    color: Image, camera: Camera, snapshot: Snapshot, focus: Mapping[str, str]
) -> Image:
    """A copy of the image with targets, directions, and what each person looks at."""
    canvas = _Canvas(color, camera)
    for target in snapshot.targets:
        _draw_target(canvas, target, target.name in focus.values())
    absent = []
    for person in snapshot.people:
        caption = f"{person.name}: {focus[person.name]}" if person.name in focus else person.name
        if person.position is None:
            absent.append(f"{person.name}: {UNSEEN}")
            continue
        _draw_directions(canvas, person, person.position, snapshot.up)
        if pixel := canvas.pixel(person.position + _ABOVE_HEAD_M * snapshot.up):
            canvas.label(caption + (" (speaking)" if person.speaking else ""), pixel, _WHITE)
    legend = [("gaze", _GAZE), ("head", _HEAD), ("body", _BODY), *((t, _WHITE) for t in absent)]
    for row, (text, shade) in enumerate(legend, start=1):
        canvas.label(text, (0, row * canvas.line_height), shade)
    return canvas.image


class _Canvas:
    def __init__(self, color: Image, camera: Camera) -> None:
        self.image = np.array(color, order="C")
        height, width = color.shape[:2]
        self._camera = camera.resized(width, height)
        self._font_scale = max(max(width, height) / 2000, 0.4)
        self.thickness = max(round(3 * self._font_scale), 1)
        self.line_height = round(44 * self._font_scale)

    def pixel(self, point: Vector) -> tuple[int, int] | None:
        u, v = self._camera.project(point)
        return (round(u), round(v)) if abs(u) < _MAX_PIXEL and abs(v) < _MAX_PIXEL else None

    def arrow(self, start: Vector, direction: Vector | None, shade: Bgr) -> None:
        if direction is None:
            return
        # Someone very near the camera gets a shorter arrow, which stays in front of it.
        length = min(_ARROW_M, start[2] / 4)
        tail, tip = self.pixel(start), self.pixel(start + length * direction)
        if tail and tip:
            for ink, thickness in ((_BACKING, self.thickness + 2), (shade, self.thickness)):
                cv2.arrowedLine(self.image, tail, tip, ink, thickness, cv2.LINE_AA, tipLength=0.15)

    def label(self, text: str, bottom_centre: tuple[int, int], shade: Bgr) -> None:
        """Text on a dark box, pushed inside the image."""
        # OpenCV 4 draws only ASCII.
        letters = (c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))
        text = "".join(letters).encode("ascii", "replace").decode()
        font, margin = cv2.FONT_HERSHEY_SIMPLEX, self.line_height // 4
        width = cv2.getTextSize(text, font, self._font_scale, 1)[0][0] + 2 * margin
        left = max(min(bottom_centre[0] - width // 2, self.image.shape[1] - width), 0)
        bottom = max(min(bottom_centre[1], self.image.shape[0]), self.line_height)
        cv2.rectangle(
            self.image, (left, bottom - self.line_height), (left + width, bottom), _BACKING, -1
        )
        origin = (left + margin, bottom - margin)
        cv2.putText(self.image, text, origin, font, self._font_scale, shade, 1, cv2.LINE_AA)


def _draw_target(canvas: _Canvas, target: Target, is_looked_at: bool) -> None:
    half = np.array([*target.size, 0.0]) / 2
    first, last = canvas.pixel(target.position - half), canvas.pixel(target.position + half)
    height, width = canvas.image.shape[:2]
    if first and last and last[0] >= 0 and last[1] >= 0 and first[0] < width and first[1] < height:
        shade = _GAZE if is_looked_at else _WHITE
        cv2.rectangle(canvas.image, first, last, shade, canvas.thickness)
        canvas.label(target.name, ((first[0] + last[0]) // 2, first[1]), shade)


def _draw_directions(canvas: _Canvas, person: Person, eyes: Vector, up: Vector) -> None:
    canvas.arrow(eyes - _CHEST_BELOW_EYES_M * up, person.body, _BODY)
    canvas.arrow(eyes, person.gaze, _GAZE)
    # Shorter, so that both show when they agree.
    canvas.arrow(eyes, None if person.head is None else person.head / 2, _HEAD)
