"""The script of a robot-assisted therapy session, and of the live stream."""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from vfoa_ros.core.geometry import Array
from vfoa_ros.core.records import Mark
from vfoa_ros.core.scene import PersonSpec, PhaseSpec, Scene, TargetSpec
from vfoa_ros.simulation.looks import AWAY, Looks, free_looks
from vfoa_ros.simulation.room import Room
from vfoa_ros.simulation.signals import RATE_HZ, Flags, frames_in
from vfoa_ros.simulation.talk import conversation

THERAPY_ROOM = Scene(
    people={
        "child": PersonSpec(near=(-0.55, 0.0, 1.8)),
        "therapist": PersonSpec(near=(0.55, -0.1, 1.8)),
    },
    targets={
        "robot": TargetSpec(position=(0.0, 0.35, 0.75), size=(0.3, 0.57)),
        "screen": TargetSpec(position=(-1.05, 0.0, 0.75), size=(0.4, 0.25)),
    },
)
_CHILD, _THERAPIST, _ROBOT, _SCREEN = range(4)


class _Phase(NamedTuple):
    name: str
    share: float
    on_task: tuple[str, ...]
    appeal: tuple[float, ...]
    """To the child: of the child, therapist, robot, screen and elsewhere."""
    prompted: int


_PHASES = (
    _Phase("greeting", 0.2, ("robot", "therapist"), (0, 1.0, 2.0, 0.15, 1.2), _ROBOT),
    _Phase("imitation", 0.3, ("robot",), (0, 0.3, 4.0, 0.1, 1.2), _ROBOT),
    _Phase("screen game", 0.3, ("screen", "robot"), (0, 0.15, 0.5, 6.0, 0.8), _SCREEN),
    _Phase("farewell", 0.2, ("robot", "therapist"), (0, 1.0, 1.0, 0.4, 3.0), _THERAPIST),
)
_THERAPISTS_APPEAL = (4.0, 0, 0.6, 0.3, 0.5)
_PROMPT_EVERY_S, _PROMPT_S, _RESPONSE_RATE = 22.0, 1.5, 0.75
_STOPS_PER_TOUR = 5


class Script(NamedTuple):
    speaking: Flags
    """(frames, people + objects)."""
    looks: list[Looks]
    """By person."""
    marks: tuple[Mark, ...] = ()


def therapy_scene(seconds: float) -> Scene:
    ends = (np.cumsum([phase.share for phase in _PHASES]) * seconds).round(3).tolist()
    phases = {
        phase.name: PhaseSpec(start_s=start, end_s=end, on_task=phase.on_task)
        for phase, start, end in zip(_PHASES, [0.0, *ends], ends, strict=False)
    }
    return THERAPY_ROOM.model_copy(update={"phases": phases})


def therapy_script(rng: Generator, room: Room) -> Script:
    """The robot prompts a child who looks away, and the child mostly responds."""
    frames = len(room.present)
    ends = np.cumsum([phase.share for phase in _PHASES]) * frames
    phase_at = np.searchsorted(ends, np.arange(frames), side="right")
    speaking = conversation(rng, room.present & (np.arange(4) != _SCREEN))
    # The child says less than the others.
    speaking[:, _CHILD] &= np.arange(frames) // frames_in(15) % 3 == 1
    prompts_s = np.arange(_PROMPT_EVERY_S / 2, frames / RATE_HZ - 5, _PROMPT_EVERY_S)
    prompts_s = (prompts_s + rng.uniform(-4, 4, len(prompts_s))).round(1).tolist()
    for time_s in prompts_s:
        speaking[frames_in(time_s) : frames_in(time_s + _PROMPT_S)] = np.arange(4) == _ROBOT

    childs_appeal: Array = np.array([phase.appeal for phase in _PHASES])[phase_at]
    child = free_looks(rng, room, _CHILD, speaking, childs_appeal)
    therapist = free_looks(
        rng, room, _THERAPIST, speaking, np.tile(_THERAPISTS_APPEAL, (frames, 1))
    )
    marks = []
    for time_s in prompts_s:
        target = _PHASES[phase_at[frames_in(time_s)]].prompted
        name = room.names[target]
        marks.append(Mark(round(time_s * 1e9), "prompt", f"Look at the {name}!", "child", name))
        responds_s = time_s + rng.lognormal(0.2, 0.4)
        if rng.random() < _RESPONSE_RATE:
            child.direct(time_s - 2, responds_s, AWAY)
            child.direct(responds_s, responds_s + rng.uniform(1.5, 4), target)
        else:
            child.direct(time_s - 2, time_s + 6, AWAY)
    return Script(speaking, [child, therapist], tuple(marks))


def tour_script(rng: Generator, room: Room, robot: str | None) -> Script:
    """The child, or else the first person, looks at the targets in turn, and then away.

    People return the child's look, and follow it to objects. People and the `robot` talk.
    """
    frames, count = room.present.shape
    child = room.people.index("child") if "child" in room.people else 0
    talkers = [index < len(room.people) or name == robot for index, name in enumerate(room.names)]
    speaking = conversation(rng, room.present & talkers)
    looks = [free_looks(rng, room, person, speaking) for person in range(len(room.people))]
    stops = [index for index in range(count) if index != child]
    time_s = 0.0
    while time_s < frames / RATE_HZ:
        for target in (*np.sort(rng.permutation(stops)[:_STOPS_PER_TOUR]).tolist(), AWAY):
            end_s = time_s + (rng.uniform(5, 6) if target == AWAY else rng.uniform(2.5, 3.5))
            for person, own in enumerate(looks):
                if person == child:
                    own.direct(time_s, end_s, target)
                elif person == target:
                    own.direct(time_s, end_s, child)
                elif target >= len(room.people):
                    own.direct(time_s + 0.8, end_s, target)
            time_s = end_s
    return Script(speaking, looks)
