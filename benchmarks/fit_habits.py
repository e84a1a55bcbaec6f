"""Fit the simulator's habits of looking and talking to the AMI meetings.

    python benchmarks/fit_habits.py DATA

DATA holds ami/focus.csv and ami/speech.csv. The output is the constants of
vfoa_ros/simulation/habits.py.
"""

import argparse
from pathlib import Path
from pprint import pprint

import numpy as np
import pandas as pd

PEOPLE = ["A", "B", "C", "D"]
TARGETS = [*PEOPLE, "table", "slide-screen", "whiteboard", "unspecified"]
KINDS = ["speaker", "person", "object", "elsewhere"]
SHORTEST_S = 0.04  # One video frame.


def log_normal(seconds: pd.Series) -> tuple[float, float]:
    """The median, and the standard deviation of the logarithm."""
    logs = np.log(seconds.clip(lower=SHORTEST_S))
    return round(float(np.exp(logs.mean())), 2), round(float(logs.std()), 2)


def who_speaks(speech: pd.DataFrame, meeting: str, time_s: np.ndarray) -> np.ndarray:
    """(len(time_s), 4) flags."""
    columns = []
    for person in PEOPLE:
        own = speech[(speech.meeting == meeting) & (speech.person == person)]
        started = np.searchsorted(np.sort(own.start_s), time_s, side="right")
        columns.append(started > np.searchsorted(np.sort(own.end_s), time_s, side="right"))
    return np.stack(columns, axis=1)


def choices(focus: pd.DataFrame, speech: pd.DataFrame) -> pd.DataFrame:
    """One row per look: the looker's role, the kind chosen, and how many of each kind were free."""
    rows = []
    for (meeting, person), looks in focus.groupby(["meeting", "person"]):
        own, previous = PEOPLE.index(person), None
        speaking = who_speaks(speech, meeting, looks.start_s.to_numpy())
        for look, voices in zip(looks.itertuples(), speaking, strict=True):
            role = "speaking" if voices[own] else "listening" if voices.any() else "silence"
            kinds = ["speaker" if v else "person" for v in voices] + ["object"] * 3 + ["elsewhere"]
            free = {
                t: k for t, k in zip(TARGETS, kinds, strict=True) if t not in (person, previous)
            }
            if look.target in free:
                counts = [list(free.values()).count(kind) for kind in KINDS]
                rows.append([role, free[look.target], look.end_s - look.start_s, *counts])
            previous = look.target
    return pd.DataFrame(rows, columns=["role", "kind", "dwell_s", *KINDS])


def choice_weights(looks: pd.DataFrame) -> pd.Series:
    """Luce's choice model by maximum likelihood, with the minorise-maximise iteration."""
    chosen = looks.kind.value_counts()
    free = looks[chosen.index]
    weights = pd.Series(1.0, chosen.index)
    for _ in range(100):
        weights = chosen / free.div(free @ weights, axis=0).sum()
    return weights / weights["elsewhere"]


def fit_looks(focus: pd.DataFrame, speech: pd.DataFrame) -> dict[str, dict[str, tuple]]:
    habits = {}
    for role, looks in choices(focus, speech).groupby("role"):
        weights = choice_weights(looks)
        habits[role] = {
            kind: (round(float(weights[kind]), 2), *log_normal(group.dwell_s))
            for kind, group in looks.groupby("kind")
        }
    return habits


def fit_talk(speech: pd.DataFrame) -> dict[str, object]:
    """A turn is speech that outlasts all earlier speech; the rest are interjections."""
    speech = speech.sort_values(["meeting", "start_s"])
    speech = speech.assign(length_s=speech.end_s - speech.start_s)
    within = speech.end_s < speech.groupby("meeting").end_s.cummax()
    turns, interjections = speech[~within], speech[within]
    following = turns.groupby("meeting").shift(-1).dropna()
    gaps = following.start_s - turns.end_s[following.index]
    return {
        "turn_s": log_normal(turns.length_s),
        "gap_deciles_s": tuple(gaps.quantile(np.arange(0.05, 1, 0.1)).round(2).tolist()),
        "keeps_floor": round(float((following.person == turns.person[following.index]).mean()), 2),
        "interjection_s": log_normal(interjections.length_s),
        "interjections_per_s": round(len(interjections) / float(turns.length_s.sum()), 3),
    }


def fit(data: Path) -> dict[str, object]:
    focus, speech = (pd.read_csv(data / "ami" / name) for name in ("focus.csv", "speech.csv"))
    return {"looks": fit_looks(focus, speech), "talk": fit_talk(speech)}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    pprint(fit(parser.parse_args().data), sort_dicts=False)
