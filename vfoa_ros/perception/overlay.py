"""Drawing what was seen onto the camera's image."""

from collections.abc import Mapping

import numpy as np

from vfoa_ros.core.camera import Camera
from vfoa_ros.core.geometry import Vector
from vfoa_ros.core.records import UNSEEN, Person, Snapshot
from vfoa_ros.perception.canvas import Bgr, Canvas, Label
from vfoa_ros.perception.pixels import Image

# From Okabe and Ito's colour-blind-safe palette.
GAZE: Bgr = (66, 228, 240)
HEAD: Bgr = (233, 180, 86)
_BODY: Bgr = (167, 121, 204)
WHITE: Bgr = (255, 255, 255)
_ARROW_M = 0.3
_ABOVE_HEAD_M = 0.16
_CHEST_BELOW_EYES_M = 0.28
_CORNERS = np.array([[-1, -1, 0], [1, -1, 0], [1, 1, 0], [-1, 1, 0]]) / 2


def draw_overlay(
    color: Image, camera: Camera, snapshot: Snapshot, focus: Mapping[str, str]
) -> Image:
    """A copy of the image with targets, directions, and what each person looks at."""
    canvas = Canvas(color, camera.resized(color.shape[1], color.shape[0]).project)
    draw_room(canvas, snapshot, focus)
    return canvas.image


def draw_room(canvas: Canvas, snapshot: Snapshot, focus: Mapping[str, str]) -> None:
    """Labels come last, so that no line crosses one."""
    corner = (0, 0)
    legend = [
        Label("gaze", corner, GAZE),
        Label("head", corner, HEAD),
        Label("body", corner, _BODY),
    ]
    captions: list[Label] = []
    for person in snapshot.people:
        if person.position is None:
            legend.append(Label(f"{person.name}: {UNSEEN}", corner, WHITE))
            continue
        _draw_directions(canvas, person, person.position, snapshot.up)
        above = canvas.pixel(person.position + _ABOVE_HEAD_M * snapshot.up)
        captions.append(Label(caption(person, focus), above, WHITE))
    for target in snapshot.targets:
        shade = GAZE if target.name in focus.values() else WHITE
        top = canvas.outline(target.position + _CORNERS * (*target.size, 0), shade)
        captions.append(Label(target.name, top, shade))
    canvas.write([*legend, *captions])


def caption(person: Person, focus: Mapping[str, str]) -> str:
    looks = f"{person.name}: {focus[person.name]}" if person.name in focus else person.name
    return looks + (" (speaking)" if person.speaking else "")


def _draw_directions(canvas: Canvas, person: Person, eyes: Vector, up: Vector) -> None:
    # Someone very near the camera gets shorter arrows, which stay in front of it.
    length = min(_ARROW_M, eyes[2] / 4)
    chest = eyes - _CHEST_BELOW_EYES_M * up
    # The head's is shorter, so that both show when they agree.
    for start, direction, share, shade in (
        (chest, person.body, 1.0, _BODY),
        (eyes, person.gaze, 1.0, GAZE),
        (eyes, person.head, 0.5, HEAD),
    ):
        if direction is not None:
            canvas.arrow(start, start + share * length * direction, shade)
