"""Who is who and where, on composed scenes, triad bags and real video.

Usage: PYTHONPATH=test python benchmarks/tracking.py DATA [scenes] [triads] [videos]
"""

import subprocess
import sys
import tempfile
import time
from collections import Counter, defaultdict
from pathlib import Path

import cv2
import numpy as np
import pandas as pd
from support import rooms

from vfoa_ros import api
from vfoa_ros.core.scene import Scene
from vfoa_ros.core.scene_file import load_scene
from vfoa_ros.core.settings import PerceptionSettings
from vfoa_ros.perception.skeleton import SkeletonStage
from vfoa_ros.sources.opening import open_source

CASTS = 8
SHIRTS = (rooms.RED, rooms.BLUE, rooms.GREEN, rooms.GREY, rooms.WHITE)
ROLES = {"child": {"near": (-0.55, 0, 1.8)}, "therapist": {"near": (0.55, -0.1, 1.8)}}
TRIADS = ((1, 2), (3, 4), (5, 6), (7, 8), (9, 1))


def scenes(data: Path) -> None:
    rng = np.random.default_rng(7)
    totals: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for cast in range(CASTS):
        people = (rng.permutation(9)[:3] + 1).tolist()
        clothes = "distinct" if cast < CASTS // 2 else "own"
        shirts = [SHIRTS[i] if clothes == "distinct" else None for i in rng.permutation(5)[:3]]
        for story, (actors, end_s) in rooms.storylines(people, shirts).items():
            stage = SkeletonStage(Scene(people=ROLES), PerceptionSettings())
            rows = rooms.play(stage, data, actors, end_s, with_depth=cast % 2 == 0)
            totals[clothes, story].update(rooms.score(rows, ROLES))
    print(
        "| clothes | scene | visible frames | lost | on the wrong person |\n|---|---|---|---|---|"
    )
    for (clothes, story), counts in totals.items():
        lost = counts["lost"] / counts["visible"]
        print(f"| {clothes} | {story} | {counts['visible']} | {lost:.1%} | {counts['swapped']} |")


def triads(data: Path) -> None:
    print("| people | seed | labelled frames right | largest position error |\n|---|---|---|---|")
    for seed, people in enumerate(TRIADS):
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch) / "triad"
            tool = data.parent / "tools/make_triad_bag.py"
            options = ["--seed", seed, "--people", *people]
            subprocess.run([sys.executable, tool, folder, *map(str, options)], check=True)
            frames, scene = api.analyze(folder).frames, load_scene(folder / "scene.yaml")
            labels = pd.read_csv(folder / "labels.csv")
        scored = frames.merge(labels, on="person", suffixes=("", "_label"))
        time_s = scored.time_s + 0.001
        scored = scored[(time_s >= scored.start_s) & (time_s < scored.end_s)]
        right = (scored.target.astype(str) == scored.target_label).mean()
        places = np.array([scene.people[name].near for name in frames.person])
        error_m = np.nanmax(np.linalg.norm(frames[["x", "y", "z"]].to_numpy() - places, axis=1))
        print(f"| {people[0]}, {people[1]} | {seed} | {right:.3f} | {100 * error_m:.1f} cm |")


def videos(data: Path) -> None:
    cv2.setNumThreads(1)
    print(
        "| video | model set | share of frames, by person | CPU ms per frame |\n|---|---|---|---|"
    )
    for path in sorted((data / "video").glob("*.mp4")):
        for model_set in ("default", "mediapipe"):
            stage = SkeletonStage(Scene(), PerceptionSettings(model_set=model_set))
            seen: Counter[str] = Counter()
            costs = []
            for frame in open_source(str(path), Scene()):
                start = time.thread_time()
                tracks = stage.process(frame).tracks
                costs.append(time.thread_time() - start)
                seen.update(t.person.name for t in tracks if t.person.position is not None)
            shares = ", ".join(f"{count / len(costs):.2f}" for count in seen.values()) or "nobody"
            print(f"| {path.stem} | {model_set} | {shares} | {1000 * np.mean(costs):.1f} |")


if __name__ == "__main__":
    parts = {"scenes": scenes, "triads": triads, "videos": videos}
    for name in sys.argv[2:] or parts:
        parts[name](Path(sys.argv[1]).resolve())
        print()
