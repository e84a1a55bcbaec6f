"""The room as a drawing from the front and from above, made of a result's numbers alone."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from vfoa_ros.core.geometry import Array, Vector, body_from_camera
from vfoa_ros.core.records import UNSEEN, Snapshot
from vfoa_ros.core.timeline import Timeline
from vfoa_ros.perception.canvas import Bgr, Canvas, Label
from vfoa_ros.perception.overlay import GAZE, HEAD, WHITE, caption
from vfoa_ros.perception.pixels import Image

_PANEL_PX = np.array([640, 720])
_FLOOR: Bgr = (64, 56, 52)
_GREY: Bgr = (170, 170, 170)
_MARGIN_M = 0.35
_HEAD_RADIUS_M = 0.075
_ARROW_M = 0.3
_TURN = np.linspace(0, 2 * np.pi, 24, endpoint=False)
_CIRCLE = np.column_stack([np.cos(_TURN), np.sin(_TURN)])
_SQUARE = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]]) / 2


class _Panel(NamedTuple):
    title: str
    axes: Array
    """(2, 3): the directions in the room of the panel's right and down."""
    centre_m: Array
    px_per_m: float

    def project(self, point: Vector) -> Array:
        return np.asarray((self.axes @ point - self.centre_m) * self.px_per_m + _PANEL_PX / 2)


class Schematic:
    def __init__(self, timeline: Timeline) -> None:
        right, down, ahead = body_from_camera(np.array([0.0, 0.0, 1.0]), timeline.up)
        paths = [series.position for series in timeline.people.values()]
        paths += [series.position for series in timeline.targets.values()]
        known = (path[~np.isnan(path[:, 0])] for path in paths)
        # Without the strays of a few frames, which would shrink all the rest.
        extremes = [np.percentile(points, (2, 98), axis=0) for points in known if len(points)]
        points = np.vstack(extremes or [np.zeros(3)])
        self._panels = (
            _fitted("from the camera's side", np.array([right, down]), points),
            _fitted("from above, camera below", np.array([right, -ahead]), points),
        )

    def draw(self, snapshot: Snapshot, focus: Mapping[str, str], time_s: float) -> Image:
        clock = f"{int(time_s // 60)}:{time_s % 60 // 0.1 / 10:04.1f}"
        front, above = (_drawn(panel, snapshot, focus, clock) for panel in self._panels)
        above[:, :2] = _GREY
        return np.hstack([front, above])


def _fitted(title: str, axes: Array, points: Array) -> _Panel:
    flat = points @ axes.T
    low, high = flat.min(axis=0) - _MARGIN_M, flat.max(axis=0) + _MARGIN_M
    return _Panel(title, axes, (low + high) / 2, float((_PANEL_PX / (high - low)).min()))


def _drawn(panel: _Panel, snapshot: Snapshot, focus: Mapping[str, str], clock: str) -> Image:
    floor = np.tile(np.array([_FLOOR] * _PANEL_PX[0], np.uint8), (_PANEL_PX[1], 1, 1))
    canvas, corner, foot = Canvas(floor, panel.project), (0, 0), (0, int(_PANEL_PX[1]))
    labels: list[Label] = [
        Label(f"{clock}  {panel.title}", corner, _GREY),
        Label("gaze", foot, GAZE),
        Label("head", foot, HEAD),
    ]
    for person in snapshot.people:
        if (eyes := person.position) is None:
            labels.append(Label(f"{person.name}: {UNSEEN}", corner, WHITE))
            continue
        top = canvas.outline(eyes + _HEAD_RADIUS_M * _CIRCLE @ panel.axes, WHITE)
        for direction, length, shade in (
            (person.gaze, _ARROW_M, GAZE),
            (person.head, _ARROW_M / 2, HEAD),
        ):
            if direction is not None:
                canvas.arrow(eyes, eyes + length * direction, shade)
        labels.append(Label(caption(person, focus), top, WHITE))
    for target in snapshot.targets:
        shade = GAZE if target.name in focus.values() else _GREY
        # A target has no thickness, so both panels show its face.
        top = canvas.outline(target.position + _SQUARE * target.size @ panel.axes, shade)
        labels.append(Label(target.name, top, shade))
    canvas.write(labels)
    return canvas.image
