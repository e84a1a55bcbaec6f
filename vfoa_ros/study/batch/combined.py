"""A study's own files: the tables of all its results, and what became of each recording."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Literal

import pandas as pd

from vfoa_ros.core.version import VERSION
from vfoa_ros.study.inputs.locating import absolute
from vfoa_ros.study.results.folder import install, staging
from vfoa_ros.study.results.summary_file import SUMMARY, find_summary, read_summary, result_in
from vfoa_ros.study.tables.cells import parse_name
from vfoa_ros.study.tables.csv_file import read_table
from vfoa_ros.study.tables.csv_writer import write_table

_COMBINED = ("measures", "totals")
FILES = (SUMMARY, "recordings.csv", *(f"{name}.csv" for name in _COMBINED))
_TEXT = ("person", "phase", "target")
_SESSION = ("child", "date", "group")


@dataclass(frozen=True)
class Outcome:
    recording: str
    """The name of its result folder; for one that has none, its path."""
    status: Literal["analysed", "skipped", "failed", "left_out", "gone"]
    """`gone` is a result whose recording no longer exists."""
    message: str = ""
    """The error, the reason, or the result's warnings."""

    @property
    def is_good(self) -> bool:
        return self.status in ("analysed", "skipped")


@dataclass(frozen=True, eq=False)
class Study:
    outcomes: list[Outcome]
    measures: pd.DataFrame
    totals: pd.DataFrame


def combine(outcomes: list[Outcome], out: Path, inputs: Iterable[Path] = ()) -> Study:
    """The study remembers its `inputs`, whose scenes and sessions.csv hold for later results."""
    earlier = (find_summary(out / SUMMARY) or {}).get("inputs", ())
    roots = sorted(
        {str(absolute(path)) for path in (*map(Path, earlier), *inputs) if path.is_dir()}
    )
    good = [each.recording for each in outcomes if each.is_good]
    sessions = {
        name: read_summary(out / name)["settings"]["scene"].get("session", {}) for name in good
    }
    keys = _SESSION if any(sessions.values()) else ()
    tables = {}
    for name in _COMBINED:
        parts = [
            _labelled(
                out / each / f"{name}.csv", {"recording": each} | {k: session.get(k) for k in keys}
            )
            for each, session in sessions.items()
        ]
        table = (
            pd.concat(parts, ignore_index=True) if parts else pd.DataFrame(columns=["recording"])
        )
        tables[name] = table.astype(dict.fromkeys(table.select_dtypes("Float64"), "float64"))
    with staging(out) as stage:
        for name, table in tables.items():
            write_table(table, stage / f"{name}.csv")
        write_table(pd.DataFrame(map(asdict, outcomes)), stage / "recordings.csv")
        failed = [outcome.recording for outcome in outcomes if outcome.status == "failed"]
        install(stage, {"version": VERSION, "inputs": roots, "results": good, "failed": failed})
    return Study(outcomes, **tables)


def read_outcomes(out: Path) -> list[Outcome]:
    columns = ("recording", "status", "message")
    if not (out / "recordings.csv").is_file():
        return []
    table = read_table(out / "recordings.csv", columns, columns)
    return list(map(Outcome, *map(table.names, columns)))


def refresh_study_around(result: Path) -> None:
    """Puts a changed or added result into the combined tables of the study that it lies in."""
    study, name = absolute(result).parent, absolute(result).name
    members = (find_summary(study / SUMMARY) or {}).get("results")
    if members is None:
        return
    outcomes = {each.recording: each for each in read_outcomes(study)}
    inputs = {each: summary["input"] for each in members if (summary := result_in(study / each))}
    own = read_summary(result)
    was_set_aside = name in outcomes and outcomes[name].status in ("left_out", "gone")
    if name in members or not (was_set_aside or own["input"] in inputs.values()):
        outcomes = {
            key: each for key, each in outcomes.items() if key in inputs or not each.is_good
        }
        outcomes[name] = Outcome(name, "analysed", " ".join(own["warnings"]))
        combine(list(outcomes.values()), study)


def _labelled(path: Path, labels: dict[str, str | None]) -> pd.DataFrame:
    """Counts stay whole numbers, also where some are unknown."""
    table = pd.read_csv(
        path,
        converters=dict.fromkeys(_TEXT, parse_name),
        keep_default_na=False,
        na_values=[""],
        dtype_backend="numpy_nullable",
    )
    empty = [key for key in table if key not in _TEXT and table[key].isna().all()]
    return pd.DataFrame(labels, table.index).join(table.astype(dict.fromkeys(empty, "Int64")))
