"""The off-task signal and the calibration action, replayed causally against human raters.

python benchmarks/off_task.py DATA/child_robot

A call is a moment at which a rule would make the robot speak. A lapse is 3 s or more that the
raters labelled `elsewhere`; it is caught by a call within it.
"""

import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

import numpy as np

from vfoa_ros.attention.fixations import FixationTracker
from vfoa_ros.attention.off_task import OffTaskDetector
from vfoa_ros.attention.steady_look import SteadyLookFinder
from vfoa_ros.core.geometry import Array
from vfoa_ros.core.records import ELSEWHERE, Answer, Snapshot
from vfoa_ros.core.timeline import FocusSeries
from vfoa_ros.inference.answers.attention import PersonAttention
from vfoa_ros.inference.registry import create_estimator
from vfoa_ros.study.inputs.labelled import load_recording

CHILD, ROBOT = "child", "robot"
LAPSE_S = 2.95  # From its first frame to its last.
ANSWERS = 12
GOAL_FRAMES = 60


def signal_calls(rooms: list[Snapshot], focus: FocusSeries) -> Iterator[int]:
    detector = OffTaskDetector(ROBOT)
    for frame, (room, row) in enumerate(zip(rooms, focus.probabilities.tolist(), strict=True)):
        was_off_task = detector.is_off_task
        distribution = dict(zip(focus.names, row, strict=True)) if focus.chosen[frame] >= 0 else {}
        detector.step(room.stamp_ns, room.people[0], distribution)
        if detector.is_off_task and not was_off_task:
            yield frame


def timer_calls(rooms: list[Snapshot], focus: FocusSeries) -> Iterator[int]:
    """After every 3 s without a fixation."""
    tracker, since_ns = FixationTracker(), rooms[0].stamp_ns
    for frame, (room, target) in enumerate(zip(rooms, focus.target, strict=True)):
        if tracker.step_targets(room.stamp_ns, {CHILD: target})[0][CHILD] != ELSEWHERE:
            since_ns = room.stamp_ns
        elif room.stamp_ns - since_ns >= 3e9:
            since_ns = room.stamp_ns
            yield frame


def scored(calls: list[int], truth: list[str], time_s: Array) -> Counter[str]:
    runs = (list(run) for _, run in groupby(range(len(truth)), truth.__getitem__))
    lapses = [
        set(run) for run in runs if truth[run[0]] == ELSEWHERE and np.ptp(time_s[run]) >= LAPSE_S
    ]
    counts = Counter(truth[frame] for frame in calls)
    counts.update(calls=len(calls), lapses=len(lapses))
    counts["caught"] = sum(not lapse.isdisjoint(calls) for lapse in lapses)
    return counts


def calibrations(rooms: list[Snapshot], truth: list[str]) -> Counter[str]:
    """A 2 s goal for the robot, in each stretch of that length in which the label is constant."""
    counts: Counter[str] = Counter()
    for start in range(0, len(rooms) - GOAL_FRAMES, 5 * GOAL_FRAMES):
        labels = set(truth[start : start + GOAL_FRAMES])
        if len(labels) == 1 and (label := labels.pop()):
            finder = SteadyLookFinder(CHILD, ROBOT)
            looks = (finder.step(room, 0.0) for room in rooms[start : start + GOAL_FRAMES])
            kind = "on" if label == ROBOT else "off"
            counts[kind] += 1
            counts[f"{kind} accepted"] += any(look and look.is_plausible for look in looks)
    return counts


def main(data: Path) -> None:
    totals: defaultdict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    goals: Counter[str] = Counter()
    for folder in sorted(data.glob("c*")):
        recording = load_recording(folder)
        timeline, truth = recording.timeline, recording.truth(CHILD).tolist()
        rooms, plain = list(timeline.snapshots()), create_estimator().run(timeline, True)[CHILD]
        asked = ((np.arange(ANSWERS) + 0.5) / ANSWERS * len(rooms)).astype(int)
        answers = [Answer(timeline.time_s[i], CHILD, truth[i]) for i in asked if truth[i]]
        taught = PersonAttention.of(timeline, CHILD, plain).given(answers).focus(causal=True)
        half = "tuned on" if int(folder.name[1:3]) % 2 else "held out"
        for rule, calls in {
            "3 s timer": timer_calls(rooms, plain),
            "off_task": signal_calls(rooms, plain),
            f"off_task, {ANSWERS} answers": signal_calls(rooms, taught),
        }.items():
            counts = scored(list(calls), truth, timeline.time_s)
            totals[half, rule].update(counts)
            totals["all", rule].update(counts)
        goals.update(calibrations(rooms, truth))
    print("| children | rule | calls | on the robot | elsewhere | lapses caught |")
    for (half, rule), n in sorted(totals.items()):
        shares = (f"{n[label]} ({n[label] / n['calls']:.0%})" for label in (ROBOT, ELSEWHERE))
        cells = half, rule, n["calls"], *shares, f"{n['caught']} of {n['lapses']}"
        print("|", " | ".join(map(str, cells)), "|")
    for kind in ("on", "off"):
        print(f"Calibration, child {kind} the robot: {goals[f'{kind} accepted']} of {goals[kind]}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
