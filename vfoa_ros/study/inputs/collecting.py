"""From a stream of snapshots to a timeline, within the limits, and with its alerts as warnings."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from vfoa_ros.core import limits
from vfoa_ros.core.clock import clock
from vfoa_ros.core.errors import InputError
from vfoa_ros.core.records import Snapshot
from vfoa_ros.core.timeline import Timeline
from vfoa_ros.study.inputs.loaded import Progress

_ALERT_GAP_S = 2.0
"""An alert that comes back sooner than this is still the same event."""
_EARLY_CHECK_FRAMES = 300
_MAX_TIMES_LISTED = 5
_MAX_ALERTS_LISTED = 30


def collect(
    snapshots: Iterable[Snapshot], path: Path, total: int | None, progress: Progress | None
) -> Timeline:
    def watched() -> Iterator[Snapshot]:
        names: set[str] = set()
        first_times_s = []
        for done, snapshot in enumerate(snapshots, start=1):
            names.update(person.name for person in snapshot.people)
            if len(names) > limits.MAX_PEOPLE_PER_RECORDING:
                raise InputError(
                    f"{path} shows more than the limit of "
                    f"{limits.MAX_PEOPLE_PER_RECORDING} people. Split it."
                )
            if done <= _EARLY_CHECK_FRAMES:
                first_times_s.append(snapshot.stamp_ns / 1e9)
            if done == _EARLY_CHECK_FRAMES:
                limits.check_frame_rate(path, np.array(first_times_s))
            if progress:
                progress(done, total)
            yield snapshot

    timeline = Timeline.from_snapshots(watched())
    limits.check_frame_rate(path, timeline.time_s)
    return timeline


def alert_warnings(timeline: Timeline) -> list[str]:
    """Each of perception's alerts once, with the times at which it held."""
    warnings = []
    for alert, frames in list(timeline.alerts.items())[:_MAX_ALERTS_LISTED]:
        time_s = timeline.time_s[frames]
        events = np.split(time_s, np.flatnonzero(np.diff(time_s) > _ALERT_GAP_S) + 1)
        times = ["–".join(dict.fromkeys([clock(each[0]), clock(each[-1])])) for each in events]
        more = len(times) - _MAX_TIMES_LISTED
        when = ", ".join(times[:_MAX_TIMES_LISTED]) + (f" and {more} more times" * (more > 0))
        warnings.append(alert if len(frames) == len(timeline.time_s) else f"At {when}: {alert}")
    if (more := len(timeline.alerts) - _MAX_ALERTS_LISTED) > 0:
        warnings.append(f"Perception noticed {more} further problems, which are not listed.")
    return warnings
