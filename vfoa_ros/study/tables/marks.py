"""Phase and prompt marks, as a table of `time_s, kind, label, person, target`."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pandas as pd

from vfoa_ros.core.limits import MAX_DURATION_S
from vfoa_ros.core.records import Mark
from vfoa_ros.study.tables.csv_file import read_table

_KINDS = ("phase", "prompt")
_TEXT = ("kind", "label", "person", "target")


def read_marks(path: Path) -> tuple[Mark, ...]:
    """The marks in time order, stamped from the first frame."""
    table = read_table(path, ["time_s", "kind"], text=_TEXT, aliases={"time": "time_s"})
    time_s, kinds = table.seconds("time_s"), table.names("kind", _KINDS)
    table.refuse(np.isnan(time_s), "time_s is empty. Give every mark a time")
    table.refuse(
        np.abs(time_s) > MAX_DURATION_S, "time_s is too large. Give seconds from the first frame"
    )
    table.refuse(~np.isin(kinds, _KINDS), "kind must be 'phase' or 'prompt'")
    rows = zip(time_s.tolist(), kinds, *map(table.names, _TEXT[1:]), strict=True)
    marks = [Mark(round(time * 1e9), *rest) for time, *rest in rows]
    return tuple(sorted(marks, key=lambda mark: mark.stamp_ns))


def marks_table(marks: Iterable[Mark], start_ns: int) -> pd.DataFrame:
    rows = [((m.stamp_ns - start_ns) / 1e9, m.kind, m.label, m.person, m.target) for m in marks]
    return pd.DataFrame(rows, columns=["time_s", *_TEXT])
