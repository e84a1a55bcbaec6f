"""The room from above, and each person's field of view with their gaze on it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.ndimage import gaussian_filter

from vfoa_ros.core.geometry import Array, body_from_camera, cross, rotate, unit, yaw_elevation_deg
from vfoa_ros.core.timeline import Timeline
from vfoa_ros.inference.view import FACE_SIZE_M
from vfoa_ros.study.analysis import Analysis
from vfoa_ros.study.report.map_labels import HEIGHT, WIDTH, MapMarker, Rectangle, place_labels
from vfoa_ros.study.results.quality import offsets_to_targets, sight_lines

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
_SCALE_M, _SCALE_DEG = 0.5, 20
_Z_90 = 1.645
_MAX_MEASURED_SPREAD = 0.05
"""A depth camera is well within this, and a distance guessed from a picture well beyond."""


@dataclass(frozen=True)
class TopView:
    camera: MapMarker
    markers: dict[str, MapMarker]
    trails: dict[str, list[list[float]]]
    rays: dict[str, list[list[float]]]
    """The nearest and furthest likely place of each marker whose distance is a guess."""
    scale: tuple[float, str]


@dataclass(frozen=True)
class HeatMap:
    shades: list[tuple[str, str]]
    """Colours and their path data, in grid cells of `cell` units."""
    cell: float
    markers: list[MapMarker]
    scale: tuple[float, str]


def top_view(analysis: Analysis, people: Sequence[str], things: Sequence[str]) -> TopView:
    """Everything at its usual place, with the camera below, looking up the page."""
    timeline = analysis.timeline
    floor_from_camera = body_from_camera(np.array([0.0, 0.0, 1.0]), timeline.up)
    positions = {name: timeline.people[name].position for name in people}
    positions |= {name: timeline.targets[name].position for name in things}
    paths = {}
    for name, position in positions.items():
        known = np.flatnonzero(~np.isnan(position[:, 0]))
        if len(known):
            sample = position[known[:: len(known) // _TRAIL_POINTS + 1]]
            paths[name] = rotate(floor_from_camera, sample)[:, [0, 2]] * [1, -1]
    usual = {name: np.median(path, axis=0) for name, path in paths.items()}
    rays = {
        name: np.outer(np.exp([-_Z_90 * spread, _Z_90 * spread]), place)
        for name, place in usual.items()
        if (spread := _distance_spread(timeline, name)) > _MAX_MEASURED_SPREAD
    }
    points = np.vstack([[0.0, 0.0], *usual.values(), *rays.values()])
    low, high = points.min(axis=0), points.max(axis=0)
    metre = float(((np.array([WIDTH, HEIGHT]) - 2 * _MARGIN) / np.maximum(high - low, 0.8)).min())

    def on_page(places: Array) -> Array:
        return np.asarray((places - (low + high) / 2) * metre + [WIDTH / 2, HEIGHT / 2])

    markers = {}
    for name, place in usual.items():
        x, y = on_page(place).tolist()
        markers[name] = MapMarker(name, Rectangle(x, y, 18, 18), name in people, name in rays)
    x, y = on_page(np.zeros(2)).tolist()
    camera = MapMarker("camera", Rectangle(x, y, 16, 14))
    place_labels([*markers.values(), camera], _SCALE_M * metre)
    return TopView(
        camera,
        markers,
        trails={name: on_page(paths[name]).tolist() for name in usual if name not in rays},
        rays={name: on_page(ends).tolist() for name, ends in rays.items()},
        scale=(_SCALE_M * metre, f"{_SCALE_M} m"),
    )


def heat_map(analysis: Analysis, person: str, ranked: Sequence[str]) -> HeatMap | None:
    """Upright, and facing the targets. Earlier names get their labels first."""
    timeline = analysis.timeline
    directions, _ = sight_lines(analysis, person)
    if not len(directions):
        return None
    offsets = offsets_to_targets(analysis, person)
    usual = {name: np.nanmedian(offsets[name], axis=0) for name in ranked if name in offsets}
    pulls = [directions.mean(axis=0), *map(unit, usual.values())]
    # The small constant gives a direction to pulls that cancel out or point straight down.
    ahead = unit(np.nanmean(pulls, axis=0) + 1e-6)
    right = unit(cross(ahead, timeline.up))
    view_from_camera = np.stack([right, cross(ahead, right), ahead])
    angles = yaw_elevation_deg(directions @ view_from_camera.T) * [1, -1]
    places = {}
    for name, offset in usual.items():
        half_deg = np.degrees(np.arctan2(_size(timeline, name) / 2, np.linalg.norm(offset)))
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
        box = Rectangle(*on_page(centre).tolist(), *np.maximum(2 * half_deg * degree, 8).tolist())
        is_guessed = _distance_spread(timeline, name) > _MAX_MEASURED_SPREAD
        markers.append(MapMarker(name, box, name in timeline.people, is_guessed))
    place_labels(markers, _SCALE_DEG * degree)
    scale = _SCALE_DEG * degree, f"{_SCALE_DEG}°"
    return HeatMap(_shades(on_page(angles)), WIDTH / _GRID[0], markers, scale)


def _distance_spread(timeline: Timeline, name: str) -> float:
    spreads = (timeline.people.get(name) or timeline.targets[name]).distance_spread
    stated = spreads[~np.isnan(spreads)]
    return float(np.median(stated)) if len(stated) else 0.0


def _size(timeline: Timeline, name: str) -> Array:
    if name not in timeline.targets:
        return np.array(FACE_SIZE_M)
    sizes = timeline.targets[name].size
    return np.asarray(sizes[np.argmax(~np.isnan(sizes[:, 0]))])


def _shades(points: Array) -> list[tuple[str, str]]:
    counts, *_ = np.histogram2d(points[:, 0], points[:, 1], _GRID, [(0, WIDTH), (0, HEIGHT)])
    density = gaussian_filter(counts, _BLUR_CELLS, mode="constant").T
    shades = []
    for level, colour in _SHADES.items():
        inside = np.pad(density > level * density.max(), ((0, 0), (1, 1)))
        rows, edges = np.nonzero(np.diff(inside, axis=1))
        runs = zip(rows[::2], edges[::2], edges[1::2], strict=True)
        shades.append((colour, "".join(f"M{a} {row}H{b}v1H{a}z" for row, a, b in runs)))
    return shades
