"""Regenerate the tables of docs/estimators.md, and then the map network's experiments.

    python benchmarks/estimators.py DATA [TABLE...]

DATA holds interview/ and child_robot/. The tables are real, fitted, simulated and map_net. The
last trains networks for docs/map_net.md, which needs torch and takes many minutes.
"""

import argparse
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from vfoa_ros.core.timeline import Timeline
from vfoa_ros.inference.registry import ESTIMATORS, create_estimator
from vfoa_ros.simulation.sensor import CLEAN, NOISY, TYPICAL
from vfoa_ros.simulation.session import random_session
from vfoa_ros.study.evaluation import metrics
from vfoa_ros.study.fitting import cross_validation as fitting
from vfoa_ros.study.fitting.examples import read_examples, subjects_of
from vfoa_ros.study.inputs.labelled import load_recording

PAGE = Path(__file__).parents[1] / "docs" / "estimators.md"
MODES = {False: "offline", True: "causal"}
ROOM_SEEDS = range(100, 112)

Labelled = tuple[Timeline, dict[str, np.ndarray]]


def recorded(folders: Iterable[Path]) -> list[Labelled]:
    recordings = map(load_recording, sorted(folders))
    return [(r.timeline, {name: r.truth(name) for name in r.timeline.people}) for r in recordings]


def scores(name: str, causal: bool, sessions: Sequence[Labelled]) -> list[str]:
    """Accuracy, kappa and calibration error, pooled over frames with a gaze and a label."""
    estimator, parts = create_estimator(name), []
    for timeline, truths in sessions:
        for person, series in estimator.run(timeline, causal).items():
            has_gaze = ~np.isnan(timeline.people[person].gaze[:, 0])
            scored = (truths[person] != "") & has_gaze & (series.chosen >= 0)
            parts.append([x[scored] for x in (truths[person], series.target, series.probability)])
    truth, estimate, probability = map(np.concatenate, zip(*parts, strict=True))
    error = metrics.calibration_error(probability, truth == estimate)
    figures = metrics.accuracy(truth, estimate), metrics.kappa(truth, estimate), error
    return [f"{figure:.3f}" for figure in figures]


def variants() -> list[tuple[str, bool, str]]:
    """An estimator that treats each frame apart has one row for both modes."""
    return [
        (name, causal, f"`{name}`, {MODES[causal]}" if name in ("adaptive", "aoi") else f"`{name}`")
        for name in ESTIMATORS
        for causal in ((False, True) if name in ("adaptive", "aoi") else (True,))
    ]


def real_table(data: Path) -> list[list[str]]:
    sets = [recorded([data / "interview"]), recorded((data / "child_robot").iterdir())]
    header = ["`interview`: accuracy", "kappa", "ECE", "`child_robot`: accuracy", "kappa", "ECE"]
    return [["", *header]] + [
        [label, *scores(name, causal, sets[0]), *scores(name, causal, sets[1])]
        for name, causal, label in variants()
    ]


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
        [label, *(scores(name, causal, sessions)[0] for sessions in sets)]
        for name, causal, label in variants()
    ]


def without_errors(timeline: Timeline) -> Timeline:
    unknown = np.full(len(timeline.time_s), np.nan)
    people = {
        name: replace(series, gaze_error_deg=unknown, head_error_deg=unknown)
        for name, series in timeline.people.items()
    }
    return replace(timeline, people=people)


def write_table(name: str, rows: list[list[str]]) -> None:
    lines = [rows[0], ["---"] * len(rows[0]), *rows[1:]]
    table = "".join(f"| {' | '.join(line)} |\n" for line in lines)
    print(table, flush=True)
    before, rest = PAGE.read_text(encoding="utf-8").split(f"<!-- {name} -->\n")
    after = rest[rest.index("<!-- end -->") :]
    PAGE.write_text(f"{before}<!-- {name} -->\n{table}{after}", encoding="utf-8")


TABLES = {"real": real_table, "fitted": fitted_table, "simulated": simulated_table}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("tables", nargs="*", default=[*TABLES, "map_net"])
    arguments = parser.parse_args()
    for table_name in arguments.tables:
        if table_name in TABLES:
            write_table(table_name, TABLES[table_name](arguments.data))
        elif table_name == "map_net":
            import map_net_experiments

            map_net_experiments.write_docs(arguments.data, ["ablation", "cross_setup"])
        else:
            parser.error(f"'{table_name}' is no table. Choose from {', '.join(TABLES)}, map_net.")
