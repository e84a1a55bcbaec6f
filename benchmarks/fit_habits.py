"""Fit the simulator's habits of looking and talking to the AMI meetings.

    python benchmarks/fit_habits.py DATA

DATA holds ami/focus.csv and ami/speech.csv. The output is the constants of
vfoa_ros/simulation/habits.py, and a comparison of AMI with a simulated meeting.
"""

import argparse
from itertools import pairwise
from pathlib import Path
from pprint import pprint

import numpy as np
import pandas as pd

from vfoa_ros.core.scene import Scene
from vfoa_ros.simulation.looks import free_looks
from vfoa_ros.simulation.room import seated_room
from vfoa_ros.simulation.signals import RATE_HZ, frames_in
from vfoa_ros.simulation.talk import conversation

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


def read_ami(data: Path) -> tuple[pd.DataFrame, pd.DataFrame]:
    return pd.read_csv(data / "ami" / "focus.csv"), pd.read_csv(data / "ami" / "speech.csv")


def simulated_meeting(seconds: float) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Four people and three objects, as in AMI, in AMI's two tables."""
    rng = np.random.default_rng(0)
    objects = {name: {"position": (x, 0.3, 0)} for x, name in enumerate(TARGETS[4:7], start=-1)}
    scene = Scene.model_validate({"people": dict.fromkeys(PEOPLE), "targets": objects})
    room = seated_room(rng, scene, frames_in(seconds))
    speaking = conversation(rng, room.present & (np.arange(7) < 4))
    focus, speech = [], []
    for index, person in enumerate(PEOPLE):
        looks = free_looks(rng, room, index, speaking)
        starts = np.flatnonzero(looks.starts)
        for start, end in pairwise(starts):
            focus.append((person, start / RATE_HZ, end / RATE_HZ, TARGETS[looks.target[start]]))
        edges = np.flatnonzero(np.diff(speaking[:, index], prepend=False, append=False))
        speech += [(person, *spurt) for spurt in edges.reshape(-1, 2) / RATE_HZ]
    columns = ["person", "start_s", "end_s"]
    tables = (
        pd.DataFrame(focus, columns=[*columns, "target"]),
        pd.DataFrame(speech, columns=columns),
    )
    return tables[0].assign(meeting="simulated"), tables[1].assign(meeting="simulated")


def describe(focus: pd.DataFrame, speech: pd.DataFrame) -> dict[str, float]:
    """Figures that the fit does not aim at, from five samples a second."""
    at_person, at_speaker = [], []
    for (meeting, person), looks in focus.groupby(["meeting", "person"]):
        time_s = np.arange(looks.start_s.min(), looks.end_s.max(), 0.2)
        targets = looks.target.to_numpy()[np.searchsorted(looks.start_s, time_s, side="right") - 1]
        looked_at = targets[:, None] == np.array(PEOPLE)
        voices = who_speaks(speech, meeting, time_s)
        listens = voices.any(axis=1) & ~voices[:, PEOPLE.index(person)]
        at_person += looked_at.any(axis=1).tolist()
        at_speaker += (looked_at & voices).any(axis=1)[listens & looked_at.any(axis=1)].tolist()
    return {
        "median look (s)": float((focus.end_s - focus.start_s).median()),
        "share of time on people": float(np.mean(at_person)),
        "listeners' time on people that goes to a speaker": float(np.mean(at_speaker)),
    }


def fit(focus: pd.DataFrame, speech: pd.DataFrame) -> dict[str, object]:
    return {"looks": fit_looks(focus, speech), "talk": fit_talk(speech)}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    ami = read_ami(parser.parse_args().data)
    pprint(fit(*ami), sort_dicts=False)
    print(
        pd.DataFrame(
            {"AMI": describe(*ami), "simulated": describe(*simulated_meeting(3600))}
        ).round(2)
    )
