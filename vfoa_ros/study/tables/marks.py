"""Phases, prompts and live answers, as a table of `time_s, kind, label, person, target`."""

from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path

import numpy as np
import pandas as pd

from vfoa_ros.core.limits import MAX_DURATION_S
from vfoa_ros.core.records import Mark
from vfoa_ros.study.tables.csv_file import read_table

_KINDS = ("phase", "prompt", "answer")
_TEXT = ("kind", "label", "person", "target", "distractors", "prompter")
_OF_A_TRIAL = ("window_s", "distractors", "prompter")


def read_marks(path: Path) -> tuple[Mark, ...]:
    """The marks in time order, stamped from the first frame."""
    table = read_table(path, ["time_s", "kind"], text=_TEXT, aliases={"time": "time_s"})
    time_s, kinds = table.seconds("time_s"), table.names("kind", _KINDS)
    table.refuse(np.isnan(time_s), "time_s is empty. Give every mark a time")
    table.refuse(
        np.abs(time_s) > MAX_DURATION_S, "time_s is too large. Give seconds from the first frame"
    )
    table.refuse(~np.isin(kinds, _KINDS), "kind must be 'phase', 'prompt' or 'answer'")
    window_s = table.seconds("window_s")
    table.refuse(window_s <= 0, "window_s must be more than 0. Leave it empty for the usual time")
    text = {column: table.names(column) for column in _TEXT}
    marks = [
        Mark(
            round(time_s[row] * 1e9),
            kinds[row],
            text["label"][row],
            text["person"][row],
            text["target"][row],
            None if np.isnan(window_s[row]) else float(window_s[row]),
            tuple(filter(None, map(str.strip, text["distractors"][row].split(",")))),
            text["prompter"][row],
        )
        for row in range(len(table))
    ]
    return tuple(sorted(marks, key=lambda mark: mark.stamp_ns))


def marks_table(marks: Iterable[Mark], start_ns: int) -> pd.DataFrame:
    rows = [
        {
            **asdict(mark),
            "time_s": (mark.stamp_ns - start_ns) / 1e9,
            "distractors": ", ".join(mark.distractors),
        }
        for mark in marks
    ]
    used = [column for column in _OF_A_TRIAL if any(row[column] for row in rows)]
    return pd.DataFrame(rows, columns=["time_s", "kind", "label", "person", "target", *used])
