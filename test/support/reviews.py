"""Small results to review, with a video whose pictures tell their own time."""

from dataclasses import replace

import numpy as np
from support.study import PLACES, person_looking
from support.videos import write_video

from vfoa_ros.core.camera import Camera
from vfoa_ros.core.records import Mark, Snapshot
from vfoa_ros.core.scene import Scene
from vfoa_ros.core.timeline import Timeline
from vfoa_ros.inference.registry import create_estimator
from vfoa_ros.study.analysis import analyze_timeline
from vfoa_ros.study.inputs.loaded import Origin
from vfoa_ros.study.results.writer import write_results

CAMERA = Camera.from_hfov(200, 112)
CHILD = "r" * 50 + "t" * 50 + "s" * 50 + "." * 50
"""Ten frames a second."""
SCENE = Scene(
    camera={"rotation_deg": 0},
    people={"child": {}, "therapist": {}},
    targets={name: {"position": PLACES[name]} for name in ("robot", "screen")},
)


def clock_video(path):
    """20 s in which a white line moves right by ten pixels a second."""
    pictures = np.zeros((CAMERA.width, CAMERA.height, CAMERA.width, 3), np.uint8)
    pictures[range(CAMERA.width), :, range(CAMERA.width)] = 255
    return write_video(path, range(0, 20_000, 100), list(pictures))


def write_result(folder, source="frames.csv", child=CHILD):
    def person(name, letter):
        return replace(person_looking(name, letter), pixel=tuple(CAMERA.project(PLACES[name])))

    timeline = Timeline.from_snapshots(
        Snapshot(
            frame * 10**8,
            (person("child", letter), person("therapist", "c")),
            SCENE.placed_targets(),
        )
        for frame, letter in enumerate(child)
    )
    marks = [Mark(9 * 10**9, "prompt", "Look <here>", "child", "screen")]
    origin = Origin(folder.name, str(source))
    analysis = analyze_timeline(timeline, SCENE, create_estimator(None), marks=marks, origin=origin)
    write_results(analysis, folder)
    return folder
