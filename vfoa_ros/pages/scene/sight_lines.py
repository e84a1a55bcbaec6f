"""Where a hidden target is, from looks at it."""

import math
from collections.abc import Iterable, Sequence

import numpy as np
from pydantic import BaseModel, NonNegativeFloat, PositiveFloat

from vfoa_ros.core.errors import InputError
from vfoa_ros.core.geometry import Array, Vector, angle_deg, unit
from vfoa_ros.core.limits import MAX_DISTANCE_M
from vfoa_ros.core.records import Snapshot

Point = tuple[float, float, float]

_LEAST_ANGLE_DEG = 15.0
_WORST_MISS_DEG = 15.0
_NEAREST_M = 0.2
# Seen from the camera. Without depth, distance is much less certain than direction.
_SAME_PERSON_DEG = 4.0
_USUAL_ERROR_DEG = 8.0
# The mean length of a round normal error in two dimensions, in standard deviations.
_MEAN_PER_SIGMA = math.sqrt(math.pi / 2)
_DRAWS = 2000
_SHARED_MISS = 0.3
"""Both looks read too wide or too narrow together, which moves the point along them by up to this
share of their length. Without it the range held a third of real faces' looks."""


class SightLine(BaseModel):
    eyes: Point
    direction: Point
    error_deg: PositiveFloat
    """The mean angle that `direction` is off by."""
    distance_spread: NonNegativeFloat = 0.0


def sight_line(snapshots: Iterable[Snapshot], near: Vector) -> SightLine:
    """The median look, over a moment, of the person whose eyes are `near` a point.

    Its error is that of one frame: the frames of a steady look share their bias.
    """
    seen = [
        person
        for snapshot in snapshots
        for person in snapshot.people
        if person.position is not None
        and person.gaze is not None
        and angle_deg(person.position, near) < _SAME_PERSON_DEG
    ]
    if not seen:
        raise InputError(
            "That person's gaze cannot be read. Take a picture with both eyes in view."
        )
    return SightLine(
        eyes=np.median(np.array([person.position for person in seen]), axis=0).tolist(),
        direction=unit(np.median(np.array([person.gaze for person in seen]), axis=0)).tolist(),
        error_deg=float(np.median([p.gaze_error_deg or _USUAL_ERROR_DEG for p in seen])),
        distance_spread=seen[-1].distance_spread or 0.0,
    )


def meeting_point(lines: Sequence[SightLine]) -> tuple[Vector, float]:
    """The point nearest to all lines, and how far from it the target is at most, 9 times in 10."""
    eyes = np.array([line.eyes for line in lines])
    directions = unit([line.direction for line in lines])
    between = angle_deg(directions[:, None], directions)
    if np.minimum(between, 180 - between).max() < _LEAST_ANGLE_DEG:
        raise InputError(
            "The looks are too nearly parallel to cross. "
            "Look again from a spot further to the side, a metre or more from the first."
        )
    point = _nearest_point(eyes, directions)
    lengths = np.linalg.norm(point - eyes, axis=1)
    if (
        lengths.min() < _NEAREST_M
        or angle_deg(point - eyes, directions).max() > _WORST_MISS_DEG
        or np.abs(point).max() > MAX_DISTANCE_M
    ):
        raise InputError(
            "The looks do not meet. Look again at the target's middle, with the face in view."
        )
    return point, scatter_m(lines) + _SHARED_MISS * float(lengths.mean())


def scatter_m(lines: Sequence[SightLine]) -> float:
    """How far the lines' own errors move their meeting point at most, 9 times in 10.

    By sampling, since it is lopsided: lines that open a little meet much further off.
    """
    eyes = np.array([line.eyes for line in lines])
    directions = unit([line.direction for line in lines])
    rng = np.random.default_rng(0)
    sigma = np.radians([[line.error_deg] for line in lines]) / _MEAN_PER_SIGMA
    spread = np.array([[line.distance_spread] for line in lines])
    possible = _nearest_point(
        eyes * np.exp(rng.normal(0, spread, (_DRAWS, *spread.shape))),
        unit(rng.normal(directions, sigma, (_DRAWS, *directions.shape))),
    )
    misses = np.linalg.norm(possible - _nearest_point(eyes, directions), axis=1)
    return float(np.quantile(misses, 0.9))


def _nearest_point(eyes: Array, directions: Array) -> Array:
    """Least squares, for lines (..., n, 3)."""
    across = np.eye(3) - directions[..., :, None] * directions[..., None, :]
    pulls = (across @ eyes[..., None]).sum(axis=-3)
    return np.asarray(np.linalg.solve(across.sum(axis=-3), pulls)[..., 0])
