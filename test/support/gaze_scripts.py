"""One person who looks where a script says, so that the right answer is known exactly."""

import numpy as np

from vfoa_ros.core.geometry import body_from_camera, direction_from
from vfoa_ros.core.records import Target
from vfoa_ros.core.timeline import PersonSeries, TargetSeries, Timeline

EYES = np.array([0.0, 0.0, 2.0])
ROOM = {"robot": (0, -10), "screen": (40, 0), "door": (-45, 5)}
"""Degrees to the person's right and up, from the camera."""
AWAY = ("elsewhere", (15, 40))


def toward(angles):
    return direction_from(angles) @ body_from_camera((0.0, 0.0, -1.0))


def target_at(name, angles, distance=1.5, size=(0.3, 0.3)):
    return Target(name, EYES + distance * toward(angles), size)


def scripted(looks, room=ROOM, noise=2.0, bias=(0, 0), gain=1.0, dwell_s=2.0, seed=0):
    """A timeline of `child`, and the truth. A look is a target's name, or (label, angles)."""
    looks = [(look, room[look]) if isinstance(look, str) else look for look in looks]
    truth = np.repeat(np.array([label for label, _ in looks], dtype=object), round(30 * dwell_s))
    angles = np.repeat([angles for _, angles in looks], round(30 * dwell_s), axis=0)
    count = len(truth)
    white = np.random.default_rng(seed).standard_normal((count + 5, 2))
    lasting = sum(white[lag : lag + count] for lag in range(5)) / np.sqrt(5)
    gaze = toward(gain * angles + bias + noise * (0.8 * lasting + 0.6 * white[5:]))
    unknown = np.full((count, 3), np.nan)
    child = PersonSeries(
        np.arange(count), np.tile(EYES, (count, 1)), gaze, unknown, unknown, *unknown.T.copy()
    )
    targets = {name: TargetSeries.still(target_at(name, at), count) for name, at in room.items()}
    return Timeline(np.arange(count) / 30, {"child": child}, targets), truth
