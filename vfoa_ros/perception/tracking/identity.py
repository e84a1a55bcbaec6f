"""What is remembered of a named person, who outlives any one track. Only the Roster changes it."""

import math
from dataclasses import dataclass, field, replace

from vfoa_ros.perception.tracking.likelihood import (
    RETURN_LOG_ODDS,
    Appearance,
    HeadState,
    appearance_log_odds,
)
from vfoa_ros.perception.tracking.track import Track

KNOWN_S = 1.0
"""Clothing that was watched for this long can be relied on."""
MIX_UP_S = 3.0
"""For this long, a name that went to the wrong track is put back."""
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
    unlike_from_s: float = math.inf
    """Since when the track's clothes have been unlike theirs."""

    @property
    def may_be_mistaken(self) -> bool:
        """Whether the track may have passed to another. Clothes that stay unlike were changed."""
        return 0 <= self.last.time_s - self.unlike_from_s < MIX_UP_S

    @property
    def is_present(self) -> bool:
        return self.track is not None and self.track.is_person

    def learn(self, track: Track, is_trusted: bool) -> None:
        """Follow the track, and if it is trusted, average its clothes into the memory."""
        elapsed_s = min(max(track.last.time_s - self.last.time_s, 0.01), 0.5)
        self.last, usual, seen = track.last, self.appearance.clothing, track.clothing
        if track.staying_s >= _SEATED_S:
            self.seat = HeadState(0.0, track.stay.centre, track.last.height, track.last.depth_m)
        if track.dressed_s == track.last.time_s and self.watched_s >= KNOWN_S:
            is_unlike = appearance_log_odds(self.appearance, Appearance(seen)) < RETURN_LOG_ODDS
            self.unlike_from_s = min(self.unlike_from_s, track.dressed_s) if is_unlike else math.inf
        if not is_trusted or self.may_be_mistaken:
            return
        if seen is not None:
            self.watched_s += elapsed_s
            weight = elapsed_s / min(self.watched_s, _MEMORY_S)
            usual = seen if usual is None else usual + weight * (seen - usual)
        face_height_m = track.appearance.face_height_m or self.appearance.face_height_m
        self.appearance = replace(self.appearance, clothing=usual, face_height_m=face_height_m)
