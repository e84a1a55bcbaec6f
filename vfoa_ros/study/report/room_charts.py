"""The room from above, and each person's field of view with their gaze on it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from vfoa_ros.core.geometry import Array, body_from_camera, cross, rotate, unit, yaw_elevation_deg
from vfoa_ros.inference.view import FACE_SIZE_M
from vfoa_ros.study.analysis import Analysis
from vfoa_ros.study.report.wording import shortened
from vfoa_ros.study.results.quality import offsets_to_targets, sight_lines

WIDTH, HEIGHT = 300, 220

_GRID = (150, 110)
_BLUR_CELLS = 2.5
_SHADES = {
    0.02: "#e9edf5",
    0.08: "#ced7ea",
    0.18: "#aab9da",
    0.33: "#8095c5",
    0.55: "#566fab",
    0.8: "#2f477f",
}
"""By the share of the peak density at which each starts."""
_MARGIN = 32
_TRAIL_POINTS = 120
_LETTER_WIDTH, _LINE_HEIGHT = 6.6, 14


@dataclass
class Marker:
    name: str
    x: float
    y: float
    width: float
    height: float
    is_person: bool
    label: tuple[float, float] | None = None
    """The middle of the name's baseline, or None where there is no room for it."""


@dataclass(frozen=True)
class TopView:
    camera: Marker
    markers: dict[str, Marker]
    trails: dict[str, list[list[float]]]
    metre: float


@dataclass(frozen=True)
class HeatMap:
    shades: list[tuple[str, str]]
    """Colours and their path data, in grid cells of `cell` units."""
    cell: float
    markers: list[Marker]
    degree: float


def top_view(analysis: Analysis, people: Sequence[str]) -> TopView:
    """Everything at its usual place, with the camera below, looking up the page."""
    timeline = analysis.timeline
    floor_from_camera = body_from_camera(np.array([0.0, 0.0, 1.0]), timeline.up)
    positions = {name: timeline.people[name].position for name in people}
    positions |= {name: target.position for name, target in timeline.targets.items()}
    paths = {}
    for name, position in positions.items():
        known = np.flatnonzero(~np.isnan(position[:, 0]))
        if len(known):
            sample = position[known[:: len(known) // _TRAIL_POINTS + 1]]
            paths[name] = rotate(floor_from_camera, sample)[:, [0, 2]] * [1, -1]
    usual = {name: np.median(path, axis=0) for name, path in paths.items()}
    points = np.array([[0.0, 0.0], *usual.values()])
    low, high = points.min(axis=0), points.max(axis=0)
    metre = float(((np.array([WIDTH, HEIGHT]) - 2 * _MARGIN) / np.maximum(high - low, 1.2)).min())

    def on_page(places: Array) -> Array:
        return np.asarray((places - (low + high) / 2) * metre + [WIDTH / 2, HEIGHT / 2])

    markers = {}
    for name, place in usual.items():
        x, y = on_page(place).tolist()
        markers[name] = Marker(name, x, y, 20, 20, name in people)
    x, y = on_page(points[0]).tolist()
    camera = Marker("camera", x, y, 16, 14, is_person=False)
    _place_labels([*markers.values(), camera])
    trails = {name: on_page(paths[name]).tolist() for name in people if name in paths}
    return TopView(camera, markers, trails, metre)


def heat_map(analysis: Analysis, person: str, ranked: Sequence[str]) -> HeatMap:
    """Upright, and facing the targets. Earlier names get their labels first."""
    directions, _ = sight_lines(analysis.timeline, person)
    offsets, _ = offsets_to_targets(analysis, person)
    usual = {name: np.nanmedian(offsets[name], axis=0) for name in ranked if name in offsets}
    pulls = [directions.mean(axis=0), *map(unit, usual.values())]
    # The nudge gives a direction to pulls that cancel out or point straight down.
    ahead = unit(np.nanmean(pulls, axis=0) + 1e-6)
    right = unit(cross(ahead, analysis.timeline.up))
    view_from_camera = np.stack([right, cross(ahead, right), ahead])
    angles = yaw_elevation_deg(directions @ view_from_camera.T) * [1, -1]
    places = {}
    for name, offset in usual.items():
        half_deg = np.degrees(np.arctan2(_size(analysis, name) / 2, np.linalg.norm(offset)))
        places[name] = yaw_elevation_deg(view_from_camera @ offset) * [1, -1], half_deg
    corners = [centre + side * half for centre, half in places.values() for side in (-1, 1)]
    extent = np.array([*np.percentile(angles, [1, 99], axis=0), *corners])
    low, high = extent.min(axis=0), extent.max(axis=0)
    page = np.array([WIDTH, HEIGHT])
    degree = float(((page - 1.5 * _MARGIN) / np.maximum(high - low, 50)).min())

    def on_page(places_deg: Array) -> Array:
        return np.asarray((places_deg - (low + high) / 2) * degree + page / 2)

    markers = []
    for name, (centre, half_deg) in places.items():
        (x, y), (width, height) = on_page(centre), np.maximum(2 * half_deg * degree, 8)
        markers.append(Marker(name, x, y, width, height, name in analysis.timeline.people))
    _place_labels(markers)
    return HeatMap(_shades(on_page(angles)), WIDTH / _GRID[0], markers, degree)


def _size(analysis: Analysis, name: str) -> Array:
    if name not in analysis.timeline.targets:
        return np.array(FACE_SIZE_M)
    sizes = analysis.timeline.targets[name].size
    return np.asarray(sizes[np.argmax(~np.isnan(sizes[:, 0]))])


def _shades(points: Array) -> list[tuple[str, str]]:
    counts, *_ = np.histogram2d(points[:, 0], points[:, 1], _GRID, [(0, WIDTH), (0, HEIGHT)])
    across, down = (
        np.exp(-0.5 * (np.subtract.outer(np.arange(n), np.arange(n)) / _BLUR_CELLS) ** 2)
        for n in _GRID
    )
    density = (across @ counts @ down).T
    shades = []
    for level, colour in _SHADES.items():
        inside = np.pad(density > level * density.max(), ((0, 0), (1, 1)))
        rows, edges = np.nonzero(np.diff(inside, axis=1))
        runs = zip(rows[::2], edges[::2], edges[1::2], strict=True)
        shades.append((colour, "".join(f"M{a} {row}H{b}v1H{a}z" for row, a, b in runs)))
    return shades


def _place_labels(markers: Sequence[Marker]) -> None:
    """Each name goes to the first side of its marker where it covers nothing else."""
    shapes = [(marker.x, marker.y, marker.width, marker.height) for marker in markers]
    labels: list[tuple[float, float, float, float]] = []
    for marker in markers:
        width = len(shortened(marker.name)) * _LETTER_WIDTH
        dx, dy = (marker.width + width) / 2 + 4, (marker.height + _LINE_HEIGHT) / 2 + 2
        sides = [(0, -dy), (0, dy), (dx, 0), (-dx, 0)]
        boxes = [
            (
                float(np.clip(marker.x + right, width / 2 + 2, WIDTH - width / 2 - 2)),
                float(np.clip(marker.y + down, _LINE_HEIGHT / 2, HEIGHT - _LINE_HEIGHT / 2)),
                width,
                _LINE_HEIGHT,
            )
            for right, down in sides
        ]
        free = [box for box in boxes if not _overlaps(box, labels)]
        if free:
            box = min(free, key=lambda box: _overlaps(box, shapes))
            labels.append(box)
            marker.label = box[0], box[1] + 4


def _overlaps(box: Sequence[float], others: Sequence[Sequence[float]]) -> int:
    x, y, width, height = box
    return sum(
        abs(x - u) < (width + w) / 2 and abs(y - v) < (height + h) / 2 for u, v, w, h in others
    )
