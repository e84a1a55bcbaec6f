"""What every reader of coders' files gives."""

from collections.abc import Iterable
from typing import NamedTuple

from vfoa_ros.core.records import ANSWER_WORDS, RESERVED_NAMES
from vfoa_ros.study.tables.cells import spellings


class LabelRow(NamedTuple):
    """A row that ends where it starts is a sample."""

    person: str
    start_s: float
    end_s: float
    target: str


def in_one_spelling(rows: Iterable[LabelRow]) -> list[LabelRow]:
    """`Robot` and `robot` become one target, and a person is spelt as a target as elsewhere."""
    rows = list(rows)
    known = [*RESERVED_NAMES, *ANSWER_WORDS, *dict.fromkeys(row.person for row in rows)]
    spelling = spellings(dict.fromkeys(row.target for row in rows), known)
    return [row._replace(target=spelling[row.target]) for row in rows]
