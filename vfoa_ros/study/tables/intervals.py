"""Tables of `person, start_s, end_s`, which labels and speech share."""

from collections.abc import Iterable

import numpy as np

from vfoa_ros.core.geometry import Array
from vfoa_ros.core.limits import MAX_DURATION_S
from vfoa_ros.core.timeline import Indices
from vfoa_ros.study.tables.csv_file import Names, Table

ALIASES = {
    "speaker": "person",
    **dict.fromkeys(["start", "onset", "onset_s"], "start_s"),
    **dict.fromkeys(["end", "stop", "stop_s"], "end_s"),
}

_ROUNDING_S = 0.00051
"""A bound that was rounded to the millisecond still falls on its frame."""


def read_spans(table: Table, known: Iterable[str] = ()) -> tuple[Names, Array, Array]:
    """The checked person, start and end of every row."""
    people = table.names("person", known)
    start_s, end_s = table.seconds("start_s"), table.seconds("end_s")
    table.refuse(people == "", "person is empty. Name the person on every row")
    table.refuse(np.isnan(start_s + end_s), "start_s or end_s is empty. Fill in both")
    table.refuse(end_s < start_s, "end_s is before start_s. Correct one of them")
    table.refuse(
        np.maximum(end_s, -start_s) > MAX_DURATION_S,
        f"the time is past the limit of {MAX_DURATION_S // 3600} hours. "
        "Give seconds from the first frame",
    )
    return people, start_s, end_s


def covering(start_s: Array, end_s: Array, time_s: Array) -> Indices:
    """For each time, which of the sorted, disjoint, half-open intervals holds it; or -1."""
    time_s = time_s + _ROUNDING_S
    index = np.searchsorted(start_s, time_s, side="right") - 1
    return np.where(time_s < np.append(end_s, -np.inf)[index], index, -1)
