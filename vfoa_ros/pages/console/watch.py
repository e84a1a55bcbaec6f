"""What the console has heard from the graph since its page was opened."""

from collections import deque
from collections.abc import Mapping
from dataclasses import dataclass, field

from vfoa_ros.core.records import UNSEEN, Snapshot

WINDOW_S = 60.0
ALERT_S = 15.0
"""How long an alert is loud, and stays after its end: the operator mostly watches the child."""
STALLED_S = 1.5
"""A longer gap between frames is no hiccup, and counts as unseen."""


@dataclass
class Run:
    """A stretch with one target, or one alert."""

    start_s: float
    end_s: float
    target: str


@dataclass
class PersonWatch:
    runs: deque[Run] = field(default_factory=deque)
    located_s: float | None = None
    measured_s: float | None = None

    def measured_share(self, from_s: float, to_s: float) -> float:
        measured = (run for run in self.runs if run.target != UNSEEN and run.end_s > from_s)
        seconds = sum(run.end_s - max(run.start_s, from_s) for run in measured)
        return seconds / (to_s - from_s) if to_s > from_s else 0.0


@dataclass(frozen=True)
class NodeReport:
    """One node's entry on /diagnostics."""

    heard_s: float
    is_error: bool
    values: Mapping[str, str]

    @property
    def problems(self) -> dict[str, str]:
        items = (key.partition("problem/") for key in self.values)
        return {kind: self.values[mark + kind] for _, mark, kind in items if mark}


@dataclass
class Watch:
    """All times are on the console's own steady clock."""

    opened_s: float
    snapshot: Snapshot | None = None
    frames_s: deque[float] = field(default_factory=lambda: deque(maxlen=60))
    first_frame_s: float | None = None
    people: dict[str, PersonWatch] = field(default_factory=dict)
    alerts: dict[str, Run] = field(default_factory=dict)
    nodes: dict[str, NodeReport] = field(default_factory=dict)

    def add_frame(self, now_s: float, snapshot: Snapshot, fixations: Mapping[str, str]) -> None:
        since_s = self.frames_s[-1] if self.is_flowing(now_s) else now_s
        for person in snapshot.people:
            own = self.people.setdefault(person.name, PersonWatch())
            target = fixations.get(person.name, UNSEEN)
            if own.runs and own.runs[-1].target == target and own.runs[-1].end_s == since_s:
                own.runs[-1].end_s = now_s
            else:
                own.runs.append(Run(since_s, now_s, target))
            while own.runs[0].end_s < now_s - WINDOW_S:
                own.runs.popleft()
            own.located_s = own.located_s if person.position is None else now_s
            own.measured_s = own.measured_s if target == UNSEEN else now_s
        self.people = {
            name: own for name, own in self.people.items() if own.runs[-1].end_s > now_s - WINDOW_S
        }
        self.alerts = {t: run for t, run in self.alerts.items() if now_s - run.end_s < ALERT_S}
        for text in snapshot.alerts:
            self.alerts.setdefault(text, Run(now_s, now_s, text)).end_s = now_s
        self.snapshot = snapshot
        self.frames_s.append(now_s)
        self.first_frame_s = now_s if self.first_frame_s is None else self.first_frame_s

    def is_flowing(self, now_s: float) -> bool:
        return bool(self.frames_s) and now_s - self.frames_s[-1] < STALLED_S

    def rate_hz(self, now_s: float) -> float:
        if not self.is_flowing(now_s) or self.frames_s[-1] == self.frames_s[0]:
            return 0.0
        return (len(self.frames_s) - 1) / (self.frames_s[-1] - self.frames_s[0])
