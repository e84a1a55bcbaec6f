"""What every reader of coders' files gives."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from vfoa_ros.core.errors import InputError
from vfoa_ros.core.geometry import Array
from vfoa_ros.core.limits import MAX_DURATION_S, MAX_LABEL_NAMES
from vfoa_ros.core.records import ANSWER_WORDS, RESERVED_NAMES
from vfoa_ros.study.tables.cells import spellings
from vfoa_ros.study.tables.csv_file import Names, Table

_SHORTEST_LOOK_S = 0.02


class LabelRow(NamedTuple):
    """A row that ends where it starts is a sample."""

    person: str
    start_s: float
    end_s: float
    target: str


def rows_of(
    table: Table, person: str, start_s: Array, end_s: Array, targets: Names
) -> list[LabelRow]:
    """One person's labels, from the rows of a table in which they have a target."""
    own = targets != ""
    table.refuse(own & ~(end_s >= start_s), "a time is empty, or the end is before the start")
    table.refuse(
        own & (end_s > MAX_DURATION_S),
        f"the time is past the limit of {MAX_DURATION_S // 3600} hours. Give the video's time",
    )
    lengths_s = (end_s - start_s)[own & (end_s > start_s)]
    if len(lengths_s) and np.median(lengths_s) < _SHORTEST_LOOK_S:
        raise InputError(
            f"{table.path}: the unit of its times is unclear, since most labels of '{person}' are "
            "shorter than a frame. Give the export as the coding program wrote it."
        )
    return [LabelRow(person, start_s[row], end_s[row], targets[row]) for row in np.flatnonzero(own)]


def check_names(origin: object, names: Iterable[str]) -> None:
    if (count := len(set(names))) > MAX_LABEL_NAMES:
        raise InputError(
            f"{origin} has {count} different names of people and targets, more than the limit of "
            f"{MAX_LABEL_NAMES}. Check that those columns hold no notes or numbers."
        )


def check_one_recording(table: Table, column: str) -> None:
    names = [name for name in dict.fromkeys(table.names(column)) if name]
    if len(names) > 1:
        raise InputError(
            f"{table.path} holds several observations ({', '.join(names[:5])}). "
            "Export one file for each."
        )


def in_one_spelling(rows: Iterable[LabelRow]) -> list[LabelRow]:
    """`Robot` and `robot` become one target, and a person is spelt as a target as elsewhere."""
    rows = list(rows)
    known = [*RESERVED_NAMES, *ANSWER_WORDS, *dict.fromkeys(row.person for row in rows)]
    spelling = spellings(dict.fromkeys(row.target for row in rows), known)
    return [row._replace(target=spelling[row.target]) for row in rows]
