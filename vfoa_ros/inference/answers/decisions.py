"""Which of one person's rows the answers decide, and which of those to learn from."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from vfoa_ros.core.geometry import Array
from vfoa_ros.core.records import EXCLUDED, UNSURE, Answer
from vfoa_ros.core.timeline import Indices, Mask
from vfoa_ros.inference.answers.posterior import MOST_TAUGHT

OPEN, LEFT_OUT = -1, -2
_TAUGHT_EVERY_S = 1.0
"""Within an answered stretch."""
_ROUNDING_S = 1e-4


class Decisions(NamedTuple):
    columns: Indices
    """(n,): the column of each row's answer, or `OPEN`, or `LEFT_OUT`."""
    taught: Indices
    """The answered rows to learn from, rising."""
    unsure: Indices
    """The rows about which the coder could not tell."""

    @property
    def answered(self) -> Mask:
        return self.columns >= 0

    @property
    def excluded(self) -> Mask:
        return np.asarray(self.columns == LEFT_OUT)


def decide(time_s: Array, names: Sequence[str], answers: Sequence[Answer]) -> Decisions:
    """Where answers overlap, the later one in the list holds."""
    column_of = {name: column for column, name in enumerate(names)} | {EXCLUDED: LEFT_OUT}
    columns = np.full(len(time_s), OPEN, dtype=np.intp)
    offered, unsure = np.zeros((2, len(time_s)), dtype=np.bool_)
    for answer in answers:
        rows = rows_of(time_s, answer)
        count = int((time_s[rows[-1]] - time_s[rows[0]]) / _TAUGHT_EVERY_S) + 1
        (unsure if answer.target == UNSURE else offered)[evenly(rows, count)] = True
        if answer.target != UNSURE:
            columns[rows] = column_of[answer.target]
    taught = evenly(np.flatnonzero(offered & (columns >= 0)), MOST_TAUGHT)
    return Decisions(columns, taught, evenly(np.flatnonzero(unsure), MOST_TAUGHT))


def rows_of(time_s: Array, answer: Answer) -> Indices:
    """Those of its stretch, or else the nearest one."""
    if answer.end_s is not None:
        first, end = np.searchsorted(time_s, np.array([answer.time_s, answer.end_s]) - _ROUNDING_S)
        if end > first:
            return np.arange(first, end)
    first = max(int(np.searchsorted(time_s, answer.time_s)) - 1, 0)
    return np.array([first + np.abs(time_s[first : first + 2] - answer.time_s).argmin()])


def evenly(rows: Indices, count: int) -> Indices:
    """At most `count` of the rows: the middle one of each of as many equal parts."""
    if len(rows) <= count:
        return rows
    return rows[((np.arange(count) + 0.5) * len(rows) / count).astype(np.intp)]
