"""The five feature maps of Siegfried and Odobez, section 3.2.

A map spans 180 degrees of yaw (columns, from the person's left) and of elevation (rows, from
above) in the person's body frame.
"""

from dataclasses import dataclass, fields
from typing import Any

import numpy as np
from numpy.typing import NDArray

from vfoa_ros.core.errors import unknown_choice
from vfoa_ros.core.geometry import Array, camera_from_ray, direction_from, yaw_elevation_deg
from vfoa_ros.core.records import Snapshot
from vfoa_ros.inference.view import View, views_of_snapshot

Maps = NDArray[np.float32]

MAP_NAMES = ("head", "gaze", "visual_saliency", "audio_saliency", "speaking")
SPAN_DEG = 180
SPREAD_DEG = 10.0
HEAD_SPREAD_DEG = 20.0

_WIDEST_GAZE_DEG = 30.0
_SPREAD_PER_ERROR = 3.0
# A look beyond this yaw or elevation turns the maps along, so that no direction is off their edge.
_REACH_DEG = np.array([60.0, 50.0])


@dataclass(frozen=True, eq=False)
class MapFeatures:
    """What the maps show of n frames with k targets. Degrees of yaw and elevation; NaN is blank."""

    head: Array
    """(n, 2)."""
    gaze: Array
    """(n, 2)."""
    gaze_spread: Array
    """(n,)."""
    speaking: Array
    """(n,): 0 or 1."""
    targets: Array
    """(n, k, 2)."""
    target_spreads: Array
    """(n, k, 2)."""
    target_speaking: Array
    """(n, k): 0 or 1."""

    def __len__(self) -> int:
        return len(self.gaze)

    def rows(self, rows: Any) -> "MapFeatures":
        return MapFeatures(*(getattr(self, field.name)[rows] for field in fields(self)))


def features_of(view: View) -> MapFeatures:
    """Large targets and a gaze that is known to be poor are drawn wider than the paper's 10°."""
    looking = np.nan_to_num(view.body_angles_deg(view.looking))
    body_from_map = camera_from_ray(direction_from(looking - looking.clip(-_REACH_DEG, _REACH_DEG)))
    directions = np.concatenate([view.head[:, None], view.gaze[:, None], view.directions], axis=1)
    angles = yaw_elevation_deg(directions @ view.body_from_camera.swapaxes(1, 2) @ body_from_map)
    gaze_spread = np.fmax(_SPREAD_PER_ERROR * view.gaze_error_deg, SPREAD_DEG)
    return MapFeatures(
        head=angles[:, 0],
        gaze=angles[:, 1],
        gaze_spread=np.minimum(gaze_spread, _WIDEST_GAZE_DEG),
        speaking=np.nan_to_num(view.speaking),
        targets=angles[:, 2:],
        target_spreads=np.fmax(view.half_size_deg, SPREAD_DEG),
        target_speaking=np.nan_to_num(view.target_speaking),
    )


def render_maps(snapshot: Snapshot, person_name: str) -> Maps:
    """(5, 180, 180) in the order of `MAP_NAMES`, from 0 to 1. What is unknown stays blank."""
    views = {view.person: view for view in views_of_snapshot(snapshot)}
    if person_name not in views:
        raise unknown_choice("person", person_name, views)
    return np.asarray(draw_maps(features_of(views[person_name]), SPAN_DEG)[0])


def maps_of_seen(snapshot: Snapshot, side: int) -> dict[str, Maps]:
    """(5, side, side) for each person who is seen."""
    views = (view for view in views_of_snapshot(snapshot) if view.seen[0])
    return {view.person: draw_maps(features_of(view), side)[0] for view in views}


def draw_maps(features: MapFeatures, side: int) -> Maps:
    """(n, 5, side, side). Fewer than 180 pixels a side sample the same maps more coarsely."""
    maps = np.zeros((len(features), len(MAP_NAMES), side, side), dtype=np.float32)
    maps[:, 0] = blobs(features.head, np.array(HEAD_SPREAD_DEG), side)
    maps[:, 1] = blobs(features.gaze, features.gaze_spread[:, None], side)
    rows, columns = profiles(features.targets, features.target_spreads, side)
    for target in range(rows.shape[1]):  # Equation 1.
        blob = rows[:, target, :, None] * columns[:, target, None, :]
        np.maximum(maps[:, 2], blob, out=maps[:, 2])
        speaks = features.target_speaking[:, target, None, None] > 0
        np.maximum(maps[:, 3], blob, out=maps[:, 3], where=speaks)
    maps[:, 4] = features.speaking[:, None, None]
    return maps


def blobs(centres: Array, spreads: Array, side: int) -> Maps:
    """Gaussians (..., side, side) of height one at centres (..., 2)."""
    rows, columns = profiles(centres, spreads, side)
    return rows[..., :, None] * columns[..., None, :]


def profiles(centres: Array, spreads: Array, side: int) -> tuple[Maps, Maps]:
    """The factors (..., side) of those Gaussians: down the rows, and along the columns."""
    pixels = angles_at(np.arange(side)[:, None], side).T
    squares = ((pixels - centres[..., None]) / spreads[..., None]) ** 2
    # The cut also blanks NaN, and keeps out subnormal numbers, which slow a convolution down.
    values = np.where(squares < 36, np.exp(-0.5 * squares), 0.0).astype(np.float32)
    return values[..., 1, :], values[..., 0, :]


def angles_at(column_row: NDArray[Any], side: int) -> Array:
    """Yaw and elevation (..., 2) at pixel coordinates."""
    return np.asarray(((column_row + 0.5) / side - 0.5) * (SPAN_DEG, -SPAN_DEG))
