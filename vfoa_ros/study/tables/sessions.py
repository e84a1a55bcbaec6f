"""sessions.csv: whose session each recording of a study is, with its date and group."""

import datetime
from collections.abc import Iterable, Mapping
from pathlib import Path

import numpy as np

from vfoa_ros.core.clock import parse_date
from vfoa_ros.core.errors import suggestion
from vfoa_ros.core.scene import SessionSpec, checked_name
from vfoa_ros.study.inputs.folder_files import file_in
from vfoa_ros.study.tables.cells import NO_LABEL, folded
from vfoa_ros.study.tables.csv_file import Table, read_table

_COLUMNS = ("session", "child", "date", "group")


def assign_sessions(
    folders: Iterable[Path], names: Mapping[Path, str]
) -> tuple[dict[Path, SessionSpec], dict[str, str]]:
    """By recording, whose result has a name in `names`; and the rows that fit none, with why.

    Later folders' sessions.csv prevail. A row names the result, or the end of the recording's path.
    """
    sessions: dict[Path, SessionSpec] = {}
    unused = {}
    results = {folded(name): recording for recording, name in names.items()}
    tails = {recording: _tails(recording) for recording in names}
    for path in filter(None, (file_in(each, "sessions") for each in folders if each.is_dir())):
        table = read_table(path, ["session", "child"], _COLUMNS)
        rows: dict[Path, int] = {}
        for row, (name, spec) in enumerate(zip(table.names("session"), _specs(table), strict=True)):
            key = folded(name.replace("\\", "/").strip("/"))
            is_row = np.arange(len(table)) == row
            table.refuse(is_row & (not key), "session is empty. Name the recording on every row")
            exact = results.get(key.replace("/", "_"))
            fitting = [exact] if exact else [each for each in names if key in tails[each]]
            if not fitting:
                unused[name] = f"{path} lists it, but no recording has that name. " + suggestion(
                    name, names.values()
                )
                continue
            table.refuse(
                is_row & (len(fitting) > 1),
                f"'{name}' could be any of {', '.join(names[each] for each in fitting)}. "
                "Give one of those names",
            )
            table.refuse(
                is_row & (fitting[0] in rows and sessions[fitting[0]] != spec),
                f"'{name}' already has a different row. Remove one",
            )
            rows[fitting[0]], sessions[fitting[0]] = row, spec
    return sessions, unused


def _tails(recording: Path) -> set[str]:
    """`week1`, `ana/week1` and `ana_week1`, and so on; a file's with and without its ending."""
    spellings = (
        {recording.parts, recording.with_suffix("").parts}
        if recording.is_file()
        else {recording.parts}
    )
    return {
        folded(separator.join(parts[start:]))
        for parts in spellings
        for start in range(1, len(parts))
        for separator in "/_"
    }


def _specs(table: Table) -> list[SessionSpec]:
    def given(column: str) -> list[str | None]:
        return [None if text.casefold() in NO_LABEL else text for text in table.names(column)]

    for column in ("child", "group"):
        for name in filter(None, set(given(column))):
            try:
                checked_name(name)
            except ValueError as error:
                table.refuse(table.names(column) == name, str(error))
    dates = _dates(table, given("date"))
    rows = zip(given("child"), dates, given("group"), strict=True)
    return [SessionSpec(child=child, date=date, group=group) for child, date, group in rows]


def _dates(table: Table, texts: list[str | None]) -> list[datetime.date | None]:
    """Whether day or month comes first has to be plain from the column as a whole."""
    readings = [
        [parse_date(text or "", day_first) for text in texts] for day_first in (True, False)
    ]
    given = np.array([text is not None for text in texts], dtype=bool)
    unread = [given & np.array([date is None for date in dates], dtype=bool) for dates in readings]
    best = min((0, 1), key=lambda order: unread[order].sum())
    table.refuse(unread[best], "this is not a date. Write it as year-month-day, such as 2025-03-14")
    if not unread[1 - best].any():
        table.refuse(
            np.array([one != other for one, other in zip(*readings, strict=True)], dtype=bool),
            "in this date, day and month cannot be told apart. Write it as year-month-day",
        )
    return readings[best]
