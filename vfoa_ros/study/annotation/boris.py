"""Reading labels from BORIS's exports of events, aggregated or tabular."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from vfoa_ros.core.errors import InputError
from vfoa_ros.core.geometry import Array
from vfoa_ros.core.limits import MAX_DURATION_S, MAX_TABLE_BYTES
from vfoa_ros.study.annotation.gaze_words import is_about_gaze, without_gaze_words
from vfoa_ros.study.annotation.rows import LabelRow, check_one_recording, in_one_spelling
from vfoa_ros.study.tables.cells import MISSING
from vfoa_ros.study.tables.csv_file import Table, read_table, table_texts

_NO_SUBJECT = "No focal subject"
_TEXT = (
    "observation_id",
    "subject",
    "behavior",
    "behavioral_category",
    "modifier",
    "behavior_type",
)
# Version 7 has `Status`, `Modifiers` and `Modifier 1`; later ones `Behavior type`, `Modifier #1`.
_ALIASES = {
    "status": "behavior_type",
    "behaviour": "behavior",
    **dict.fromkeys(["modifiers", "modifier_1", "modifier_#1"], "modifier"),
}
_OFFSET_ABOVE_TABLE = re.compile(r'(?i)Time offset \(s\)[",;|\t ]+(-?\d+(?:[.,]\d+)?)')


class _Event(NamedTuple):
    row: int
    start_s: float
    end_s: float


def read_boris(path: Path) -> list[LabelRow]:
    """A point event ends where it starts."""
    table = read_table(path, ["subject", "behavior"], _TEXT, _ALIASES)
    check_one_recording(table, "observation_id")
    table.refuse(table.names("behavior") == "", "Behavior is empty. Fill it in, or remove the row")
    events = list(_aggregated(table) if "start_s" in table else _paired(table))
    subjects = [name or _NO_SUBJECT for name in table.names("subject")]
    targets = [*map(_target, table.names("behavior"), table.names("modifier"))]
    offset_s = _offset_s(path, table)
    return in_one_spelling(
        LabelRow(subjects[row], start_s - offset_s, end_s - offset_s, targets[row])
        for row, start_s, end_s in _gaze_events(table, events)
    )


def _target(behavior: str, modifier: str) -> str:
    """`robot`, `looks at robot`, or `gaze` with the modifier `robot`."""
    first = modifier.split("|")[0].strip()
    return without_gaze_words(behavior) or (behavior if first.casefold() in MISSING else first)


def _times(table: Table, column: str) -> Array:
    time_s = table.seconds(column)
    table.refuse(
        np.abs(time_s) > MAX_DURATION_S,
        f"the time is past the limit of {MAX_DURATION_S // 3600} hours. Give the video's time",
    )
    return time_s


def _kinds(table: Table) -> list[str]:
    return [kind.upper() for kind in table.names("behavior_type")]


def _aggregated(table: Table) -> Iterator[_Event]:
    start_s, stop_s = _times(table, "start_s"), _times(table, "stop_s")
    stop_s = np.where(np.array(_kinds(table), dtype=object) == "POINT", start_s, stop_s)
    table.refuse(~(stop_s >= start_s), "Start (s) or Stop (s) is empty, or they are out of order")
    return map(_Event, range(len(table)), start_s.tolist(), stop_s.tolist())


def _paired(table: Table) -> Iterator[_Event]:
    if "time" not in table or "behavior_type" not in table:
        raise InputError(
            f"{table.path} has neither Start (s) and Stop (s), nor Time and Behavior type. "
            "In BORIS, export aggregated or tabular events."
        )
    time_s, kinds = _times(table, "time"), _kinds(table)
    table.refuse(np.isnan(time_s), "Time is empty. Give every event a time")
    keys = list(zip(*map(table.names, ["subject", "behavior", "modifier"]), strict=True))
    started: dict[tuple[str, ...], int] = {}
    unpaired = np.zeros(len(table), dtype=bool)
    # At one instant, a behaviour stops before it starts again.
    for row in np.lexsort((np.array(kinds, dtype=object) != "STOP", time_s)).tolist():
        if kinds[row] == "POINT":
            yield _Event(row, time_s[row], time_s[row])
        elif kinds[row] == "START" and keys[row] not in started:
            started[keys[row]] = row
        elif kinds[row] == "STOP" and keys[row] in started:
            yield _Event(row, time_s[started.pop(keys[row])], time_s[row])
        else:
            unpaired[row] = True
    unpaired[list(started.values())] = True
    table.refuse(unpaired, "this START or STOP has no partner. In BORIS, use Fix unpaired events")


def _gaze_events(table: Table, events: list[_Event]) -> list[_Event]:
    """Leaves out the behaviours that are coded beside gaze, such as speaking or smiling."""
    categories, behaviors = table.names("behavioral_category"), table.names("behavior")
    if any(map(is_about_gaze, set(categories))):
        return [e for e in events if is_about_gaze(f"{categories[e.row]} {behaviors[e.row]}")]
    subjects = table.names("subject")
    groups: dict[str, dict[str, list[_Event]]] = {}
    for event in events:
        groups.setdefault(subjects[event.row], {}).setdefault(behaviors[event.row], []).append(
            event
        )
    kept = []
    for own in groups.values():
        states = {name: [e for e in group if e.end_s > e.start_s] for name, group in own.items()}
        looks = sorted(
            (e.start_s, e.end_s) for name in own if is_about_gaze(name) for e in states[name]
        )
        coded_in_states = any(states.values())
        for name, group in own.items():
            beside = _share_within(states[name], looks) > 0.5 if states[name] else coded_in_states
            if is_about_gaze(name) or not beside:
                kept += group
    return kept


def _share_within(events: list[_Event], spans_s: list[tuple[float, float]]) -> float:
    if not spans_s:
        return 0.0
    edges_s = np.maximum.accumulate(np.ravel(spans_s))
    covered_s = np.cumsum(np.diff(edges_s, prepend=0) * (np.arange(len(edges_s)) % 2))
    bounds_s = np.array([(event.start_s, event.end_s) for event in events])
    return float(np.diff(np.interp(bounds_s, edges_s, covered_s)).sum() / np.diff(bounds_s).sum())


def _offset_s(path: Path, table: Table) -> float:
    """BORIS adds the observation's offset to the video's time."""
    if "time_offset_s" in table:
        return float(np.nan_to_num(_times(table, "time_offset_s")[:1]).sum())
    above = _OFFSET_ABOVE_TABLE.search("".join(table_texts(path, MAX_TABLE_BYTES).values()))
    return float(above[1].replace(",", ".")) if above else 0.0
