"""Whole simulated sessions."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from vfoa_ros.core.geometry import Array
from vfoa_ros.core.records import ELSEWHERE, UNSEEN, Mark
from vfoa_ros.core.scene import PersonSpec, Scene, TargetSpec
from vfoa_ros.core.timeline import TargetSeries, Timeline
from vfoa_ros.simulation.coordination import pose_for
from vfoa_ros.simulation.looks import free_looks
from vfoa_ros.simulation.room import LAYOUTS, Layout, Room, random_room, seated_room
from vfoa_ros.simulation.sensor import CLEAN, TYPICAL, Noise, observe
from vfoa_ros.simulation.signals import RATE_HZ, frames_in
from vfoa_ros.simulation.talk import conversation
from vfoa_ros.simulation.therapy import (
    Script,
    therapy_scene,
    therapy_script,
)

_CLEARANCE_DEG = 2.0
# A child who has lost interest looks well past the robot, not just beside it.
_THERAPY_CLEARANCE_DEG = 10.0


@dataclass(frozen=True, eq=False)
class SimulatedSession:
    scene: Scene
    """The room as its users measured it."""
    timeline: Timeline
    """What perception reports. Everyone has a row in every frame."""
    truth: dict[str, NDArray[np.object_]]
    """By person, the name of the true focus in each frame; `unseen` while out of the room."""
    marks: tuple[Mark, ...] = ()


def therapy_session(seconds: float, seed: int, noise: Noise | None = None) -> SimulatedSession:
    """A child, a therapist, a robot and a screen, in four phases with prompts."""
    rng = np.random.default_rng(seed)
    scene = therapy_scene(seconds)
    room = seated_room(rng, scene, frames_in(seconds))
    noise = noise or replace(CLEAN.toward(TYPICAL, 0.5), misplacement_m=0.0)
    return record(rng, scene, room, therapy_script(rng, room), noise, _THERAPY_CLEARANCE_DEG)


def random_session(
    seconds: float, seed: int, noise: Noise = TYPICAL, layout: Layout | None = None
) -> SimulatedSession:
    """Free conversation in a random room. The seed fixes the behaviour, whatever the noise."""
    rng = np.random.default_rng(seed)
    room = random_room(rng, frames_in(seconds), layout or LAYOUTS[rng.integers(len(LAYOUTS))])
    people = range(len(room.people))
    speaking = conversation(rng, room.present & (np.arange(len(room.names)) < len(people)))
    script = Script(speaking, [free_looks(rng, room, person, speaking) for person in people])
    errors = noise.misplacement_m * rng.standard_normal((len(room.objects), 3))
    scene = Scene(
        people={
            name: PersonSpec(near=_point(room.positions[0, index]))
            for index, name in enumerate(room.people)
        },
        targets={
            target.name: TargetSpec(position=_point(target.position + error), size=target.size)
            for target, error in zip(room.objects, errors, strict=True)
        },
    )
    return record(rng, scene, room, script, noise)


def record(
    rng: Generator,
    scene: Scene,
    room: Room,
    script: Script,
    noise: Noise,
    clearance_deg: float = _CLEARANCE_DEG,
) -> SimulatedSession:
    """Act out a script in a room, in front of a sensor."""
    frames = len(room.present)
    names = np.array([*room.names, ELSEWHERE], dtype=object)
    poses = [pose_for(rng, room, i, looks, clearance_deg) for i, looks in enumerate(script.looks)]
    people, truth, targets = {}, {}, {}
    for index, name in enumerate(room.people):
        people[name] = observe(rng, room, index, poses[index], script.speaking[:, index], noise)
        truth[name] = np.where(room.present[:, index], names[script.looks[index].target], UNSEEN)
    for index, target in enumerate(scene.placed_targets(), start=len(room.people)):
        targets[target.name] = TargetSeries.still(target, frames)
        if (speaking := script.speaking[:, index]).any():
            targets[target.name] = replace(targets[target.name], speaking=speaking.astype(float))
    timeline = Timeline(np.arange(frames) / RATE_HZ, people, targets, room.up)
    return SimulatedSession(scene, timeline, truth, script.marks)


def _point(position: Array) -> tuple[float, float, float]:
    x, y, z = position.round(3).tolist()
    return x, y, z
