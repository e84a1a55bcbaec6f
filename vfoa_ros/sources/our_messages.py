"""Records from our own messages, whether rclpy or a bag decoded them. NaN becomes unknown."""

import math
from typing import Any

import numpy as np

from vfoa_ros.core.geometry import CAMERA_UP, Vector
from vfoa_ros.core.records import Person, Snapshot, Target

# Beyond this, squaring a coordinate could overflow; no sensor reports it.
_ABSURD = 1e6


def read_point(message: Any) -> Vector | None:
    values = (message.x, message.y, message.z)
    return np.array(values) if all(abs(value) < _ABSURD for value in values) else None


def read_direction(message: Any) -> Vector | None:
    vector = read_point(message)
    if vector is None or not (length := math.hypot(*vector)):
        return None
    # Our own directions pass untouched, so that live and offline agree to the last digit.
    return vector if abs(length - 1) < 1e-6 else vector / length


def read_up(message: Any) -> Vector:
    up = read_direction(message)
    return CAMERA_UP if up is None else up


def read_person(message: Any) -> Person:
    return Person(
        message.name,
        read_point(message.position),
        read_direction(message.gaze),
        read_direction(message.head),
        read_direction(message.body),
        _amount(message.gaze_error_deg) or None,
        _amount(message.head_error_deg) or None,
        _flag(message.speaking),
        _amount(message.mouth_opening),
    )


def read_snapshot(message: Any, stamp_ns: int) -> Snapshot:
    people = {person.name: read_person(person) for person in message.people if person.name}
    targets = {}
    for target in message.targets:
        if (position := read_point(target.position)) is not None and target.name not in people:
            size = _amount(target.width) or 0.0, _amount(target.height) or 0.0
            targets[target.name] = Target(target.name, position, size, _flag(target.speaking))
    return Snapshot(stamp_ns, tuple(people.values()), tuple(targets.values()), read_up(message.up))


def _amount(value: float) -> float | None:
    return value if 0 <= value < _ABSURD else None


def _flag(value: float) -> bool | None:
    return None if math.isnan(value) else bool(value)
