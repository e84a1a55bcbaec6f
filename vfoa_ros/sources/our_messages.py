"""Records from our own messages, whether rclpy or a bag decoded them. NaN becomes unknown.

A bag of 0.1.0 lacks the fields that are read with `getattr`.
"""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np

from vfoa_ros.core.geometry import CAMERA_UP, Vector
from vfoa_ros.core.records import Mark, Person, Snapshot, Target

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
    pixel, hands = getattr(message, "pixel", []), getattr(message, "hands", [])
    has_pixel = len(pixel) == 2 and all(abs(value) < _ABSURD for value in pixel)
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
        pixel=(float(pixel[0]), float(pixel[1])) if has_pixel else None,
        eye_weight=_amount(getattr(message, "eye_weight", math.nan)),
        hands=read_point(hands[0]) if hands else None,
        distance_spread=_amount(getattr(message, "distance_spread", math.nan)),
    )


def read_targets(messages: Iterable[Any]) -> tuple[Target, ...]:
    targets = {}
    for target in messages:
        if (position := read_point(target.position)) is not None:
            size = _amount(target.width) or 0.0, _amount(target.height) or 0.0
            spread = _amount(getattr(target, "distance_spread", math.nan))
            targets[target.name] = Target(
                target.name, position, size, _flag(target.speaking), spread
            )
    return tuple(targets.values())


def read_snapshot(message: Any, stamp_ns: int) -> Snapshot:
    people = {person.name: read_person(person) for person in message.people if person.name}
    targets = read_targets(target for target in message.targets if target.name not in people)
    alerts = tuple(getattr(message, "alerts", ()))
    return Snapshot(stamp_ns, tuple(people.values()), targets, read_up(message.up), alerts)


def read_mark(message: Any, stamp_ns: int) -> Mark:
    kind = message.kind.strip().lower()
    if kind not in ("phase", "prompt", "answer"):
        raise ValueError(f"its kind '{kind}' is not phase, prompt or answer.")
    if kind == "answer" and not (message.person and message.target):
        raise ValueError("an answer needs a person and a target.")
    return Mark(
        stamp_ns,
        kind,
        message.label,
        message.person,
        message.target,
        window_s=_amount(getattr(message, "window_s", 0.0)) or None,
        distractors=tuple(getattr(message, "distractors", ())),
        prompter=getattr(message, "prompter", ""),
    )


def _amount(value: float) -> float | None:
    return value if 0 <= value < _ABSURD else None


def _flag(value: float) -> bool | None:
    return None if math.isnan(value) else bool(value)
