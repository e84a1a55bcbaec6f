"""What is remembered of a named person, who outlives any one track. Only the Roster changes it."""

import math
from dataclasses import dataclass, field, replace

from vfoa_ros.perception.tracking.likelihood import Appearance, HeadState
from vfoa_ros.perception.tracking.track import Track

_MEMORY_S = 30.0
_SEATED_S = 1.0


@dataclass(eq=False)
class Identity:
    name: str
    last: HeadState
    track: Track | None = None
    appearance: Appearance = field(default_factory=Appearance)
    watched_s: float = 0.0
    """For how long the clothing was watched."""
    seat: HeadState | None = None
    """Where they last stayed for a while."""
    doubted_s: float = -math.inf
    """When they came back without clear evidence of who they are."""

    @property
    def is_present(self) -> bool:
        return self.track is not None and self.track.is_person

    def learn(self, track: Track, is_trusted: bool) -> None:
        """Follow the track, and if it is trusted, average its clothes into the memory."""
        elapsed_s = min(max(track.last.time_s - self.last.time_s, 0.01), 0.5)
        self.last, usual, seen = track.last, self.appearance.clothing, track.clothing
        if track.staying_s >= _SEATED_S:
            self.seat = HeadState(0.0, track.stay.centre, track.last.height, track.last.depth_m)
        if not is_trusted:
            return
        if seen is not None:
            self.watched_s += elapsed_s
            weight = elapsed_s / min(self.watched_s, _MEMORY_S)
            usual = seen if usual is None else usual + weight * (seen - usual)
        face_height_m = track.appearance.face_height_m or self.appearance.face_height_m
        self.appearance = replace(self.appearance, clothing=usual, face_height_m=face_height_m)
