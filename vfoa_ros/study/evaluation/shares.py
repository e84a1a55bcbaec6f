"""One session's shares of time on each target, as estimated and as coded."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from vfoa_ros.core.records import UNSEEN
from vfoa_ros.study.evaluation.pairs import Pairing
from vfoa_ros.study.results.summary_file import Summary

MIN_LABELLED = 0.8
"""Labels that cover this much of a session stand for all of it."""


@dataclass(frozen=True)
class SharePair:
    person: str
    target: str
    labelled: float
    estimated: float
    low: float = np.nan
    high: float = np.nan
    """With `low`, the 90% range. Only the result's own share has one."""


def share_pairs(pairing: Pairing, summary: Summary) -> Iterator[SharePair]:
    """Answered and excluded time is in neither share. Of several coders, the mean counts."""
    for person in pairing.pairs["person"].unique():
        frames = pairing.frames[pairing.frames["person"] == person]
        targets = [name for name in pairing.known if name != person]
        undecided = ~(frames["answered"] | frames["excluded"])
        codings = [
            frames.assign(truth=labels.at(person, frames["time_s"].to_numpy()))[undecided]
            for labels in pairing.coders.values()
        ]
        codings = [coding[coding["truth"].isin(targets)] for coding in codings]
        labelled = pd.DataFrame([_shares(coding, "truth", targets) for coding in codings]).mean()
        coverage = np.mean([len(coding) for coding in codings]) / undecided.sum()
        stated = summary["people"].get(person, {}).get("targets", {})
        if coverage >= MIN_LABELLED and any(row.get("share") for row in stated.values()):
            estimated = _stated_shares(stated, frames[~frames["excluded"]], targets)
        else:
            # The stated share is of other time than the labels, or the result has none.
            coded = pd.concat(codings)
            estimated = _shares(coded[coded["estimate"] != UNSEEN], "estimate", targets).to_frame()
        for target, values in zip(targets, estimated.to_numpy().tolist(), strict=True):
            if not np.isnan(values[0]):
                yield SharePair(person, target, labelled[target], *values)


def _shares(frames: pd.DataFrame, column: str, targets: list[str]) -> "pd.Series[float]":
    seconds = frames.groupby(column)["seconds"].sum().reindex(targets, fill_value=0.0)
    return seconds / (frames["seconds"].sum() or np.nan)


def _stated_shares(
    stated: Mapping[str, Mapping[str, Any]], frames: pd.DataFrame, targets: list[str]
) -> pd.DataFrame:
    """The result's share, low and high, less the answered time, which it holds as certain."""
    table = pd.DataFrame(stated, index=["share", "share_low", "share_high"]).T.astype(float)
    table = table.reindex(targets, fill_value=0.0)
    answers = frames.assign(answer=frames["estimate"].where(frames["answered"]))
    answered = _shares(answers, "answer", targets)
    return (table.sub(answered, axis=0) / (1 - answered.sum())).clip(0, 1)
