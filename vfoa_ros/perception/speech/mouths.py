"""Which of the people at one microphone is the one who speaks, by whose mouth moves."""

import math
from collections import deque
from collections.abc import Collection
from statistics import fmean

from vfoa_ros.core.records import Snapshot

_WINDOW_NS = 700_000_000
_MIN_SAMPLES = 4
# As a share of the distance between the eyes. Landmarks on a still mouth tremble by less.
_MOVING = 0.015
# A second mouth that moves nearly as much speaks too.
_AS_MUCH = 0.7


class Mouths:
    def __init__(self) -> None:
        self._openings: dict[str, deque[tuple[int, float]]] = {}

    def observe(self, snapshot: Snapshot) -> None:
        now_ns = snapshot.stamp_ns
        self._openings = {p.name: self._openings.get(p.name, deque()) for p in snapshot.people}
        for person in snapshot.people:
            openings = self._openings[person.name]
            if openings and openings[-1][0] >= now_ns:
                openings.clear()
            if person.mouth_opening is not None and math.isfinite(person.mouth_opening):
                openings.append((now_ns, person.mouth_opening))
            while openings and openings[0][0] <= now_ns - _WINDOW_NS:
                openings.popleft()

    def _movement(self, name: str) -> float | None:
        """The mean deviation of the opening: a mouth that stays open has none. None if hidden."""
        openings = [opening for _, opening in self._openings.get(name, ())]
        if len(openings) < _MIN_SAMPLES:
            return None
        mean = fmean(openings)
        return fmean(abs(opening - mean) for opening in openings)

    def attribute(self, names: Collection[str], explained: bool) -> dict[str, bool | None]:
        """Who of `names` speaks, given a voice. `explained`: another is known to be speaking."""
        movements = {name: self._movement(name) for name in names}
        seen = {name: movement for name, movement in movements.items() if movement is not None}
        hidden = [name for name in names if name not in seen]
        most = max(seen.values(), default=0.0)
        if not explained and (len(names) == 1 or (most < _MOVING and not hidden)):
            # Several still mouths may just be too small to read, so the voice could be anyone's.
            return dict.fromkeys(names, True if len(names) == 1 else None)
        speaking: dict[str, bool | None] = {
            name: movement >= max(_MOVING, _AS_MUCH * most) for name, movement in seen.items()
        }
        # With every visible mouth still, a voice must be that of the only one who cannot be seen.
        by_elimination = len(hidden) == 1 and most < _MOVING and not explained
        return speaking | dict.fromkeys(hidden, True if by_elimination else None)
