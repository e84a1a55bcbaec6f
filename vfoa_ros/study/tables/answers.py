"""answers.csv: what a person confirmed, as `time_s, person, target` and perhaps `end_s`."""

import csv
import io
import os
from collections.abc import Iterable
from dataclasses import asdict, replace
from itertools import pairwise
from pathlib import Path

import numpy as np
import pandas as pd

from vfoa_ros.core.errors import InputError
from vfoa_ros.core.files import read_text, replacing
from vfoa_ros.core.limits import MAX_ANSWER_BYTES, MAX_DURATION_S
from vfoa_ros.core.records import ANSWER_WORDS, ELSEWHERE, UNSEEN, UNSURE, Answer
from vfoa_ros.study.tables.cells import NO_LABEL, folded
from vfoa_ros.study.tables.csv_file import Layout, Table, read_table, table_from
from vfoa_ros.study.tables.csv_writer import cell_text
from vfoa_ros.study.tables.intervals import ALIASES

ANSWERS = "answers.csv"
REQUIRED = ("time_s", "person", "target")
_COLUMNS = (*REQUIRED, "end_s")
_ALIASES = {
    **{name: "time_s" if key == "start_s" else key for name, key in ALIASES.items()},
    **dict.fromkeys(["time", "start_s"], "time_s"),
}


def read_answers(path: Path) -> tuple[Answer, ...]:
    """In the order of the file. One that does not exist holds none."""
    return tuple(answers_by_line(answers_file(path)).values()) if _has_text(path) else ()


def read_copied_answers(path: Path) -> tuple[Answer, ...]:
    """A result's copies, each with the file that it came from."""
    table = answers_file(path)
    sources = {table.line(row): source for row, source in enumerate(table.names("source"))}
    return tuple(replace(each, source=sources[n]) for n, each in answers_by_line(table).items())


def answers_in(frame: pd.DataFrame) -> tuple[Answer, ...]:
    """From a table in memory, under the same rules."""
    table = table_from(frame, REQUIRED)
    return tuple(replace(each, source="The answers") for each in answers_by_line(table).values())


def answers_file(path: Path) -> Table:
    text = ("person", "target", "source")
    return read_table(path, REQUIRED, text, _ALIASES, MAX_ANSWER_BYTES)


def answers_by_line(table: Table) -> dict[int, Answer]:
    """A row without a target is a question that is still open, and is passed over."""
    people = table.names("person")
    targets = table.names("target", [ELSEWHERE, UNSEEN, *ANSWER_WORDS])
    time_s, end_s = table.seconds("time_s"), table.seconds("end_s")
    given = np.array([target.casefold() not in NO_LABEL for target in targets], dtype=bool)
    table.refuse(given & (people == ""), "person is empty. Name the person on every row")
    table.refuse(given & np.isnan(time_s), "time_s is empty. Give every answer a time")
    table.refuse(given & (end_s < time_s), "end_s is before time_s. Correct one of them")
    table.refuse(
        given & (np.fmax(np.abs(time_s), end_s) > MAX_DURATION_S),
        f"the time is past the limit of {MAX_DURATION_S // 3600} hours. "
        "Give seconds from the first frame",
    )
    return {
        table.line(row): Answer(
            float(time_s[row]),
            people[row],
            # A coder who cannot see the person tells us nothing about the look.
            UNSURE if targets[row] == UNSEEN else targets[row],
            float(end_s[row]) if end_s[row] > time_s[row] else None,
        )
        for row in np.flatnonzero(given).tolist()
    }


def answers_table(answers: Iterable[Answer]) -> pd.DataFrame:
    table = pd.DataFrame(map(asdict, answers), columns=[*_COLUMNS, "source"])
    return table.astype({"time_s": float, "end_s": float})


def own_answers(folder: Path) -> Path:
    """The folder's answers.csv, in whatever letter case, which need not exist yet."""
    return next(
        (path for path in folder.glob("*") if path.name.lower() == ANSWERS), folder / ANSWERS
    )


def append_answer(path: Path, answer: Answer) -> None:
    """Adds a row in the file's own layout, and returns once it is on the disk."""
    if path.suffix.lower() not in (".csv", ".tsv"):
        raise InputError(f"Answers cannot be added to {path}. Name a CSV file.")
    if _has_text(path):
        layout = answers_file(path).layout
        lines = _records(path, layout)
    else:
        layout, lines = Layout(1, keys=_COLUMNS), [",".join(_COLUMNS)]
    keys = layout.keys
    if answer.end_s is not None and "end_s" not in keys:
        keys = (*keys, "end_s")
        lines[layout.header_line - 1] += f"{layout.separator}end_s"
    values = {key: getattr(answer, key) for key in _COLUMNS}
    cells = {key: cell_text(value) for key, value in values.items() if value is not None}
    if layout.decimal == ",":
        cells |= {key: f'"{cells[key].replace(".", ",")}"' for key in cells if key.endswith("_s")}
    _save(path, [*lines, layout.separator.join(cells.get(key, "") for key in keys)])


def remove_answer(path: Path, answer: Answer) -> None:
    """Takes back the last row that holds this answer, if there is one."""
    if not _has_text(path):
        return
    table = answers_file(path)
    found = [
        n for n, other in answers_by_line(table).items() if identity(other) == identity(answer)
    ]
    if found:
        lines = _records(path, table.layout)
        del lines[found[-1] - 1]
        _save(path, lines)


def identity(answer: Answer) -> tuple[str, float, float | None, str]:
    """Equal for answers that differ only in rounding or in how a name is typed."""
    end_s = None if answer.end_s is None else round(answer.end_s, 5)
    return folded(answer.person), round(answer.time_s, 5), end_s, folded(answer.target)


def _has_text(path: Path) -> bool:
    return path.exists() and path.stat().st_size > 0


def _records(path: Path, layout: Layout) -> list[str]:
    """The text of each row, as `Table.line` counts them: a quoted note may span several lines."""
    lines = io.StringIO(read_text(path, MAX_ANSWER_BYTES).lstrip("\ufeff"), None).readlines()
    body = lines[layout.header_line :]
    reader = csv.reader(body, delimiter=layout.separator, skipinitialspace=True)
    ends = [0, *(reader.line_num for _ in reader)]
    rows = ["".join(body[start:end]) for start, end in pairwise(ends)]
    return [row.removesuffix("\n") for row in (*lines[: layout.header_line], *rows)]


def _save(path: Path, lines: list[str]) -> None:
    text = "".join(f"{line}\n" for line in lines)
    # Without the byte order mark, Excel would garble accents.
    encoding = "utf-8" if text.isascii() else "utf-8-sig"
    with replacing(path) as partial, partial.open("w", encoding=encoding) as file:
        file.write(text)
        file.flush()
        os.fsync(file.fileno())
