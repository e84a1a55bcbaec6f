"""How well estimated shares agree with coded ones over sessions (Bland and Altman, 1986)."""

from typing import Any

import numpy as np
import pandas as pd

from vfoa_ros.core.geometry import Array
from vfoa_ros.study.evaluation.metrics import icc

_LIMITS_SD = 1.96
_RESAMPLES = 500
_MIN_CHILDREN_TO_RESAMPLE = 5
# A coded change smaller than this has no sign worth agreeing with.
MIN_CHANGE = 0.05
_BOTH = ["labelled", "estimated"]


def target_validity(shares: pd.DataFrame) -> list[dict[str, Any]]:
    """`shares` has a row for each session, person and target, the earliest session first."""
    return [
        {"person": person, "target": target, **_of_target(rows)}
        for (person, target), rows in shares.groupby(["person", "target"], sort=False)
        if rows[_BOTH].to_numpy().any()
    ]


def changes_of(rows: pd.DataFrame) -> pd.DataFrame:
    """Each session's shares less those of the same child's session before; NaN for the first."""
    return rows.groupby("child")[_BOTH].diff()


def _of_target(rows: pd.DataFrame) -> dict[str, Any]:
    ranged = rows.dropna(subset=["low", "high"])
    # Shares are stored to six decimals.
    holds = ranged["labelled"].between(ranged["low"] - 1e-6, ranged["high"] + 1e-6)
    changes = changes_of(rows).dropna()
    clear = changes[changes["labelled"].abs() >= MIN_CHANGE]
    return {
        **_agreement(rows),
        "labelled_mean": rows["labelled"].mean(),
        "icc_interval": _icc_interval(rows),
        "ranges": {
            "count": len(ranged),
            "hold": holds.mean(),
            "mean_width": (ranged["high"] - ranged["low"]).mean(),
        },
        "groups": {group: _agreement(own) for group, own in rows.groupby("group")},
        "changes": {
            **_agreement(changes),
            "clear": len(clear),
            "same_sign": (clear["labelled"] * clear["estimated"] > 0).mean(),
        },
    }


def _agreement(rows: pd.DataFrame) -> dict[str, Any]:
    errors = rows["estimated"] - rows["labelled"]
    bias, reach = errors.mean(), _LIMITS_SD * errors.std()
    return {
        "count": len(rows),
        "bias": bias,
        "limits": [bias - reach, bias + reach],
        "mean_error": errors.abs().mean(),
        "icc": icc(rows[_BOTH]),
    }


def _icc_interval(rows: pd.DataFrame) -> Array:
    """A 95% bootstrap interval. It draws whole children, whose sessions are not independent."""
    by_child = rows.groupby(rows["child"].fillna(rows["session"]))
    children = [sessions[_BOTH].to_numpy() for _, sessions in by_child]
    if len(children) < _MIN_CHILDREN_TO_RESAMPLE:
        return np.full(2, np.nan)
    draws = np.random.default_rng(0).integers(len(children), size=(_RESAMPLES, len(children)))
    values = [icc(np.concatenate([children[index] for index in draw])) for draw in draws]
    return np.asarray(pd.Series(values).quantile([0.025, 0.975]))
