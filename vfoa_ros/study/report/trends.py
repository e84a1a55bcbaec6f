"""The change from a child's first session to their last, where the ranges support one."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from vfoa_ros.core.records import ELSEWHERE
from vfoa_ros.study.report.figures import Share, on_task_share
from vfoa_ros.study.report.page import TargetGroup
from vfoa_ros.study.report.sessions import ReportedSession, SessionSeries

_NUMBERED_PERSON = re.compile(r"person_\d+")


class Change(NamedTuple):
    before: Share
    after: Share

    @property
    def verdict(self) -> str:
        return {1: "rose", -1: "fell", 0: "no clear change"}[self.before.direction_to(self.after)]


@dataclass(frozen=True)
class Trend:
    first: ReportedSession
    last: ReportedSession
    targets: dict[str, Change]
    """By target. One that either session lacks has no change."""
    on_task: Change | None


def trend(series: SessionSeries, groups: Sequence[TargetGroup]) -> Trend | None:
    """None unless two sessions have ranges, enough measured time, and surely the same person."""
    ends = [
        session
        for session in series.sessions
        if session.has_ranges and not session.is_poor and not is_numbered(session)
    ]
    if series.child is None or len(ends) < 2:
        return None
    first, last = ends[0], ends[-1]
    # With other targets in the room, `elsewhere` means something else.
    comparable = first.present & last.present
    if first.present == last.present:
        comparable.add(ELSEWHERE)
    changes = {
        group.name: change
        for group in groups
        if group.name in comparable and (change := _change(first.share(group), last.share(group)))
    }
    on_task = _change(on_task_share(first.entry), on_task_share(last.entry))
    return Trend(first, last, changes, on_task if _tasks(first) == _tasks(last) else None)


def is_numbered(session: ReportedSession) -> bool:
    """Whether the person is one of several without a name, who may be anybody next week."""
    return len(session.summary["main_people"]) > 1 and bool(
        _NUMBERED_PERSON.fullmatch(session.person or "")
    )


def _tasks(session: ReportedSession) -> set[frozenset[str]]:
    """The `on_task` lists of the phases that ran."""
    phases = session.summary["phases"].values()
    return {
        frozenset(phase["on_task"]) for phase in phases if phase["spans_s"] and phase["on_task"]
    }


def _change(before: Share | None, after: Share | None) -> Change | None:
    return Change(before, after) if before and after else None
