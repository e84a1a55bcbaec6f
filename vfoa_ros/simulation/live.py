"""The endless stream behind `source:=sim`, whose people respond to prompts."""

from collections import deque
from collections.abc import Iterator
from dataclasses import replace
from itertools import count, islice
from typing import NamedTuple

import numpy as np

from vfoa_ros.core.records import Mark, Snapshot
from vfoa_ros.core.scene import Scene
from vfoa_ros.simulation.looks import AWAY
from vfoa_ros.simulation.room import seated_room
from vfoa_ros.simulation.sensor import Noise
from vfoa_ros.simulation.session import record
from vfoa_ros.simulation.signals import RATE_HZ, frames_in
from vfoa_ros.simulation.therapy import THERAPY_ROOM, Script, tour_script

# Controllers are tried out on this stream, so what happens in it must be plain to see.
_CLEARANCE_DEG = 25.0
_NOISE = Noise(gaze_deg=2.0, head_deg=2.0, body_deg=3.0, position_m=0.003, blink_share=0.01)
_BLOCK_S = 60
_LOOK_S, _LOOK_BACK_S = 2.0, 1.5
_IGNORE_S = 6.0


class _DirectedLook(NamedTuple):
    person: int
    start_s: float
    end_s: float
    target: int


class LiveSimulation:
    """Stamped from zero. A scene without people or targets gives the therapy room."""

    def __init__(
        self, scene: Scene, seed: int, response_rate: float = 1.0, response_delay_s: float = 1.0
    ) -> None:
        self._scene = scene if scene.people or scene.targets else THERAPY_ROOM
        self._rng, self._response_rng = (
            np.random.default_rng(seed),
            np.random.default_rng([seed, 1]),
        )
        self._room = seated_room(self._rng, self._scene, frames_in(_BLOCK_S))
        self._rate, self._delay_s = response_rate, response_delay_s
        self._prompts: deque[Mark] = deque()
        self._directed: list[_DirectedLook] = []

    def prompt(self, mark: Mark) -> None:
        """Any thread may call it. A prompt for nobody or nothing in the room is not heard."""
        names = self._room.names
        if mark.person in self._room.people and mark.target in names and mark.target != mark.person:
            self._prompts.append(mark)

    def __iter__(self) -> Iterator[Snapshot]:
        for start_s in count(0, _BLOCK_S):
            script = tour_script(self._rng, self._room, self._scene.robot)
            seed = int(self._rng.integers(2**32))
            self._directed = [look for look in self._directed if look.end_s > start_s]
            snapshots = self._act(script, seed, start_s, 0)
            for frame in range(frames_in(_BLOCK_S)):
                while self._prompts:
                    self._respond(self._prompts.popleft(), script, frame, start_s + frame / RATE_HZ)
                    snapshots = self._act(script, seed, start_s, frame)
                yield next(snapshots)

    def _act(self, script: Script, seed: int, start_s: int, frame: int) -> Iterator[Snapshot]:
        for look in self._directed:
            span_s = max(0.0, look.start_s - start_s), look.end_s - start_s
            script.looks[look.person].direct(*span_s, look.target)
        rng = np.random.default_rng(seed)
        timeline = record(rng, self._scene, self._room, script, _NOISE, _CLEARANCE_DEG).timeline
        return islice(replace(timeline, start_ns=start_s * 10**9).snapshots(), frame, None)

    def _respond(self, mark: Mark, script: Script, frame: int, now_s: float) -> None:
        """Keep the present look, and then either turn to the target and back, or look away."""
        names = self._room.names
        person, target = names.index(mark.person), names.index(mark.target)
        present = int(script.looks[person].target[frame])
        turn_s = max(now_s, min(now_s, mark.stamp_ns / 1e9) + self._delay_s)
        looks = [(present, turn_s)]
        if self._response_rng.random() >= self._rate:
            looks.append((AWAY, turn_s + max(_IGNORE_S, mark.window_s or 0)))
        else:
            looks.append((target, turn_s + _LOOK_S))
            if (prompter := mark.prompter or self._scene.robot) in set(names) - {mark.person}:
                looks.append((names.index(prompter), turn_s + _LOOK_S + _LOOK_BACK_S))
        starts_s = [now_s, *(end_s for _, end_s in looks)]
        self._directed += [
            _DirectedLook(person, start_s, end_s, where)
            for start_s, (where, end_s) in zip(starts_s, looks, strict=False)
        ]
