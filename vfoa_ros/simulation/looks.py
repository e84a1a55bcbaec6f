"""What one person chooses to look at, look by look."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from vfoa_ros.core.geometry import Array, unit
from vfoa_ros.core.timeline import Indices
from vfoa_ros.simulation.habits import LOOKS, OBJECTS_IN_MEETINGS
from vfoa_ros.simulation.room import Room
from vfoa_ros.simulation.signals import Flags, frames_in, log_normal_frames

AWAY = -1
"""In place of a target's index: a look elsewhere."""

# Turning round takes effort, so what lies behind the shoulder draws fewer looks.
_BEHIND_COSINE, _BEHIND_APPEAL = -0.2, 0.25
_REACTION_FRAMES = frames_in(0.5)


@dataclass(frozen=True, eq=False)
class Looks:
    target: Indices
    """(frames,) indices into `Room.names`, or `AWAY`."""
    starts: Flags
    """(frames,) set on the first frame of each look."""

    def direct(self, start_s: float, end_s: float, target: int) -> None:
        """Overrule free choice with one look."""
        start, end = frames_in(start_s) if start_s else 0, frames_in(end_s)
        self.target[start:end] = target
        self.starts[start:end] = False
        self.starts[start : start + 1] = self.starts[end : end + 1] = True


def free_looks(
    rng: Generator, room: Room, person: int, speaking: Flags, appeal: Array | None = None
) -> Looks:
    """Looks that follow the conversation as they do in meetings.

    `appeal` (frames, targets + 1) scales the odds of each target and, last, of `AWAY`.
    """
    frames, count = room.present.shape
    rays = unit(room.positions - room.positions[:, person, None])
    behind = (rays * room.facing[:, person, None]).sum(axis=-1) < _BEHIND_COSINE
    odds = np.ones((frames, count + 1)) if appeal is None else np.array(appeal)
    odds[:, :count] *= room.present * np.where(behind, _BEHIND_APPEAL, 1.0)
    odds[:, len(room.people) : count] /= max(1, len(room.objects) / OBJECTS_IN_MEETINGS)
    odds[:, person] = 0
    quiet_kinds = ["person"] * len(room.people) + ["object"] * len(room.objects)
    listens = speaking.any(axis=1) & ~speaking[:, person]

    looks = Looks(np.empty(frames, dtype=np.intp), np.zeros(frames, dtype=bool))
    start, target = 0, person
    while start < frames:
        voices = speaking[start].tolist()
        role = "speaking" if voices[person] else "listening" if any(voices) else "silence"
        kinds = ["speaker" if v else kind for v, kind in zip(voices, quiet_kinds, strict=True)]
        habits = [LOOKS[role][kind] for kind in (*kinds, "elsewhere")]
        weights = odds[start] * [habit.weight for habit in habits]
        weights[target] = 0
        total = np.cumsum(weights)
        target = min(int(np.searchsorted(total, rng.random() * total[-1], side="right")), count)
        end = start + log_normal_frames(rng, habits[target].median_s, habits[target].log_sd)
        if target < count:
            end = start + _frames_until(~room.present[start:end, target])
        if target < len(room.people):
            # Listeners turn from someone who is silent to whoever has the floor.
            upstaged = listens[start:end] & ~speaking[start:end, target]
            end = min(end, start + _frames_until(upstaged) + _REACTION_FRAMES)
        looks.target[start:end] = AWAY if target == count else target
        looks.starts[start] = True
        start = end
    return looks


def _frames_until(flags: Flags) -> int:
    return int(flags.argmax()) if flags.any() else len(flags)
