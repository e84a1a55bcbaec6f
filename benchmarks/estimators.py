"""Regenerate the tables of docs/estimators.md, and then the map network's experiments.

    python benchmarks/estimators.py DATA [TABLE...]

DATA holds interview/ and child_robot/. The tables are interview, child_robot, halves, fitted,
simulated and map_net. The last trains networks for docs/map_net.md, which needs torch and takes
many minutes.
"""

import argparse
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
from docs_tables import write_table

from vfoa_ros.core.records import ELSEWHERE
from vfoa_ros.core.timeline import Timeline
from vfoa_ros.inference.registry import ESTIMATORS, create_estimator
from vfoa_ros.simulation.sensor import CLEAN, NOISY, TYPICAL
from vfoa_ros.simulation.session import random_session
from vfoa_ros.study.evaluation import metrics
from vfoa_ros.study.fitting import cross_validation as fitting
from vfoa_ros.study.fitting.examples import read_examples, subjects_of
from vfoa_ros.study.inputs.labelled import load_recording

HEADER = ["accuracy", "kappa", "ECE", "recall of `elsewhere`", "error of a share, points"]
SHARES = ("robot", "tablet")
MODES = {False: "offline", True: "causal"}
ROOM_SEEDS = range(100, 112)

Labelled = tuple[Timeline, dict[str, np.ndarray]]


def recorded(folders: Iterable[Path]) -> list[Labelled]:
    recordings = map(load_recording, sorted(folders))
    return [(r.timeline, {name: r.truth(name) for name in r.timeline.people}) for r in recordings]


class Estimate(NamedTuple):
    """One person's frames that have a gaze and a label."""

    truth: np.ndarray
    target: np.ndarray
    probability: np.ndarray
    share_errors: list[float]
    """For each of `SHARES`: the mean probability, less the share of all labelled frames."""


def estimates(name: str, causal: bool, sessions: Sequence[Labelled]) -> list[Estimate]:
    estimator, found = create_estimator(name), []
    for timeline, truths in sessions:
        for person, series in estimator.run(timeline, causal).items():
            truth, has_gaze = truths[person], ~np.isnan(timeline.people[person].gaze[:, 0])
            scored = (truth != "") & has_gaze & (series.chosen >= 0)
            errors = [
                np.nanmean(series.probabilities[:, column]) - (truth[truth != ""] == target).mean()
                for column, target in enumerate(series.names)
                if target in SHARES
            ]
            frames = (x[scored] for x in (truth, series.target, series.probability))
            found.append(Estimate(*frames, errors))
    return found


def majority(found: Sequence[Estimate]) -> list[Estimate]:
    """Always the set's commonest label. Shares are the set's own, so this knows the labels."""
    counts = Counter(name for estimate in found for name in estimate.truth)
    ((commonest, count),), total = counts.most_common(1), counts.total()
    return [
        Estimate(
            truth,
            np.full(len(truth), commonest, dtype=object),
            np.full(len(truth), count / total),
            [counts[name] / total - (truth == name).mean() for name in SHARES if counts[name]],
        )
        for truth, *_ in found
    ]


def scores(found: Sequence[Estimate]) -> list[str]:
    """The figures of `HEADER`. The first four are pooled over frames."""
    truth, target, probability, errors = map(np.concatenate, zip(*found, strict=True))
    figures = (
        metrics.accuracy(truth, target),
        metrics.kappa(truth, target),
        metrics.calibration_error(probability, truth == target),
        (target[truth == ELSEWHERE] == ELSEWHERE).mean(),
    )
    share_error = [f"{100 * np.abs(errors).mean():.1f}"] if len(errors) else []
    return [f"{figure:.3f}" for figure in figures] + share_error


def variants() -> list[tuple[str, bool, str]]:
    """An estimator that treats each frame apart has one row for both modes."""
    return [
        (name, causal, f"`{name}`, {MODES[causal]}" if name in ("adaptive", "aoi") else f"`{name}`")
        for name in ESTIMATORS
        for causal in ((False, True) if name in ("adaptive", "aoi") else (True,))
    ]


def real_table(title: str, sessions: Sequence[Labelled]) -> list[list[str]]:
    found = {label: estimates(name, causal, sessions) for name, causal, label in variants()}
    found["the majority class"] = majority(found["`cone`"])
    rows = [[label, *scores(some)] for label, some in found.items()]
    return [[title, *HEADER][: len(rows[0])], *rows]


def interview_table(data: Path) -> list[list[str]]:
    return real_table("`interview`", recorded([data / "interview"]))


def child_robot_table(data: Path) -> list[list[str]]:
    return real_table("`child_robot`", recorded((data / "child_robot").iterdir()))


def held_out_table(data: Path) -> list[list[str]]:
    """The priors were chosen on every second child, from the first."""
    folders = list((data / "child_robot").iterdir())
    children = sorted({folder.name.split("_")[0] for folder in folders})
    rows = [["`adaptive` on `child_robot`", *HEADER]]
    for title, half in (("tuning half", children[::2]), ("other half", children[1::2])):
        sessions = recorded(folder for folder in folders if folder.name.split("_")[0] in half)
        rows.append([title, *scores(estimates("adaptive", False, sessions))])
    return rows


def fitted_table(data: Path) -> list[list[str]]:
    examples = read_examples([data / "child_robot"], (), print)
    subjects = subjects_of(examples, None)
    rows = [["after `fit`", "accuracy", "kappa", "ECE"]]
    labels = {(name, causal): label for name, causal, label in variants()}
    for name in [name for name in ESTIMATORS if name != "map_net"]:
        fitter = fitting.fitter_for(name, examples, subjects)
        for score in fitting.cross_validate(
            fitter, examples, subjects, fitting.group_folds(subjects, 5)
        ):
            if score.fitted and (name, score.causal) in labels:
                figures = score.accuracy, score.kappa, score.calibration_error
                rows.append([labels[name, score.causal], *(f"{x:.3f}" for x in figures)])
    return rows


def simulated_table(_: Path) -> list[list[str]]:
    rooms = [
        [random_session(60, s, noise) for s in ROOM_SEEDS] for noise in (CLEAN, TYPICAL, NOISY)
    ]
    sets = [[(room.timeline, room.truth) for room in some] for some in rooms]
    sets.insert(2, [(without_errors(timeline), truth) for timeline, truth in sets[1]])
    header = ["simulated: accuracy", "clean", "typical", "typical, no error columns", "noisy"]
    return [header] + [
        [label, *(scores(estimates(name, causal, sessions))[0] for sessions in sets)]
        for name, causal, label in variants()
    ]


def without_errors(timeline: Timeline) -> Timeline:
    unknown = np.full(len(timeline.time_s), np.nan)
    people = {
        name: replace(series, gaze_error_deg=unknown, head_error_deg=unknown)
        for name, series in timeline.people.items()
    }
    return replace(timeline, people=people)


TABLES = {
    "interview": interview_table,
    "child_robot": child_robot_table,
    "halves": held_out_table,
    "fitted": fitted_table,
    "simulated": simulated_table,
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("tables", nargs="*", default=[*TABLES, "map_net"])
    arguments = parser.parse_args()
    for table_name in arguments.tables:
        if table_name in TABLES:
            write_table("estimators.md", table_name, TABLES[table_name](arguments.data))
        elif table_name == "map_net":
            import map_net_experiments

            map_net_experiments.write_docs(arguments.data, ["ablation", "cross_setup"])
        else:
            parser.error(f"'{table_name}' is no table. Choose from {', '.join(TABLES)}, map_net.")
