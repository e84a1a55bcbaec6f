"""What human coders say that people looked at."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise, repeat
from pathlib import Path

import numpy as np
import pandas as pd

from vfoa_ros.attention.frame_time import frame_durations
from vfoa_ros.core.errors import InputError
from vfoa_ros.core.files import replacing
from vfoa_ros.core.geometry import Array
from vfoa_ros.core.records import RESERVED_NAMES, UNSEEN
from vfoa_ros.study.annotation.boris import read_boris
from vfoa_ros.study.annotation.datavyu import read_datavyu
from vfoa_ros.study.annotation.elan import ElanFile
from vfoa_ros.study.annotation.elan_table import read_elan_table
from vfoa_ros.study.annotation.rows import LabelRow, check_names
from vfoa_ros.study.annotation.sampled import read_sampled
from vfoa_ros.study.tables.cells import NO_LABEL, folded, spellings
from vfoa_ros.study.tables.csv_file import MissingColumnsError, Names, read_table
from vfoa_ros.study.tables.csv_writer import write_table
from vfoa_ros.study.tables.intervals import ALIASES, covering, read_spans

UNLABELLED = ""
COLUMNS = ["person", "start_s", "end_s", "target"]

_SAMPLE_REACH_S = 0.25
"""A label for an instant goes to the nearest frame, if that is this near."""


@dataclass(frozen=True, eq=False)
class Labels:
    """Half-open intervals. A row that ends where it starts is a sample: it labels one frame."""

    table: pd.DataFrame
    """person, start_s, end_s, target; sorted, and without overlaps."""

    @classmethod
    def from_rows(cls, rows: Iterable[tuple[str, float, float, str]], origin: object) -> "Labels":
        """Joins overlaps of one target, and refuses those of two. `origin` is for the error."""
        labelled = [
            row for row in map(LabelRow._make, rows) if row.target.casefold() not in NO_LABEL
        ]
        check_names(origin, (name for row in labelled for name in (row.person, row.target)))
        kept: list[LabelRow] = []
        for row in sorted(labelled):
            if kept and _overlap(kept[-1], row):
                earlier = kept.pop()
                if row.target != earlier.target:
                    raise InputError(
                        f"{origin}: '{row.person}' looks at both '{earlier.target}' and "
                        f"'{row.target}' at {row.start_s:g} s. Shorten one of the two labels."
                    )
                row = earlier._replace(end_s=max(row.end_s, earlier.end_s))
            kept.append(row)
        table = pd.DataFrame(kept, columns=COLUMNS)
        return cls(table.astype({"start_s": float, "end_s": float}))

    @classmethod
    def from_frames(cls, time_s: Array, truth: Mapping[str, Names]) -> "Labels":
        """From each person's label in every frame. `unseen` frames get no label."""
        edges = np.append(time_s, time_s[-1:] + frame_durations(time_s)[-1:])
        rows = []
        for person, names in truth.items():
            starts = np.flatnonzero(np.diff(pd.factorize(names)[0], prepend=-1))
            for start, end in pairwise([*starts, len(names)]):
                if names[start] != UNSEEN:
                    rows.append((person, edges[start], edges[end], names[start]))
        return cls.from_rows(rows, "The frames")

    @property
    def people(self) -> list[str]:
        return list(self.table["person"].unique())

    @property
    def targets(self) -> list[str]:
        return list(self.table["target"].unique())

    def at(self, person: str, time_s: Array) -> Names:
        """The label at each of the rising times, or `UNLABELLED`."""
        rows = self.table[self.table["person"] == person]
        start_s, end_s = rows["start_s"].to_numpy(), rows["end_s"].to_numpy()
        targets = rows["target"].to_numpy(dtype=object)
        long = end_s > start_s
        names = np.array([*targets[long], UNLABELLED], dtype=object)
        labels: Names = names[covering(start_s[long], end_s[long], time_s)]
        if len(time_s):
            instants = start_s[~long]
            nearest = np.searchsorted((time_s[1:] + time_s[:-1]) / 2, instants)
            near = np.abs(time_s[nearest] - instants) <= _SAMPLE_REACH_S
            labels[nearest[near]] = targets[~long][near]
        return labels

    def renamed(self, known: Iterable[str], renames: Mapping[str, str] | None = None) -> "Labels":
        """With `renames` applied, and then in the letter case of the `known` names."""
        new_names = {folded(old): new for old, new in (renames or {}).items()}
        written = [*self.people, *self.targets]
        wanted = [new_names.get(folded(name), name) for name in written]
        spelling = spellings(wanted, [*known, *RESERVED_NAMES])
        name_of = {old: spelling[new] for old, new in zip(written, wanted, strict=True)}
        rows = self.table.itertuples(index=False, name=None)
        return Labels.from_rows(
            ((name_of[person], start, end, name_of[target]) for person, start, end, target in rows),
            "After renaming",
        )


def read_labels(path: Path) -> Labels:
    """From an ELAN file, a table of intervals or of samples, or a coding program's export."""
    if path.suffix.lower() in (".eaf", ".xml"):
        return Labels.from_rows(ElanFile(path).rows, path)
    if path.suffix.lower() == ".boris":
        raise InputError(f"{path} is a BORIS project. Export its aggregated events as CSV or TSV.")
    if path.suffix.lower() == ".opf":
        raise InputError(f"{path} is a Datavyu spreadsheet. Export its cells as CSV.")
    try:
        table = read_table(path, COLUMNS, aliases=ALIASES)
    except MissingColumnsError as error:
        for read_rows in (read_boris, read_datavyu, read_sampled, read_elan_table):
            with suppress(MissingColumnsError):
                return Labels.from_rows(read_rows(path), path)
        raise InputError(
            f"{error} Samples need time_s, person, target; a BORIS export needs Subject, Behavior. "
            "Nor is it an export from Datavyu or ELAN."
        ) from None
    people, start_s, end_s = read_spans(table)
    targets = table.names("target", [*RESERVED_NAMES, *set(people)])
    long = end_s > start_s
    return Labels.from_rows(
        zip(people[long], start_s[long], end_s[long], targets[long], strict=True), path
    )


def agreed(coders: Sequence[Labels]) -> Labels:
    """The time, and the samples, to which every coder gave the same label."""
    if len(coders) == 1:
        return coders[0]
    rows: list[tuple[str, float, float, str]] = []
    for person in coders[0].people:
        start_s, end_s, labels = compare(coders, person)
        same = (labels == labels[0]).all(axis=0) & (labels[0] != UNLABELLED)
        rows += zip(repeat(person), start_s[same], end_s[same], labels[0][same], strict=False)
    return Labels.from_rows(rows, "The agreed labels")


def compare(coders: Sequence[Labels], person: str) -> tuple[Array, Array, Names]:
    """Starts, ends and every coder's label (coders, n), for stretches in which no label changes.

    If a coder took samples, the stretches are those instants.
    """
    rows = [coder.table[coder.table["person"] == person] for coder in coders]
    bounds = np.concatenate([table[["start_s", "end_s"]].to_numpy() for table in rows])
    start_s = end_s = np.unique(bounds[bounds[:, 0] == bounds[:, 1], 0])
    if not len(start_s):
        edges = np.unique(bounds)
        start_s, end_s = edges[:-1], edges[1:]
    middles = (start_s + end_s) / 2
    return start_s, end_s, np.array([coder.at(person, middles) for coder in coders])


def write_labels(labels: Labels, path: Path) -> None:
    with replacing(path) as partial:
        write_table(labels.table, partial)


def _overlap(earlier: LabelRow, row: LabelRow) -> bool:
    """Times are typed to the millisecond at best, so less than that is rounding."""
    same_span = (row.start_s, row.end_s) == (earlier.start_s, earlier.end_s)
    return row.person == earlier.person and (row.start_s < earlier.end_s - 0.0011 or same_span)
