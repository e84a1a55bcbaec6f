"""Sharing out the costly body model: one run at a time, and seldom."""

import math
from collections.abc import Sequence

from vfoa_ros.core.geometry import Vector
from vfoa_ros.perception.body.blazepose import BlazePose
from vfoa_ros.perception.body.facing import facing, is_pose_of, unflipped
from vfoa_ros.perception.body.torso import Torso
from vfoa_ros.perception.tracking.track import Track

# A head that keeps still seldom sits on a body that turns, and a face shows where someone looks.
_PERIOD_S, _SETTLED_PERIOD_S, _SETTLED_TRIES = 0.99, 3.99, 2
_RUN_PERIOD_S = 0.59
# The network expects someone who is upright.
MAX_ROLL = math.radians(61)


class Bodies:
    def __init__(self) -> None:
        self._model = BlazePose()
        self.torsos: dict[Track, Torso] = {}
        self._ran_s = -math.inf

    def update(self, tracks: Sequence[Track]) -> None:
        self.torsos = {track: self.torsos.get(track) or Torso() for track in tracks}

    def measure(self, now_s: float, up: Vector) -> None:
        """The body that has waited longest, if one is due."""
        seen = [
            t for t in self.torsos if t.last.time_s == now_s and abs(t.detection.roll) < MAX_ROLL
        ]
        if (track := min(seen, key=self._due_s, default=None)) is None:
            return
        torso, (centre, height, _) = self.torsos[track], track.detection.place
        if torso.tries and now_s < max(self._due_s(track), self._ran_s + _RUN_PERIOD_S):
            return
        self._ran_s, frame = now_s, track.detection.frame
        torso.note_try(now_s)
        # Every other run is mirrored, so that the network's bias to one side averages out.
        pose = self._model.pose(frame.color, centre, height, torso.tries % 2 == 0)
        if is_pose_of(pose, centre, height):
            pose = unflipped(pose, track.detection.face)
            if (direction := facing(pose, frame, up)) is not None:
                torso.update(now_s, pose, direction, centre)

    def _due_s(self, track: Track) -> float:
        torso = self.torsos[track]
        is_settled = track.detection.face and torso.tries >= _SETTLED_TRIES
        has_moved = track.stay.time_s > torso.tried_s or torso.is_in_doubt
        return torso.tried_s + (_SETTLED_PERIOD_S if is_settled and not has_moved else _PERIOD_S)
