"""How well a result agrees with human labels, and two coders with each other."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import combinations
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from vfoa_ros.attention.frame_time import frame_durations
from vfoa_ros.core.errors import InputError, suggestion
from vfoa_ros.core.records import ELSEWHERE, RESERVED_NAMES, UNSEEN
from vfoa_ros.study.annotation.labels import UNLABELLED, Labels, agreed, compare, read_labels
from vfoa_ros.study.evaluation import metrics
from vfoa_ros.study.results.folder import check_whole
from vfoa_ros.study.results.summary_file import SUMMARY, find_summary, plain, read_summary
from vfoa_ros.study.tables.csv_file import MissingColumnsError, read_table
from vfoa_ros.study.tables.frames_reader import TEXT

Evaluation = dict[str, Any]
"""Ready for JSON. docs/evaluation.md defines each key."""

EVALUATION_FORMAT = 1

_RATER_HZ = 100
_AVERSION_THRESHOLDS = tuple(tenths / 10 for tenths in range(1, 10))
_HEADLINE = ("accuracy", "macro_f1", "kappa", "coverage")


def evaluate_path(
    path: Path,
    label_files: Sequence[Path],
    renames: Mapping[str, str] | None = None,
    fixations: bool = False,
) -> Evaluation:
    """`evaluate_result` for a result folder, and `compare_raters` for a file of labels."""
    if not path.exists():
        raise InputError(f"{path} does not exist. Check the path.")
    if path.name == "frames.csv":
        path = path.parent
    if path.is_file():
        return compare_raters(path, label_files, renames)
    return evaluate_result(path, label_files, renames, fixations)


def evaluate_result(
    result: Path,
    label_files: Sequence[Path],
    renames: Mapping[str, str] | None = None,
    fixations: bool = False,
) -> Evaluation:
    """Scores each frame's target, or its fixation. Of several coders, only what agrees counts."""
    check_whole(result)
    # A folder without a summary may hold another system's frames.csv.
    summary = find_summary(result / SUMMARY) and read_summary(result)
    try:
        frames = _read_estimates(result / "frames.csv", fixations)
    except MissingColumnsError:
        raise InputError(
            f"{result} has not been analysed. Run `vfoa analyze {result} --out FOLDER`, "
            "and evaluate that folder."
        ) from None
    return evaluate_frames(frames, summary["targets"] if summary else [], label_files, renames)


def evaluate_frames(
    frames: pd.DataFrame,
    targets: Iterable[str],
    label_files: Sequence[Path],
    renames: Mapping[str, str] | None = None,
) -> Evaluation:
    """`frames` has time_s, person, estimate, probability and p_elsewhere."""
    people = list(frames["person"].unique())
    if not people:
        raise InputError("Nobody was seen in the recording, so there is nothing to score.")
    estimated = sorted(set(frames["estimate"]) - {UNSEEN})
    known = list(dict.fromkeys([*targets, *people, *estimated, ELSEWHERE]))
    coders = {str(path): read_labels(path).renamed(known, renames) for path in label_files}
    labels = agreed(list(coders.values()))
    time_s = np.unique(frames["time_s"].to_numpy())
    seconds = frame_durations(time_s)
    parts = []
    for person in (name for name in labels.people if name in people):
        rows = frames[frames["person"] == person].drop_duplicates("time_s").set_index("time_s")
        # Frames in which the person has no row are frames without an estimate.
        rows = rows.reindex(time_s).assign(person=person, seconds=seconds)
        rows["estimate"] = rows["estimate"].fillna(UNSEEN)
        parts.append(rows.assign(truth=labels.at(person, time_s)))
    strangers = [name for name in labels.people if name not in people]
    unknown = [name for name in labels.targets if name not in (*known, UNSEEN)]
    warnings = [_unknown(name, "person", people) for name in strangers]
    warnings += [_unknown(name, "target", known) for name in unknown]
    pairs = pd.concat(parts) if parts else frames.assign(truth=UNLABELLED)
    at_self = pairs["truth"] == pairs["person"]
    warnings += [
        f"The labels have '{name}' look at '{name}', so those labels were not scored. "
        "Check that they are in the right person's rows."
        for name in pairs["person"][at_self].unique()
    ]
    pairs = pairs[pairs["truth"].isin(known) & ~at_self]
    if pairs.empty:
        cause = " ".join(warnings) or "Check that their times are seconds from the first frame."
        raise InputError(f"None of the labels falls on a frame of the result. {cause}")
    beyond_s = labels.table["end_s"].max() - time_s[-1] - seconds[-1]
    if beyond_s > 1:
        warnings.append(f"The labels run {beyond_s:.0f} s past the last frame. Are they for it?")
    scores = _scores(pairs, choices=len(known) - 1)
    scores |= {"unknown_targets": unknown, "unknown_people": strangers, "warnings": warnings}
    scores["raters"] = [
        {"files": [one, other], **_headline(pairs)}
        for one, other in combinations(coders, 2)
        if len(pairs := _rater_pairs(coders[one], coders[other]))
    ]
    return dict(plain(scores))


def compare_raters(
    rater: Path, reference_files: Sequence[Path], renames: Mapping[str, str] | None = None
) -> Evaluation:
    """One coder's labels, scored as if they were the estimate, on the time that both labelled."""
    references = [read_labels(path).renamed((), renames) for path in reference_files]
    known = [*references[0].people, *references[0].targets]
    reference = agreed([labels.renamed(known) for labels in references])
    other = read_labels(rater).renamed(known, renames)
    pairs = _rater_pairs(reference, other)
    if (pairs["estimate"] == UNSEEN).all():
        raise InputError(
            f"{rater} and the labels share no labelled time for any person. "
            "Check their times, and match their names with --rename OLD=NEW."
        )
    lone = ({*reference.targets} ^ {*other.targets}) - {*RESERVED_NAMES}
    warnings = [
        f"Only one coder uses '{name}', which so counts as disagreement. If the other calls it "
        f"something else, give --rename '{name}=NAME'."
        for name in sorted(lone)
    ]
    strangers = sorted({*reference.people} ^ {*other.people})
    warnings += [f"Only one coder labelled '{name}', who is left out." for name in strangers]
    scores = _scores(pairs, choices=len({*reference.targets, *other.targets, ELSEWHERE} - {UNSEEN}))
    scores |= {"unknown_targets": sorted(lone), "unknown_people": strangers}
    return dict(plain(scores | {"warnings": warnings, "raters": []}))


def estimates_of(frames: pd.DataFrame, fixations: bool) -> pd.DataFrame:
    """What `evaluate_frames` takes, from a table with the columns of frames.csv."""
    table = frames.reindex(columns=["time_s", "person", "probability", "p_elsewhere"])
    if fixations:  # The probabilities are about `target`.
        table = table.assign(probability=np.nan, p_elsewhere=np.nan)
    table["estimate"] = frames["fixation" if fixations else "target"].replace("", UNSEEN)
    return table[table["person"] != ""]


def _read_estimates(path: Path, fixations: bool) -> pd.DataFrame:
    column = "fixation" if fixations else "target"
    table = read_table(path, ["time_s", "person", column], TEXT)
    time_s = table.seconds("time_s")
    table.refuse(np.isnan(time_s), "time_s is empty. Give every row a time")
    columns = {key: table.numbers(key) for key in ("probability", "p_elsewhere")}
    names = {key: table.names(key, RESERVED_NAMES) for key in ("person", column)}
    return estimates_of(pd.DataFrame({"time_s": time_s, **columns, **names}), fixations)


def _unknown(name: str, kind: str, choices: Sequence[str]) -> str:
    return (
        f"The labels' '{name}' is no {kind} in the result, so those labels were not scored. "
        f"{suggestion(name, choices)} To score them, give --rename '{name}=NAME'."
    )


def _rater_pairs(reference: Labels, other: Labels) -> pd.DataFrame:
    """A row for every hundredth of a second, or every sample, that the reference labels."""
    parts = [pd.DataFrame(columns=["person", "truth", "estimate"])]
    for person in (name for name in reference.people if name in other.people):
        start_s, end_s, (truth, estimate) = compare([reference, other], person)
        ticks = np.round(end_s * _RATER_HZ) - np.round(start_s * _RATER_HZ)
        rows = np.where(end_s > start_s, ticks, 1) * ~np.isin(truth, [UNLABELLED, UNSEEN])
        estimate = np.where(estimate == UNLABELLED, UNSEEN, estimate)
        columns = {
            "truth": truth.repeat(rows.astype(int)),
            "estimate": estimate.repeat(rows.astype(int)),
        }
        parts.append(pd.DataFrame({"person": person, **columns}))
    pairs = pd.concat(parts[1:] or parts)
    return pairs.assign(seconds=1 / _RATER_HZ, probability=np.nan, p_elsewhere=np.nan)


def _headline(pairs: pd.DataFrame) -> dict[str, float]:
    scored = pairs[pairs["estimate"] != UNSEEN]
    truth, estimate = scored["truth"], scored["estimate"]
    return {
        "accuracy": metrics.accuracy(truth, estimate),
        "macro_f1": metrics.macro_f1(truth, estimate),
        "kappa": metrics.kappa(truth, estimate),
        "coverage": metrics.ratio(len(scored), len(pairs)),
        "labelled_frames": len(pairs),
        "scored_frames": len(scored),
    }


def _scores(pairs: pd.DataFrame, choices: int) -> Evaluation:
    """`pairs` has a row for each labelled frame. A person has `choices` things to look at."""
    scored = pairs[pairs["estimate"] != UNSEEN]
    correct = (scored["truth"] == scored["estimate"]).to_numpy(dtype=bool)
    people = {person: _headline(rows) for person, rows in pairs.groupby("person", sort=False)}
    by_person = pd.DataFrame(people).T[list(_HEADLINE)]
    names, counts = metrics.confusion(scored["truth"], scored["estimate"])
    probability = scored["probability"].to_numpy(dtype=float)
    stated = ~np.isnan(probability)
    return {
        "format": EVALUATION_FORMAT,
        **_headline(pairs),
        "accuracy_with_unseen": metrics.ratio(correct.sum(), len(pairs)),
        "silva_accuracy": metrics.silva_accuracy(scored["truth"], scored["estimate"], choices),
        "calibration_error": metrics.calibration_error(probability[stated], correct[stated]),
        "confusion": {"names": names, "counts": counts.astype(int)},
        "people": people,
        "person_mean": by_person.mean().to_dict(),
        "person_sd": by_person.std().to_dict(),
        "aversion": _aversion(scored),
        "total_time": _total_time(scored),
    }


def _aversion(scored: pd.DataFrame) -> dict[str, Any]:
    """Looking away from every target (Siegfried and Odobez), as decided and by threshold."""
    truth = (scored["truth"] == ELSEWHERE).to_numpy(dtype=bool)
    chance = scored["p_elsewhere"].to_numpy(dtype=float)

    def score(averted: Any) -> dict[str, float]:
        precision, recall = metrics.precision_recall(truth, np.asarray(averted, dtype=bool))
        return {"precision": precision, "recall": recall}

    thresholds = () if np.isnan(chance).all() else _AVERSION_THRESHOLDS
    curve = [{"threshold": threshold, **score(chance >= threshold)} for threshold in thresholds]
    return {**score(scored["estimate"] == ELSEWHERE), "curve": curve}


def _total_time(scored: pd.DataFrame) -> list[dict[str, Any]]:
    rows = []
    for person, own in scored.groupby("person", sort=False):
        labelled, estimated = (own.groupby(key)["seconds"].sum() for key in ("truth", "estimate"))
        for target in labelled.index.union(estimated.index):
            labelled_s, estimated_s = labelled.get(target, 0.0), estimated.get(target, 0.0)
            rows.append(
                {
                    "person": person,
                    "target": target,
                    "labelled_s": labelled_s,
                    "estimated_s": estimated_s,
                    "error_s": estimated_s - labelled_s,
                    "error_share": (estimated_s - labelled_s) / labelled.sum(),
                }
            )
    return rows
