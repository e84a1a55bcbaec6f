"""Regenerate the tables of docs/map_net.md.

    python benchmarks/map_net_experiments.py DATA [TABLE...]

DATA holds interview/. All tables together take about ten minutes of one core.
"""

import argparse
import tempfile
import time
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path

import numpy as np
import torch
from docs_tables import write_table

from vfoa_ros.core.records import ELSEWHERE
from vfoa_ros.inference.cone import Cone
from vfoa_ros.inference.estimator import ViewEstimator
from vfoa_ros.inference.gaussian import Gaussian
from vfoa_ros.inference.map_net.estimator import MapNet, arg_max_rule
from vfoa_ros.inference.maps import features_of
from vfoa_ros.inference.view import View, view_of_rows
from vfoa_ros.simulation.sensor import CLEAN, NOISY, TYPICAL
from vfoa_ros.simulation.session import random_session, therapy_session
from vfoa_ros.study.evaluation.metrics import accuracy, macro_f1
from vfoa_ros.study.fitting.baselines import fit_gaussian
from vfoa_ros.study.fitting.examples import example_of
from vfoa_ros.study.inputs.labelled import load_recording
from vfoa_ros.training.map_net.examples import SetUp, simulated_examples
from vfoa_ros.training.map_net.export import export_network
from vfoa_ros.training.map_net.training import new_network, rooms_for, train

STEPS = 1000
TEST_ROOMS = 30
INTERVIEWS: SetUp = (CLEAN, "interview")
MEETINGS: SetUp = (TYPICAL, "meeting")
BOTH = (INTERVIEWS, MEETINGS)
SOURCES = {"interviews": (INTERVIEWS,), "meetings": (MEETINGS,), "both": BOTH}
ABLATIONS = {
    "all five": (),
    "head, gaze": ("visual_saliency", "audio_saliency", "speaking"),
    "only the scene": ("head", "gaze"),
    "no gaze": ("gaze",),
    "no head": ("head",),
    "no audio": ("audio_saliency", "speaking"),
}
SCORE_COLUMNS = ["interviews: accuracy", "F1", "meetings: accuracy", "F1"]

Subject = tuple[View, np.ndarray]


class ArgMaxAlone(ViewEstimator):
    """The paper's decision, which takes no notice of how high the peak is."""

    def __init__(self, network: MapNet) -> None:
        super().__init__()
        self.network = network

    def filter(self, view: View) -> np.ndarray:
        features, network = features_of(view), self.network
        chosen = arg_max_rule(network.focus_maps(features), features, network.threshold_deg)
        return np.eye(len(view.names) + 1)[chosen]


@cache
def trained(
    set_ups: tuple[SetUp, ...], augment: bool, blind_to: tuple[str, ...] = (), width: int = 16
) -> MapNet:
    network = new_network(width, seed=0)
    network.blind_to(blind_to)
    train(network, simulated_examples(rooms_for(STEPS), 0, set_ups), STEPS, augment=augment)
    with tempfile.TemporaryDirectory() as folder:
        export_network(network, path := Path(folder) / "network.onnx")
        return MapNet(path)


@cache
def simulated_subjects(noise, layout=None) -> list[Subject]:
    """Two frames a second of everyone, in rooms that no network trains on."""
    sessions = (random_session(60, seed, noise, layout) for seed in range(TEST_ROOMS))
    return [
        seen(view_of_rows(session.timeline, person, slice(None, None, 15)), truth[::15])
        for session in sessions
        for person, truth in session.truth.items()
    ]


def real_subjects(data: Path) -> list[Subject]:
    recording = load_recording(data / "interview")
    timeline = recording.timeline
    return [seen(view_of_rows(timeline, name), recording.truth(name)) for name in timeline.people]


def seen(view: View, truth: np.ndarray) -> Subject:
    scored = view.seen & (truth != "")
    return view.rows(scored), truth[scored]


def scores(estimator: ViewEstimator, subjects: Iterable[Subject]) -> np.ndarray:
    """Accuracy and macro F1, a row for each subject."""
    rows = []
    for view, truth in subjects:
        if len(view):
            names = np.array([*view.names, ELSEWHERE], dtype=object)
            estimate = names[estimator.filter(view).argmax(axis=1)]
            rows.append((accuracy(truth, estimate), macro_f1(truth, estimate)))
    return np.array(rows)


def paper_columns(estimator: ViewEstimator) -> list[str]:
    cells = []
    for set_up in BOTH:
        right, f1 = scores(estimator, simulated_subjects(*set_up)).T
        cells += [f"{right.mean():.2f} ± {right.std():.2f}", f"{f1.mean():.2f}"]
    return cells


def accuracy_columns(estimator: ViewEstimator, data: Path) -> list[str]:
    sets = [real_subjects(data), *map(simulated_subjects, (CLEAN, TYPICAL, NOISY))]
    return [f"{scores(estimator, subjects)[:, 0].mean():.3f}" for subjects in sets]


def cost_columns(estimator: MapNet) -> list[str]:
    """CPU milliseconds per person and frame, drawing and read-out included; the best of three."""
    timeline = therapy_session(20, 0).timeline
    snapshots = list(timeline.snapshots())
    count = sum(int(view_of_rows(timeline, name).seen.sum()) for name in timeline.people)
    cells = []
    for work in (
        lambda: list(map(estimator.step, snapshots)),
        lambda: estimator.run(timeline, True),
    ):
        seconds = []
        for _ in range(3):
            start = time.process_time()
            work()
            seconds.append(time.process_time() - start)
        cells.append(f"{1e3 * min(seconds) / count:.2f}")
    return cells


ACCURACY_COLUMNS = ["`interview` (real)", "simulated: clean", "typical", "noisy"]


def shipped_table(data: Path) -> list[list[str]]:
    estimators = {
        "`map_net`": MapNet(),
        "the arg-max rule alone": ArgMaxAlone(MapNet()),
        "`cone`": Cone(),
    }
    rows = [[name, *accuracy_columns(estimator, data)] for name, estimator in estimators.items()]
    return [["accuracy", *ACCURACY_COLUMNS], *rows]


def width_table(data: Path) -> list[list[str]]:
    rows = []
    for width in (4, 8, 16, 32):
        count = sum(weights.numel() for weights in new_network(width, 0).parameters())
        network = trained((), True, width=width)
        alone = scores(ArgMaxAlone(network), real_subjects(data))[:, 0].mean()
        cells = [*cost_columns(network), *accuracy_columns(network, data), f"{alone:.3f}"]
        rows.append([str(width), f"{count:,}", *cells])
    header = ["width", "weights", "live (ms)", "offline (ms)", *ACCURACY_COLUMNS]
    return [[*header, "`interview`, arg-max alone"], *rows]


def ablation_table() -> list[list[str]]:
    rows = [[name, *paper_columns(trained(BOTH, True, cut))] for name, cut in ABLATIONS.items()]
    return [["maps (simulated)", *SCORE_COLUMNS], *rows]


def cross_setup_table() -> list[list[str]]:
    rows = [
        [name, "yes" if augment else "no", *paper_columns(trained(set_ups, augment, ()))]
        for name, set_ups in SOURCES.items()
        for augment in (False, True)
    ]
    return [["trained on (simulated)", "augmented", *SCORE_COLUMNS], *rows]


def baseline_table() -> list[list[str]]:
    rows = []
    for name, set_ups in SOURCES.items():
        seeds = range(TEST_ROOMS, 3 * TEST_ROOMS)
        sessions = [random_session(40, seed, *set_ups[seed % len(set_ups)]) for seed in seeds]
        examples = [example_of("", s.timeline, *item) for s in sessions for item in s.truth.items()]
        rows.append([name, *paper_columns(Gaussian(fit_gaussian(examples)))])
    return [["`gaussian` fitted on (simulated)", *SCORE_COLUMNS], *rows]


def write_docs(data: Path, only: Sequence[str] = ()) -> None:
    torch.set_num_threads(1)
    tables = {
        "shipped": lambda: shipped_table(data),
        "width": lambda: width_table(data),
        "ablation": ablation_table,
        "cross_setup": cross_setup_table,
        "baseline": baseline_table,
    }
    for name in only or tables:
        write_table("map_net.md", name, tables[name]())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("tables", nargs="*", help="shipped, width, ablation, cross_setup, baseline")
    arguments = parser.parse_args()
    write_docs(arguments.data, arguments.tables)
