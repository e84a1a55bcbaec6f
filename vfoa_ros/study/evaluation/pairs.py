"""Pairing each frame of a result with what human coders labelled."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from vfoa_ros.attention.frame_time import frame_durations
from vfoa_ros.core.errors import InputError, suggestion
from vfoa_ros.core.geometry import Array
from vfoa_ros.core.records import ELSEWHERE, EXCLUDED, RESERVED_NAMES, UNSEEN
from vfoa_ros.study.annotation.labels import UNLABELLED, Labels, agreed, read_labels
from vfoa_ros.study.results.folder import check_whole
from vfoa_ros.study.results.summary_file import SUMMARY, find_summary, read_summary
from vfoa_ros.study.tables.csv_file import MissingColumnsError, read_table
from vfoa_ros.study.tables.frames_reader import TEXT


@dataclass(frozen=True, eq=False)
class Pairing:
    frames: pd.DataFrame
    """Every frame of each labelled person: the columns of `estimates_of`, seconds and truth."""
    coders: dict[str, Labels]
    """By file name."""
    known: list[str]
    """The names that a label may have."""
    unknown_targets: list[str]
    unknown_people: list[str]
    warnings: list[str]

    @cached_property
    def pairs(self) -> pd.DataFrame:
        """The frames that may be scored: those with a label, which no person decided."""
        frames = self.frames
        return frames[(frames["truth"] != UNLABELLED) & ~frames["answered"] & ~frames["excluded"]]

    @property
    def decided_frames(self) -> int:
        """How many labelled frames were left out as answered or excluded."""
        return int((self.frames["truth"] != UNLABELLED).sum()) - len(self.pairs)


def pair_result(
    result: Path,
    label_files: Sequence[Path],
    renames: Mapping[str, str] | None = None,
    fixations: bool = False,
) -> Pairing:
    check_whole(result)
    # A folder without a summary may hold another system's frames.csv.
    summary = find_summary(result / SUMMARY) and read_summary(result)
    not_analysed = InputError(
        f"{result} has not been analysed. Run `vfoa analyze {result} --out FOLDER`, "
        "and evaluate that folder."
    )
    if not (result / "frames.csv").exists():
        raise not_analysed
    try:
        frames = _read_estimates(result / "frames.csv", fixations)
    except MissingColumnsError:
        raise not_analysed from None
    return pair_frames(frames, summary["targets"] if summary else [], label_files, renames)


def pair_frames(
    frames: pd.DataFrame,
    targets: Iterable[str],
    label_files: Sequence[Path],
    renames: Mapping[str, str] | None = None,
) -> Pairing:
    """`frames` is from `estimates_of`. Of several coders, only what all agree on is the truth."""
    if not label_files:
        raise InputError("There are no labels to score against. Name a file with --labels.")
    people = list(frames["person"].unique())
    if not people:
        raise InputError("Nobody was seen in the recording, so there is nothing to score.")
    estimated = sorted(set(frames["estimate"].unique()) - {UNSEEN, EXCLUDED})
    known = list(dict.fromkeys([*targets, *people, *estimated, ELSEWHERE]))
    coders = {str(path): read_labels(path).renamed(known, renames) for path in label_files}
    labels = agreed(list(coders.values()))
    time_s = np.unique(frames["time_s"].to_numpy())
    seconds = frame_durations(time_s)
    parts = [
        _in_every_frame(frames[frames["person"] == person], time_s).assign(
            person=person, seconds=seconds, truth=labels.at(person, time_s)
        )
        for person in labels.people
        if person in people
    ]
    paired = pd.concat(parts, ignore_index=True) if parts else frames.assign(truth=UNLABELLED)
    strangers = [name for name in labels.people if name not in people]
    unknown = [name for name in labels.targets if name not in (*known, UNSEEN, EXCLUDED)]
    warnings = [_unknown(name, "person", people) for name in strangers]
    warnings += [_unknown(name, "target", known) for name in unknown]
    at_self = paired["truth"] == paired["person"]
    warnings += [
        f"The labels have '{name}' look at '{name}', so those labels were not scored. "
        "Check that they are in the right person's rows."
        for name in paired["person"][at_self].unique()
    ]
    paired.loc[at_self | ~paired["truth"].isin(known), "truth"] = UNLABELLED
    if (paired["truth"] == UNLABELLED).all():
        cause = " ".join(warnings) or "Check that their times are seconds from the first frame."
        raise InputError(f"None of the labels falls on a frame of the result. {cause}")
    beyond_s = labels.table["end_s"].max() - time_s[-1] - seconds[-1]
    if beyond_s > 1:
        warnings.append(f"The labels run {beyond_s:.0f} s past the last frame. Are they for it?")
    pairing = Pairing(paired, coders, known, unknown, strangers, warnings)
    if pairing.pairs.empty:
        raise InputError(
            "Every labelled frame was answered or excluded, and such frames are never scored. "
            "Evaluate a result that was analysed without these answers."
        )
    return pairing


def estimates_of(frames: pd.DataFrame, fixations: bool) -> pd.DataFrame:
    """What `pair_frames` takes, from a table with the columns of frames.csv."""
    table = frames.reindex(columns=["time_s", "person", "probability", "p_elsewhere", "answered"])
    if fixations:  # The probabilities are about `target`.
        table = table.assign(probability=np.nan, p_elsewhere=np.nan)
    table["estimate"] = frames["fixation" if fixations else "target"].replace("", UNSEEN)
    table["answered"] = table["answered"] == 1
    # In a scene of 0.1.0, a target may have that name.
    table["excluded"] = table["answered"] & (frames.get("target", table["estimate"]) == EXCLUDED)
    return table[table["person"] != ""]


def _read_estimates(path: Path, fixations: bool) -> pd.DataFrame:
    column = "fixation" if fixations else "target"
    table = read_table(path, ["time_s", "person", column], TEXT)
    time_s = table.seconds("time_s")
    table.refuse(np.isnan(time_s), "time_s is empty. Give every row a time")
    columns = {key: table.numbers(key) for key in ("probability", "p_elsewhere")}
    columns |= {"time_s": time_s, "answered": table.flags("answered")}
    names = {key: table.names(key, RESERVED_NAMES) for key in {"person", "target", column}}
    return estimates_of(pd.DataFrame({**columns, **names}), fixations)


def _in_every_frame(rows: pd.DataFrame, time_s: Array) -> pd.DataFrame:
    """Frames in which the person has no row are frames without an estimate."""
    rows = rows.drop_duplicates("time_s").set_index("time_s").reindex(time_s).reset_index()
    flags = {key: rows[key].eq(True) for key in ("answered", "excluded")}
    return rows.assign(estimate=rows["estimate"].fillna(UNSEEN), **flags)


def _unknown(name: str, kind: str, choices: Sequence[str]) -> str:
    return (
        f"The labels' '{name}' is no {kind} in the result, so those labels were not scored. "
        f"{suggestion(name, choices)} To score them, give --rename '{name}=NAME'."
    )
