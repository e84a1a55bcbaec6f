"""The figures of agreement, frame by frame."""

from typing import Any

import numpy as np
import pandas as pd

from vfoa_ros.core.errors import InputError
from vfoa_ros.core.limits import MAX_PEOPLE_AT_ONCE, MAX_TARGETS
from vfoa_ros.core.records import ELSEWHERE, UNSEEN
from vfoa_ros.study.evaluation import metrics

Evaluation = dict[str, Any]
"""Ready for JSON. docs/evaluation.md defines each key."""

EVALUATION_FORMAT = 1

_AVERSION_THRESHOLDS = tuple(tenths / 10 for tenths in range(1, 10))
_HEADLINE = ("accuracy", "macro_f1", "kappa", "coverage")
# The confusion table grows with the square of this.
_MAX_NAMES = MAX_TARGETS + MAX_PEOPLE_AT_ONCE


def headline(pairs: pd.DataFrame) -> dict[str, float]:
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


def frame_figures(pairs: pd.DataFrame, choices: int) -> Evaluation:
    """`pairs` has a row for each labelled frame. A person has `choices` things to look at."""
    scored = pairs[pairs["estimate"] != UNSEEN]
    if (count := len({*scored["truth"].unique(), *scored["estimate"].unique()})) > _MAX_NAMES:
        raise InputError(
            f"The labels and estimates use {count} different targets, more than the limit of "
            f"{_MAX_NAMES}. Check that the target column holds targets, and not times or notes."
        )
    correct = (scored["truth"] == scored["estimate"]).to_numpy(dtype=bool)
    people = {person: headline(rows) for person, rows in pairs.groupby("person", sort=False)}
    by_person = pd.DataFrame(people).T[list(_HEADLINE)]
    names, counts = metrics.confusion(scored["truth"], scored["estimate"])
    probability = scored["probability"].to_numpy(dtype=float)
    stated = ~np.isnan(probability)
    return {
        "format": EVALUATION_FORMAT,
        **headline(pairs),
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
