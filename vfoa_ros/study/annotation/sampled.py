"""Reading labels that a coder gave at instants, such as every five seconds."""

from pathlib import Path

import numpy as np

from vfoa_ros.core.errors import InputError
from vfoa_ros.core.limits import MAX_DURATION_S
from vfoa_ros.study.annotation.rows import LabelRow, in_one_spelling
from vfoa_ros.study.tables.csv_file import MissingColumnsError, read_table

_NOTES = ("note", "notes", "comment", "comments", "remark", "remarks", "coder", "rater", "frame")
_OF_INTERVALS = ("end", "stop", "until", "duration")


def read_sampled(path: Path) -> list[LabelRow]:
    """From `time_s, person, target`, or from `time_s` and a column of targets for each person."""
    table = read_table(path, ["time_s"], aliases={"time": "time_s"})
    columns = [key for key in table.headers if key not in ("time_s", *_NOTES)]
    for key in columns:
        if key.split("_")[0] in _OF_INTERVALS:
            raise InputError(
                f"{path} has a column {table.headers[key]}, but time_s labels only an instant. "
                "For intervals, give start_s and end_s; for samples, remove that column."
            )
    if "person" in table and "target" in table:
        people, targets = table.names("person"), table.names("target")
        table.refuse(people == "", "person is empty. Name the person on every row")
    elif columns and not {"person", "target"} & {*columns}:
        table = read_table(path, ["time_s"], columns, {"time": "time_s"})
        people = np.repeat(np.array([table.headers[key] for key in columns], object), len(table))
        targets = np.concatenate([table.names(key) for key in columns])
    else:
        raise MissingColumnsError(f"{path} needs a header line with: time_s, person, target.")
    time_s = table.seconds("time_s")
    table.refuse(
        ~(np.abs(time_s) <= MAX_DURATION_S),
        f"time_s is empty, or past the limit of {MAX_DURATION_S // 3600} hours. "
        "Give seconds from the first frame",
    )
    times = np.resize(time_s, len(people)).tolist()
    return in_one_spelling(map(LabelRow, people, times, times, targets))
