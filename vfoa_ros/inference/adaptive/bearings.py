"""Where the gaze points relative to each target, and how likely each target is beforehand."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from itertools import compress

import numpy as np

from vfoa_ros.core.geometry import Array, Vector
from vfoa_ros.core.timeline import Indices, Mask
from vfoa_ros.inference.adaptive.priors import PRIORS
from vfoa_ros.inference.view import View

_SMALLEST_M = 0.1
"""Sizes and distances are kept above this, where angles would lose their meaning."""
_QUADRATURE_POINTS, _QUADRATURE_WEIGHTS = np.sqrt(3) * np.arange(-1, 2), np.array([1, 4, 1]) / 6
"""Gauss-Hermite, for a standard normal variable."""


@dataclass(frozen=True, eq=False)
class Bearings:
    """k targets over n frames, which are the last axis of every array.

    Pairs of angles are degrees to the person's right and up, in a map centred on each target.
    """

    names: tuple[str, ...]
    time_s: Array
    error_deg: Array
    """(n,) the error that perception states; zero where it does not say."""
    step_deg: Array
    """(n,) how far the gaze moved since the frame before."""
    looking: Array
    """(3, n)."""
    eyes_x_m: Array
    """(n,) the head's place along the camera's x axis."""
    surface_miss_deg: Array
    """(n,) from the gaze to the person's own hands, or the surface in front of them."""
    share: Array
    """(k, n) prior probabilities, zero while a target is absent. The rest goes to `elsewhere`."""
    gaze: Array
    """(2, k, n)."""
    camera: Array
    """(2, k, n): gaze models shrink their answer toward the camera."""
    half_size: Array
    """(2, k, n)."""
    lap: Array
    """(2, k, n): another person's hands, or else their lap."""
    lap_deg: Array
    """(k, n) the spread of looks at that; zero for a thing."""
    depth_deg: Array
    """(k, n): the standard deviation that uncertain distances give the direction."""
    placement_deg: Array
    """(k, n): the same for a roughly measured position."""
    direction_x: Array
    """(k, n) the part of the unit direction along the camera's x axis."""
    position: Array
    """(3, k, n) in metres."""
    leeway_m: Array
    """(k, n) how far a target can move before what was learned about it goes stale."""

    def __len__(self) -> int:
        return len(self.time_s)

    def rows(self, rows: slice | Indices) -> "Bearings":
        return Bearings(self.names, *(getattr(self, key)[..., rows] for key in _ARRAYS))

    @classmethod
    def joined(cls, parts: Sequence["Bearings"]) -> "Bearings":
        """Rows one after another, with a column for each target that any part has."""
        names = tuple(dict.fromkeys(name for part in parts for name in part.names))
        aligned = [part._columns(names) for part in parts]
        arrays = (np.concatenate([getattr(part, key) for part in aligned], -1) for key in _ARRAYS)
        return cls(names, *arrays)

    def without_absent(self) -> "Bearings":
        return self._columns(tuple(compress(self.names, self.share.sum(axis=1) > 0)))

    def _columns(self, names: tuple[str, ...]) -> "Bearings":
        if names == self.names:
            return self
        per_frame = (getattr(self, key) for key in _ARRAYS[:_PER_FRAME])
        per_target = (columns(getattr(self, k), self.names, names) for k in _ARRAYS[_PER_FRAME:])
        return Bearings(names, *per_frame, *per_target)


_ARRAYS = [field.name for field in fields(Bearings)[1:]]
_PER_FRAME = _ARRAYS.index("share")


def columns(values: Array, names: tuple[str, ...], wanted: tuple[str, ...]) -> Array:
    """The targets `wanted` of values (..., k, n), with zeros for those that `names` lacks."""
    padded = np.concatenate([values, np.zeros((*values.shape[:-2], 1, values.shape[-1]))], -2)
    return padded[..., [names.index(name) if name in names else -1 for name in wanted], :]


def bearings_of(view: View, looked: Vector | None = None) -> Bearings:
    """`looked` is the direction in the frame before the view's first."""
    present = view.present.T
    is_face = np.arange(len(view.names))[:, None] < view.people_count
    position = np.where(present, view.target_position.T, 1.0)
    eyes, looking = view.position.T[:, None], view.looking.T
    below = position - PRIORS.lap_below_m * view.up[:, None, None]
    lines = np.empty((4, *position.shape))
    lines[0], lines[1] = looking[:, None], -eyes
    lines[2] = np.where(np.isnan(view.target_hands.T), below, view.target_hands.T) - eyes
    lines[3] = position - eyes
    level = view.level(lines.transpose(0, 2, 3, 1)).transpose(3, 0, 1, 2)
    gaze, camera, lap = _mapped(level[:, :3], level[:, 3]).swapaxes(0, 1)

    spread = np.hypot(np.fmax(view.target_distance_spread.T, 0), np.fmax(view.distance_spread, 0))
    slack_m = spread * _length(position)
    distance = np.maximum(np.hypot(_length(lines[3]), slack_m), 2 * _SMALLEST_M)
    depth_deg = np.zeros_like(spread)
    if spread.any():
        shift, depth_deg = _along_ray(eyes, position, spread)
        shift = shift * camera / (_length(camera) + 1e-9)
        gaze = gaze - shift
        # However near a target is, its direction cannot pass the camera's.
        limit_deg = np.where((gaze * camera).sum(axis=0) > 0, _length(camera - shift) / 2, np.inf)
        depth_deg = np.minimum(depth_deg, limit_deg)
    deg_per_metre = np.degrees(1 / distance)
    half_size = np.degrees(np.arctan(np.fmax(view.target_size.T, 0) / (2 * distance)))
    hit = (np.abs(gaze) < half_size).all(axis=0) & present
    placement_m = np.where(is_face, PRIORS.person_placement_m, PRIORS.thing_placement_m)

    before = np.concatenate([view.looking[:1] if looked is None else looked[None], view.looking])
    return Bearings(
        names=view.names,
        time_s=view.time_s,
        error_deg=stated_error_deg(view),
        step_deg=np.degrees(_length(looking - before[:-1].T)),
        looking=looking,
        eyes_x_m=view.position[:, 0],
        surface_miss_deg=_surface_miss_deg(view),
        share=_shares(view, is_face, hit, distance),
        gaze=gaze,
        camera=np.minimum(np.maximum(camera, -90), 90),
        half_size=half_size,
        lap=lap,
        lap_deg=is_face * PRIORS.lap_m * deg_per_metre,
        depth_deg=depth_deg,
        placement_deg=placement_m * deg_per_metre,
        direction_x=lines[3, 0] / distance,
        position=position,
        leeway_m=PRIORS.moved_m + slack_m,
    )


def stated_error_deg(view: View) -> Array:
    """(n,) of `view.looking`; zero where perception does not say."""
    head_error = np.hypot(np.fmax(view.head_error_deg, 0), PRIORS.eyes_in_head_deg)
    error = np.where(np.isnan(view.gaze[:, 0]), head_error, view.gaze_error_deg)
    return np.asarray(np.minimum(np.fmax(error, 0), 180))


def _length(vectors: Array) -> Array:
    return np.asarray(np.sqrt((vectors * vectors).sum(axis=0)))


def _mapped(points: Array, centres: Array) -> Array:
    """Level vectors (3, ...) in azimuthal equidistant maps, as (2, ...) degrees.

    Unlike differences of yaw and elevation, these stay true angles for a target on the floor.
    """
    x, y, z = points
    yaw = np.arctan2(centres[0], centres[2])
    drop = np.arctan2(centres[1], np.hypot(centres[0], centres[2]))
    sine, cosine = np.sin(yaw), np.cos(yaw)
    right, ahead = x * cosine - z * sine + 1e-12, x * sine + z * cosine
    sine, cosine = np.sin(drop), np.cos(drop)
    up, along = ahead * sine - y * cosine, ahead * cosine + y * sine
    aside = np.hypot(right, up)
    return np.asarray(np.array([right, up]) * (np.degrees(np.arctan2(aside, along)) / aside))


def _along_ray(eyes: Array, target: Array, spread: Array) -> tuple[Array, Array]:
    """The mean and standard deviation of a target's turn toward the camera, in degrees.

    As a target slides along the camera's ray, its direction from the eyes follows a great circle
    through the camera. Only the ratio of the two distances matters.
    """
    eyes_m = _length(eyes) + 1e-9
    ahead = (eyes * target).sum(axis=0) / eyes_m
    aside = np.sqrt(np.maximum((target * target).sum(axis=0) - ahead**2, 0))
    scale = np.exp(_QUADRATURE_POINTS[:, None, None] * np.minimum(spread, 3))
    from_camera = np.degrees(np.arctan2(scale * aside, eyes_m - scale * ahead))
    turn = from_camera[1] - from_camera
    mean, square = np.einsum("q,pqkn->pkn", _QUADRATURE_WEIGHTS, np.array([turn, turn**2]))
    return mean, np.sqrt(np.maximum(square - mean**2, 0))


def _surface_miss_deg(view: View) -> Array:
    hands = (view.hands - view.position).T
    on_hands = (view.looking.T * hands).sum(axis=0) / (_length(hands) + 1e-9)
    cosines = -view.looking @ view.up, on_hands
    from_down, from_hands = np.degrees(np.arccos(np.minimum(np.maximum(cosines, -1), 1)))
    return np.asarray(np.fmin(np.maximum(from_down - 90 + PRIORS.surface_down_deg, 0), from_hands))


def _shares(view: View, is_face: Mask, hit: Mask, distance: Array) -> Array:
    """Prior probabilities from apparent size, occlusion, speech and which way faces turn."""
    present = view.present.T
    area = np.fmax(view.target_size.T, _SMALLEST_M).prod(axis=0)
    with_things = present[view.people_count :].any(axis=0)
    nearest_m = PRIORS.talking_distance_m * (PRIORS.talking_distance_m / distance) ** with_things
    felt_m = np.maximum(distance, is_face * nearest_m)
    salience = (np.where(is_face, PRIORS.face_area_m2, area) / felt_m**2) ** PRIORS.size_exponent
    first_hit = np.where(hit, distance, np.inf).min(axis=0, initial=np.inf)
    salience *= np.where(distance > first_hit + _SMALLEST_M, PRIORS.hidden_odds, 1.0) * present
    on_targets = np.minimum(present.sum(axis=0), PRIORS.most_odds)
    odds = salience * (on_targets / (salience.sum(axis=0) + 1e-12))
    odds *= np.where(view.target_speaking.T == 1, PRIORS.speaker_odds, 1.0)
    # Two people who face the same way see the backs of each other's heads, whatever their depths.
    from_behind = np.fmax((view.target_head * view.looking[:, None]).sum(axis=2).T, 0)
    odds *= PRIORS.from_behind_odds ** (from_behind**3)
    return np.asarray(odds / (1 + odds.sum(axis=0)))
