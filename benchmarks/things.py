"""Holding moving things, and noticing their loss: python benchmarks/things.py DATA

The boxes are model-labelled. Each thing is followed through its clip. Then the same frames are
shown with the thing painted out from the middle on, which must be reported as a loss.
"""

import sys
import time
from dataclasses import replace
from itertools import islice
from pathlib import Path

import cv2
import numpy as np

from vfoa_ros.core.frame import Frame
from vfoa_ros.core.scene import PixelBox
from vfoa_ros.perception.things.box import ImageBox
from vfoa_ros.perception.things.nanotrack import NanoTrack
from vfoa_ros.perception.things.tracker import ThingTracker
from vfoa_ros.sources.opening import open_source

FRAMES = 176
# Clip: its first frame, and the things in that frame.
THINGS = {
    "father_daughter_toys": (
        0,
        {
            "pink toy": (215, 585, 325, 720),
            "pink toy, loose box": (165, 550, 365, 720),
            "pink toy, tight box": (220, 600, 320, 700),
            "green toy": (470, 460, 585, 630),
        },
    ),
    "group_of_six": (0, {"pizza": (1000, 470, 1080, 540), "carton": (790, 230, 930, 340)}),
    "adults_listening": (200, {"steel mug": (290, 470, 380, 560)}),
}


def painted_out(frame: Frame, box: ImageBox) -> Frame:
    small = cv2.resize(frame.color, None, fx=0.25, fy=0.25, interpolation=cv2.INTER_AREA)
    hole = np.zeros(small.shape[:2], np.uint8)
    first, last = ((box.centre + side * box.size) / 4 for side in (-0.7, 0.7))
    cv2.rectangle(hole, first.astype(int).tolist(), last.astype(int).tolist(), 1, -1)
    filled = cv2.resize(cv2.inpaint(small, hole, 3, cv2.INPAINT_TELEA), None, fx=4, fy=4)
    is_hole = hole.repeat(4, axis=0).repeat(4, axis=1)[..., None] > 0
    return replace(frame, color=np.where(is_hole, filled, frame.color))


def main(data: Path) -> None:
    cv2.setNumThreads(1)
    network = NanoTrack("cpu")
    print("| thing | held | ms a frame | lost after | reported while gone |\n|---|---|---|---|---|")
    for clip, (first, things) in THINGS.items():
        with open_source(data / f"video/{clip}.mp4") as source:
            frames = list(islice(source, first, first + FRAMES))
        for name, corners in things.items():
            box = ImageBox.of(PixelBox(*corners))
            tracker, boxes, held = ThingTracker.start(network, frames[0], box), [], []
            start_s = time.thread_time()
            for frame in frames:
                tracker.update(frame)
                boxes.append(tracker.box)
                held.append(not tracker.is_lost)
            cost_ms = 1000 * (time.thread_time() - start_s) / len(frames)

            tracker, lost = ThingTracker.start(network, frames[0], box), []
            for index, (frame, place) in enumerate(zip(frames, boxes, strict=True)):
                tracker.update(frame if index < FRAMES // 2 else painted_out(frame, place))
                lost.append(tracker.is_lost)
            gone = lost[FRAMES // 2 :]
            after = f"{gone.index(True) / 25:.1f} s" if any(gone) else "never"
            print(
                f"| {name} | {np.mean(held):.0%} | {cost_ms:.1f} | {after} | {np.mean(gone):.0%} |"
            )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
