"""Reading labels from ELAN's export as tab-delimited text or CSV.

With a column for each tier, it has a header. Otherwise it has none, and each row is the tier,
perhaps its participant, the begin and end in each of the chosen time formats, perhaps the duration
in those, and the annotation.
"""

import csv
import io
import re
from itertools import takewhile
from pathlib import Path

import numpy as np
import pandas as pd

from vfoa_ros.core.errors import InputError
from vfoa_ros.core.geometry import Array
from vfoa_ros.core.limits import MAX_TABLE_BYTES
from vfoa_ros.study.annotation.rows import (
    LabelRow,
    check_names,
    check_one_recording,
    in_one_spelling,
    rows_of,
)
from vfoa_ros.study.annotation.tiers import Tier, gaze_tiers
from vfoa_ros.study.tables.csv_file import (
    MissingColumnsError,
    Names,
    Table,
    read_table,
    table_from,
    table_texts,
)

_FORMATS = {
    "hh:mm:ss.ms": re.compile(r"\d+:\d\d:\d\d[.,]\d+"),
    "msec": re.compile(r"\d+"),
    "ss.msec": re.compile(r"\d+([.,]\d+)?"),
    "frames": re.compile(r"\d+:\d\d:\d\d:\d\d"),
}
_NOT_TIERS = re.compile(r"(begin_time|end_time|duration)(_.*)?|file|file_path")
_MAX_COLUMNS = 20


def read_elan_table(path: Path) -> list[LabelRow]:
    try:
        table = read_table(path, ["begin_time(_.+)?", "end_time(_.+)?"], None)
    except MissingColumnsError:
        table = _without_header(path)
    check_one_recording(table, "file")
    start_s, end_s = (_seconds(table, bound) for bound in ("begin_time", "end_time"))
    targets = _targets_by_tier(table)
    return in_one_spelling(
        row
        for person, tier in gaze_tiers(path, targets).items()
        for row in rows_of(table, person, start_s, end_s, targets[tier])
    )


def _targets_by_tier(table: Table) -> dict[Tier, Names]:
    if "tier" in table and "annotation" not in table:
        raise InputError(f"{table.path} has a column Tier, but none named Annotation. Add it.")
    if "tier" not in table:
        keys = (key for key in table.headers if not _NOT_TIERS.fullmatch(key))
        columns = {table.headers[key]: table.names(key) for key in keys}
        return {Tier(name, is_filled=any(each)): each for name, each in columns.items()}
    tiers, targets = table.names("tier"), table.names("annotation")
    check_names(table.path, tiers)
    participants = dict(zip(tiers, table.names("participant"), strict=True))
    return {
        Tier(name, participant): np.where(tiers == name, targets, "")
        for name, participant in participants.items()
    }


def _seconds(table: Table, bound: str) -> Array:
    for ending, per_second in (("_hh:mm:ss.ms", 1), ("_ss.msec", 1), ("_msec", 1000), ("", 1)):
        if bound + ending in table:
            return table.seconds(bound + ending) / per_second
    raise InputError(f"{table.path} has times in frames only. Export it with hh:mm:ss.ms.")


def _without_header(path: Path) -> Table:
    text = next(iter(table_texts(path, MAX_TABLE_BYTES).values()), "")
    separator = max("\t;,", key=lambda each: each in text)
    lines = enumerate(csv.reader(io.StringIO(text, None), delimiter=separator), start=1)
    try:
        rows = {number: row for number, row in lines if any(row) and not row[0].startswith("#")}
    except csv.Error:
        rows = {}
    width = min(max(map(len, rows.values()), default=0), _MAX_COLUMNS)
    padded = [(row + [""] * width)[:width] for row in rows.values()]
    cells = pd.DataFrame(padded, list(rows), dtype=object)
    formats = [_format(cells[column]) for column in cells]
    first = 1 if formats[1:2] != [None] else 2
    times = list(takewhile(bool, formats[first:]))
    # The end is the next column that is written as the begin is.
    count = next((n for n in range(1, len(times)) if times[n] == times[0]), None)
    if count is None or formats[0] is not None:
        raise MissingColumnsError(f"{path} is not an export from ELAN.")
    last = (
        first + (3 if len(times) >= 3 * count and len(formats) > first + 3 * count else 2) * count
    )
    if last >= len(formats):
        raise MissingColumnsError(f"{path} is not an export from ELAN.")
    headers = {0: "tier", first: f"begin_time_{times[0]}", first + count: f"end_time_{times[0]}"}
    headers |= {last: "annotation"} | ({1: "participant"} if first == 2 else {})
    named = cells[list(headers)].rename(columns=headers)
    return table_from(named, (), path)


def _format(cells: "pd.Series[str]") -> str | None:
    fitting = (name for name, form in _FORMATS.items() if all(map(form.fullmatch, cells)))
    return next(fitting, None)
