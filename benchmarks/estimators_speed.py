"""CPU time of each estimator on a simulated session of two people, offline and live.

python benchmarks/estimators_speed.py [--minutes 30] [--targets 2] [ESTIMATOR...]
"""

import argparse
import gc
import time
import tracemalloc
from dataclasses import replace
from itertools import islice

import numpy as np

from vfoa_ros.core.records import Target
from vfoa_ros.core.timeline import TargetSeries, Timeline
from vfoa_ros.inference.registry import ESTIMATORS, create_estimator
from vfoa_ros.simulation.session import therapy_session

LIVE_FRAMES = 7200
"""Four minutes, which is longer than any estimator's memory."""


def session(minutes: float, targets: int) -> Timeline:
    timeline = therapy_session(60 * minutes, seed=0).timeline
    places = np.random.default_rng(0).uniform(-2, 2, (targets - len(timeline.targets), 3))
    toys = [Target(f"toy_{i}", place, (0.2, 0.2)) for i, place in enumerate(places)]
    added = {toy.name: TargetSeries.still(toy, len(timeline.time_s)) for toy in toys}
    return replace(timeline, targets=timeline.targets | added)


def run_s(name: str, timeline: Timeline, causal: bool) -> float:
    estimator, start = create_estimator(name), time.process_time()
    estimator.run(timeline, causal)
    return time.process_time() - start


def peak_mb(name: str, timeline: Timeline) -> float:
    estimator = create_estimator(name)
    tracemalloc.start()
    estimator.run(timeline, causal=False)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def steps_ms(name: str, timeline: Timeline) -> np.ndarray:
    estimator, times = create_estimator(name), []
    gc.freeze()  # Otherwise the slowest frame is a sweep over everything that was imported.
    for snapshot in islice(timeline.snapshots(), LIVE_FRAMES):
        start = time.process_time()
        estimator.step(snapshot)
        times.append(time.process_time() - start)
    return 1000 * np.array(times)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("estimators", nargs="*", default=list(ESTIMATORS))
    parser.add_argument("--minutes", type=float, default=30)
    parser.add_argument("--targets", type=int, default=2, help="2 or more")
    arguments = parser.parse_args()
    recording = session(arguments.minutes, arguments.targets)
    for estimator_name in arguments.estimators:
        steps = steps_ms(estimator_name, recording)
        print(
            f"{estimator_name}: offline {run_s(estimator_name, recording, False):.1f} s "
            f"in {peak_mb(estimator_name, recording):.0f} MB, "
            f"causal {run_s(estimator_name, recording, True):.1f} s, "
            f"live {steps.mean() / len(recording.people):.2f} ms per person, "
            f"frame {np.percentile(steps, 99):.1f} ms at 99% and {steps.max():.1f} ms at worst",
            flush=True,
        )
