"""Reading labels from Datavyu's exports, whose times are milliseconds.

Its own exports, by cell and by frame, have `COLUMN.onset`, `COLUMN.offset` and `COLUMN.CODE` side
by side. Scripts such as datavyur's write a row for each cell, with the `column` that it is in.
"""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from vfoa_ros.core.errors import InputError
from vfoa_ros.core.geometry import Array
from vfoa_ros.core.timeline import Mask
from vfoa_ros.study.annotation.gaze_words import is_about_gaze
from vfoa_ros.study.annotation.rows import (
    LabelRow,
    check_names,
    check_one_recording,
    in_one_spelling,
    rows_of,
)
from vfoa_ros.study.annotation.tiers import Tier, gaze_tiers
from vfoa_ros.study.tables.cells import parse_number
from vfoa_ros.study.tables.csv_file import Table, read_table

_NOT_CODES = ("file", "column", "ordinal", "onset", "offset")
_TIME = re.compile(r"(\d+):(\d\d):(\d\d):(\d{3})")
_EMPTY_CODE = re.compile(r"<.*>")


class _Column(NamedTuple):
    prefix: str
    """Of its headers."""
    rows: Mask


def read_datavyu(path: Path) -> list[LabelRow]:
    table = read_table(path, ["column|.+\\.ordinal", "(.+\\.)?onset", "(.+\\.)?offset"], None)
    check_one_recording(table, "file")
    columns = dict(_columns(table))
    codes = {tier: _target_code(table, tier, column) for tier, column in columns.items()}
    if not any(codes.values()):
        raise InputError(
            f"{path}: no code says what someone looks at. In Datavyu, call that code 'target'."
        )
    rows: list[LabelRow] = []
    for person, tier in gaze_tiers(path, filter(codes.get, codes)).items():
        prefix, own = columns[tier]
        targets = table.names(codes[tier])
        targets[[bool(_EMPTY_CODE.fullmatch(target)) for target in targets]] = ""
        start_s, end_s = (_seconds(table, prefix + bound) for bound in ("onset", "offset"))
        rows += rows_of(table, person, start_s, end_s, np.where(own, targets, ""))
    return in_one_spelling(dict.fromkeys(rows))  # By frame, a cell comes again in every row.


def _columns(table: Table) -> Iterator[tuple[Tier, _Column]]:
    if "onset" in table:
        names = table.names("column")
        check_names(table.path, names)
        yield from ((Tier(name), _Column("", names == name)) for name in dict.fromkeys(names))
    for key, header in table.headers.items():
        if key.endswith(".onset"):
            every_row = np.ones(len(table), dtype=bool)
            yield Tier(header.rpartition(".")[0]), _Column(key.removesuffix("onset"), every_row)


def _target_code(table: Table, tier: Tier, column: _Column) -> str:
    """The only code, or the one that is named for the job. Empty for a column on something else."""
    codes = {
        key.removeprefix(column.prefix): key
        for key in table.headers
        if key.startswith(column.prefix) and key.removeprefix(column.prefix) not in _NOT_CODES
    }
    codes = {name: key for name, key in codes.items() if any(table.names(key)[column.rows])}
    named = [key for name, key in codes.items() if name == "target" or is_about_gaze(name)]
    fitting = named or list(codes.values())
    if len(fitting) > 1 and (named or tier.is_about_gaze):
        raise InputError(
            f"{table.path}: in '{tier.name}', any of {', '.join(fitting)} could be what is looked "
            "at. Call only that code 'target'."
        )
    return fitting[0] if len(fitting) == 1 else ""


def _seconds(table: Table, column: str) -> Array:
    def milliseconds(text: str, decimal: str) -> float:
        if shown := _TIME.fullmatch(text.strip()):
            return float(np.dot(list(map(int, shown.groups())), [3_600_000, 60_000, 1000, 1]))
        return parse_number(text, decimal)

    values = table.convert(column, milliseconds)
    table.refuse(values % 1 > 0, f"{column} is not whole milliseconds. Give Datavyu's own export")
    return values / 1000
