"""The time that each stage takes on a recording."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import Any

from vfoa_ros.attention.fixations import FixationTracker
from vfoa_ros.core.errors import InputError
from vfoa_ros.core.frame import Frame
from vfoa_ros.core.scene import Scene
from vfoa_ros.core.settings import PerceptionSettings
from vfoa_ros.inference.registry import create_estimator
from vfoa_ros.perception.frame_stage import FrameStage
from vfoa_ros.perception.gaze.stage import GazeStage
from vfoa_ros.perception.head_pose.stage import HeadPoseStage
from vfoa_ros.perception.pipeline import perceive
from vfoa_ros.sources.opening import open_source


@dataclass(frozen=True)
class StageTimer:
    recording: Path
    scene: Scene
    hfov_deg: float | None
    settings: PerceptionSettings
    estimator: str | None
    frames: int

    def stage_times_ms(self) -> dict[str, list[float]]:
        """Each frame's time in each stage, the stages taking turns."""
        began_s = time.process_time()
        count = sum(1 for _ in self._frames())
        if not count:
            raise InputError(f"{self.recording} has no frames. Give another recording.")
        # Decoding runs ahead in a thread, so only its mean cost in CPU time can be told.
        times = {"decode": [1e3 * (time.process_time() - began_s) / count] * count}
        stages: dict[str, Callable[[Any], Any]] = {
            "skeleton": FrameStage(self.scene, self.settings).process,
            "head_pose": HeadPoseStage(self.settings).process,
            "gaze": GazeStage(self.settings).process,
            **self._later_stages(),
        }
        value: Any
        for value in self._frames():
            for name, stage in stages.items():
                began_s = time.perf_counter()
                value = stage(value)
                times.setdefault(name, []).append(1e3 * (time.perf_counter() - began_s))
        return times

    def frames_per_second(self) -> float:
        """As `vfoa analyze` runs them, from the first result on, so without loading the models."""
        infer, attend = self._later_stages().values()
        done_s = []
        for _, _, snapshot in perceive(self._frames(), self.scene, self.settings):
            attend(infer(snapshot))
            done_s.append(time.perf_counter())
        return (len(done_s) - 1) / max(done_s[-1] - done_s[0], 1e-9)

    def _later_stages(self) -> dict[str, Callable[[Any], Any]]:
        estimator, tracker = create_estimator(self.estimator), FixationTracker()
        return {
            "inference": lambda room: (
                room.stamp_ns,
                estimator.step(replace(room, targets=self.scene.targets_in(room))),
            ),
            "attention": lambda stamped: tracker.step(*stamped),
        }

    def _frames(self) -> Iterator[Frame]:
        with open_source(self.recording, self.scene, self.hfov_deg) as source:
            yield from islice(source, self.frames)
