"""Where the gaze points relative to each target, and what else makes a target likely."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from vfoa_ros.core.geometry import Array, Vector, yaw_elevation_deg
from vfoa_ros.core.timeline import Indices, Mask
from vfoa_ros.inference.view import View

_ODDS_PER_TARGET, _MOST_ODDS = 1.0, 3.0
"""Of being on some target, before anything is known: half the time with one, up to 3 in 4."""
THING_PLACEMENT_M, PERSON_PLACEMENT_M = 0.1, 0.05
"""Things are measured by hand, and people by the camera that also measures the onlooker."""
SPEAKER_ODDS = 2.0
"""How much more a listener looks at someone who speaks."""
SPEAKING_ODDS = 0.7
"""People look away more while they speak."""
HIDDEN_ODDS = 0.4
"""For a target behind another on the line of gaze. Not zero, as a box is rarely filled."""
HEAD_TO_GAZE_DEG = 20.0
"""How far the eyes typically turn from the head's direction."""
_PERSON_AREA_M2 = 0.15
"""A face draws the eye like something far larger."""
_SMALLEST_SIZE_M = 0.1
_NEAREST_M = 0.2


@dataclass(frozen=True, eq=False)
class Bearings:
    """n frames and k targets, packed into two arrays so that rows are cheap to keep.

    Angles are degrees to the person's right and up, in a map centred on each target.
    """

    names: tuple[str, ...]
    own: Array
    """(6, n)."""
    pairs: Array
    """(11, n, k); all zero while a target is absent."""

    def __len__(self) -> int:
        return len(self.own[0])

    def rows(self, rows: slice | Mask | Indices) -> "Bearings":
        return Bearings(self.names, self.own[:, rows], self.pairs[:, rows])

    @classmethod
    def joined(cls, parts: Iterable["Bearings"]) -> "Bearings":
        """Rows one after another, with a column for each target that is present in any."""
        runs = []
        for names, group in groupby(parts, key=lambda part: part.names):
            own, pairs = zip(*((part.own, part.pairs) for part in group), strict=True)
            runs.append(cls(names, np.concatenate(own, axis=1), np.concatenate(pairs, axis=1)))
        used = [np.flatnonzero(run.share.any(axis=0)) for run in runs]
        found = [[run.names[i] for i in kept] for run, kept in zip(runs, used, strict=True)]
        column_of = {name: i for i, name in enumerate(sorted(set().union(*found)))}
        joined = np.zeros((len(runs[0].pairs), sum(map(len, runs)), len(column_of)))
        start = 0
        for run, kept, present in zip(runs, used, found, strict=True):
            columns = [column_of[name] for name in present]
            joined[:, start : start + len(run), columns] = run.pairs[:, :, kept]
            start += len(run)
        return cls(tuple(column_of), np.concatenate([run.own for run in runs], axis=1), joined)

    @property
    def time_s(self) -> Array:
        return self.own[0, :]

    @property
    def error_deg(self) -> Array:
        """(n,) the error that perception expects; zero where it does not say."""
        return self.own[1, :]

    @property
    def step_deg(self) -> Array:
        """(n,) how far the gaze moved since the frame before."""
        return self.own[2, :]

    @property
    def looking(self) -> Array:
        """(n, 3)."""
        return self.own[3:].T

    @property
    def gaze(self) -> Array:
        """(2, n, k)."""
        return self.pairs[0:2]

    @property
    def camera(self) -> Array:
        """(2, n, k): the direction of the camera, toward which gaze models shrink their answer."""
        return self.pairs[2:4]

    @property
    def half_size(self) -> Array:
        """(2, n, k)."""
        return self.pairs[4:6]

    @property
    def placement_deg(self) -> Array:
        """(n, k): the angle by which a roughly measured position may be off."""
        return self.pairs[6, :]

    @property
    def share(self) -> Array:
        """(n, k): the prior probability of each target. The rest goes to `elsewhere`."""
        return self.pairs[7, :]

    @property
    def position(self) -> Array:
        """(3, n, k) of each target, in metres."""
        return self.pairs[8:]


def bearings_of(view: View, looked: Vector | None = None) -> Bearings:
    """`looked` is the direction in the frame before the view's first."""
    lines = np.stack([view.looking, -view.position], axis=1)
    lines = view.level(np.concatenate([lines, view.directions], axis=1))
    angles = np.radians(yaw_elevation_deg(lines))
    gaze, camera = _around(angles[:, 2:], angles[:, :2].swapaxes(0, 1)[:, :, None]).swapaxes(0, 1)
    half_size = view.half_size_deg.transpose(2, 0, 1)

    pairs = np.empty((11, *view.present.shape))
    pairs[0:2], pairs[4:6] = gaze, half_size
    pairs[2:4] = np.minimum(np.maximum(camera, -90), 90)
    deg_per_metre = np.degrees(1 / np.maximum(view.distance, _NEAREST_M))
    pairs[6] = THING_PLACEMENT_M * deg_per_metre
    pairs[6, :, : view.people_count] *= PERSON_PLACEMENT_M / THING_PLACEMENT_M
    pairs[7] = _shares(view, (np.abs(gaze) < half_size).all(axis=0), deg_per_metre)
    pairs[8:] = view.target_position.transpose(2, 0, 1)

    own = np.empty((6, len(view)))
    own[0], own[3:] = view.time_s, view.looking.T
    before = np.concatenate([view.looking[:1] if looked is None else looked[None], view.looking])
    own[2] = np.degrees(np.sqrt(((before[1:] - before[:-1]) ** 2).sum(axis=1)))
    head_error = np.hypot(np.fmax(view.head_error_deg, 0), HEAD_TO_GAZE_DEG)
    error = np.where(np.isnan(view.gaze[:, 0]), head_error, view.gaze_error_deg)
    own[1] = np.minimum(np.fmax(error, 0), 180)
    return Bearings(view.names, own, np.where(view.present, pairs, 0.0))


def _around(centres: Array, points: Array) -> Array:
    """Points (yaw, elevation in radians) in azimuthal equidistant maps, as (2, ...) degrees.

    Unlike differences of yaw and elevation, these stay true angles for a target on the floor.
    """
    turn = points[..., 0] - centres[..., 0]
    flat, rise = np.cos(points[..., 1]), np.sin(points[..., 1])
    cosine, sine = np.cos(centres[..., 1]), np.sin(centres[..., 1])
    right, ahead = flat * np.sin(turn), flat * np.cos(turn)
    up = rise * cosine - ahead * sine
    angle = np.degrees(np.arctan2(np.hypot(right, up), rise * sine + ahead * cosine))
    heading = np.arctan2(up, right)
    return np.array([angle * np.cos(heading), angle * np.sin(heading)])


def _shares(view: View, hit: Mask, deg_per_metre: Array) -> Array:
    """Prior probabilities from apparent size, occlusion and speech."""
    area = np.maximum(view.target_size, _SMALLEST_SIZE_M).prod(axis=-1)
    area[:, : view.people_count] = _PERSON_AREA_M2
    salience = np.fmax(area * deg_per_metre**2, 0)
    first_hit = np.where(hit, view.distance, np.inf).min(axis=1, keepdims=True, initial=np.inf)
    salience[view.distance > first_hit + _SMALLEST_SIZE_M] *= HIDDEN_ODDS
    total = salience.sum(axis=1, keepdims=True) + 1e-12
    odds = (
        salience
        / total
        * np.minimum(view.present.sum(axis=1, keepdims=True) * _ODDS_PER_TARGET, _MOST_ODDS)
    )
    speech = np.where(view.target_speaking == 1, SPEAKER_ODDS, 1.0)
    odds *= np.where(view.speaking[:, None] == 1, SPEAKING_ODDS, speech)
    return np.asarray(odds / (1 + odds.sum(axis=1, keepdims=True)))
