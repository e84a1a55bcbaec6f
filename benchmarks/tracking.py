"""Who is who and where, on composed scenes, triad bags and real video.

Usage: PYTHONPATH=test python benchmarks/tracking.py DATA [scenes] [positions] [children] [videos]
SEED in the environment draws other casts for the scenes.
"""

import itertools
import math
import os
import subprocess
import sys
import tempfile
import time
from collections import Counter, defaultdict
from pathlib import Path

import cv2
import numpy as np
from support import rooms

from vfoa_ros.core.camera import Camera
from vfoa_ros.core.frame import Depth, Frame
from vfoa_ros.core.scene import Scene
from vfoa_ros.core.scene_file import load_scene
from vfoa_ros.core.settings import PerceptionSettings
from vfoa_ros.perception.photo import tracks_in_photo
from vfoa_ros.perception.positions import ADULT_FACE_HEIGHT_M
from vfoa_ros.perception.skeleton import SkeletonStage
from vfoa_ros.sources.opening import open_source

CASTS = 8
SHIRTS = (rooms.RED, rooms.BLUE, rooms.GREEN, rooms.GREY, rooms.WHITE)
ROLES = {"child": {"near": (-0.55, 0, 1.8)}, "therapist": {"near": (0.55, -0.1, 1.8)}}
TRIADS = ((1, 2), (3, 4), (5, 6), (7, 8), (9, 1))
# Depth images, the end of the colour image's name, the depth's unit, and the focal length.
RGBD = (
    ("screen_gaze/*depth.png", "rgb.jpg", 0.001, 597.8),
    ("tum_two_men/depth.png", "color.png", 0.0002, 537.0),
)


def scenes(data: Path) -> None:
    rng = np.random.default_rng(int(os.environ.get("SEED", "7")))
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


def positions(data: Path) -> None:
    errors_m = []
    for seed, people in enumerate(TRIADS):
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch) / "triad"
            tool = data.parent / "tools/make_triad_bag.py"
            options = ["--seconds", 12, "--seed", seed, "--people", *people]
            subprocess.run([sys.executable, tool, folder, *map(str, options)], check=True)
            scene = load_scene(folder / "scene.yaml")
            stage = SkeletonStage(scene, PerceptionSettings())
            for frame in open_source(str(folder / "bag"), scene):
                for person in (track.person for track in stage.process(frame).tracks):
                    if person.position is not None:
                        errors_m.append(math.dist(person.position, scene.people[person.name].near))
    print(
        f"With depth: mean {100 * np.mean(errors_m):.1f} cm, largest {100 * max(errors_m):.1f} cm"
    )

    for pattern, color, metres_per_unit, focal in RGBD:
        ratios = []
        for path in sorted((data / "rgbd").glob(pattern)):
            depth = Depth(cv2.imread(str(path), cv2.IMREAD_UNCHANGED), metres_per_unit)
            image = cv2.imread(str(path.with_name(path.name.replace("depth.png", color))))
            height, width = image.shape[:2]
            camera = Camera(width, height, focal, focal, width / 2, height / 2)
            frames = (Frame(0, image, camera), Frame(0, image, camera, depth))
            guessed, measured = (
                tracks_in_photo(frame, PerceptionSettings(), bodies=False)
                .tracks[0]
                .person.position[2]
                for frame in frames
            )
            ratios.append(guessed / measured)
        print(f"Without depth, {pattern}: {np.mean(ratios):.2f} of the measured distance")


def children(data: Path) -> None:
    """How far behind an adult a child is placed who sits beside them, without depth or a scene."""
    print("| head size | distance | with an adult's head | placed |\n|---|---|---|---|")
    for (scale, y), z in itertools.product(((0.72, 0.25), (0.8, 0.15), (1.0, -0.1)), (2, 3)):
        gaps_m = []
        for young, old in TRIADS:
            actors = {
                "child": rooms.Actor(young, rooms.seated(-0.35, y, z), scale=scale, pan=-15),
                "adult": rooms.Actor(old, rooms.seated(0.35, -0.1, z), pan=15),
            }
            frame, _ = rooms.render(data, actors, 0, with_depth=False)
            tracks = tracks_in_photo(frame, PerceptionSettings(), bodies=False).tracks
            pair = sorted(tracks, key=lambda track: track.person.pixel)
            as_adults = [ADULT_FACE_HEIGHT_M * t.face.focal_px / t.face.box[3] for t in pair]
            gaps_m.append(-np.diff([as_adults, [t.person.position[2] for t in pair]]).ravel())
        as_adult_m, placed_m = np.mean(gaps_m, axis=0)
        print(f"| {scale} | {z} m | {as_adult_m:.2f} m | {placed_m:.2f} m |")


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
    parts = {"scenes": scenes, "positions": positions, "children": children, "videos": videos}
    for name in sys.argv[2:] or parts:
        parts[name](Path(sys.argv[1]).resolve())
        print()
