"""Where a hidden target is, from looks at it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from vfoa_ros.core.errors import InputError
from vfoa_ros.core.geometry import Vector, angle_deg, unit
from vfoa_ros.core.limits import MAX_DISTANCE_M
from vfoa_ros.core.records import Snapshot

_LEAST_ANGLE_DEG = 15.0
_WORST_MISS_DEG = 15.0
_NEAREST_M = 0.2
# Seen from the camera. Without depth, distance is much less certain than direction.
_SAME_PERSON_DEG = 4.0
_USUAL_ERROR_DEG = 8.0


@dataclass(frozen=True, eq=False)
class SightLine:
    eyes: Vector
    direction: Vector
    error_deg: float


def sight_line(snapshots: Iterable[Snapshot], near: Vector) -> SightLine:
    """The median look, over a moment, of the person whose eyes are `near` a point."""
    rows = [
        (*person.position, *person.gaze, person.gaze_error_deg or _USUAL_ERROR_DEG)
        for snapshot in snapshots
        for person in snapshot.people
        if person.position is not None
        and person.gaze is not None
        and angle_deg(person.position, near) < _SAME_PERSON_DEG
    ]
    if not rows:
        raise InputError(
            "That person's gaze cannot be read. Take a picture with both eyes in view."
        )
    median = np.median(rows, axis=0)
    return SightLine(median[:3], unit(median[3:6]), float(median[6]))


def meeting_point(lines: Sequence[SightLine]) -> tuple[Vector, float]:
    """The point nearest to all lines, and its standard error in metres along the worst axis."""
    eyes = np.array([line.eyes for line in lines])
    directions = np.array([line.direction for line in lines])
    between = angle_deg(directions[:, None], directions)
    if np.minimum(between, 180 - between).max() < _LEAST_ANGLE_DEG:
        raise InputError(
            "The looks are too nearly parallel to cross. "
            "Look again from a spot further to the side, a metre or more from the first."
        )
    across = np.eye(3) - directions[:, :, None] * directions[:, None, :]
    point = np.linalg.solve(across.sum(axis=0), np.einsum("nij,nj->i", across, eyes))
    distances = np.linalg.norm(point - eyes, axis=1)
    if (
        distances.min() < _NEAREST_M
        or angle_deg(point - eyes, directions).max() > _WORST_MISS_DEG
        or np.abs(point).max() > MAX_DISTANCE_M
    ):
        raise InputError(
            "The looks do not meet. Look again at the target's middle, with the face in view."
        )
    errors_m = distances * np.radians([line.error_deg for line in lines])
    information = (across / errors_m[:, None, None] ** 2).sum(axis=0)
    return point, float(np.linalg.eigvalsh(information)[0] ** -0.5)
