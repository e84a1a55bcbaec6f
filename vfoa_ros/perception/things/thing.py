"""One target that the scene gives as boxes."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from vfoa_ros.core.frame import Frame
from vfoa_ros.core.geometry import Vector, unit
from vfoa_ros.core.records import Target
from vfoa_ros.core.scene import TargetSpec
from vfoa_ros.perception.positions import depth_at
from vfoa_ros.perception.things.box import ImageBox
from vfoa_ros.perception.things.distance import PRIOR_SPREAD, PriorDepth
from vfoa_ros.perception.things.nanotrack import NanoTrack
from vfoa_ros.perception.things.tracker import ThingTracker

_MEASURED_SPREAD = 0.03
# For a thing that moves, a typed position or an earlier measurement only suggests the distance.
SUGGESTED_SPREAD = 0.15
# A thing that moves goes along with the people who handle it.
_MOVING_MEMORY_S = 2.0
# Times in a scene are rounded.
AT_SLACK_S = 0.005


def lost_alert(name: str) -> str:
    return (
        f"{name} was lost from the picture, and is no target meanwhile. If it still shows, add a "
        "box for it under `later` in the scene."
    )


class Thing:
    """A still one is there from the start. One that moves is there from its first box on."""

    def __init__(self, name: str, spec: TargetSpec, network: NanoTrack | None) -> None:
        """`network` is for a thing that moves."""
        self.name = name
        self._spec, self._boxes, self._network = spec, spec.boxes, network
        self._boxes_taken = 0
        self._tracker: ThingTracker | None = None
        self._prior = PriorDepth(_MOVING_MEMORY_S if spec.moves else math.inf)
        self._point: Vector | None = None
        """On the thing's ray, at a depth of one metre."""
        self._size = np.zeros(2)
        """At that depth."""
        self._depth_m = spec.position[2] if spec.position and spec.position[2] > 0 else None
        self._is_measured = False
        self.alert: str | None = None

    def update(
        self, frame: Frame, time_s: float, elapsed_s: float, people: Sequence[Vector]
    ) -> Target | None:
        due = sum(timed.at_s <= time_s + AT_SLACK_S for timed in self._boxes)
        if due > self._boxes_taken or (self._point is None and not self._spec.moves):
            self._boxes_taken = due
            self._take(frame, ImageBox.of(self._boxes[max(due - 1, 0)].box))
        elif self._tracker is not None:
            self._tracker.update(frame)
            self.alert = lost_alert(self.name) if self._tracker.is_lost else None
            self._aim(frame, self._tracker.box)
        if self._point is None or self.alert:
            return None
        if due and (self._spec.moves or not self._is_measured):
            self._measure(frame, self._point)
        self._prior.add(unit(self._point), people, elapsed_s)
        depth_m, spread = self._prior.metres, PRIOR_SPREAD
        if self._depth_m is not None:
            depth_m = self._depth_m
            spread = _MEASURED_SPREAD if self._is_measured else SUGGESTED_SPREAD
        width, height = (self._size * depth_m).tolist()
        size = self._spec.size if "size" in self._spec.model_fields_set else (width, height)
        return Target(self.name, self._point * depth_m, size, distance_spread=spread)

    def forget_depth(self) -> None:
        if self._is_measured:
            self._depth_m, self._is_measured = None, False

    def saved(self) -> dict[str, Any]:
        return {
            "boxes_taken": self._boxes_taken,
            "tracker": self._tracker and self._tracker.saved(),
            "prior": [self._prior.weight, self._prior.log_sum],
            "point": None if self._point is None else self._point.tolist(),
            "size": self._size.tolist(),
            "depth": [self._depth_m, self._is_measured],
        }

    def restore(self, state: dict[str, Any]) -> None:
        self._boxes_taken = state["boxes_taken"]
        if state["tracker"] and self._network:
            self._tracker = ThingTracker.restored(self._network, state["tracker"])
        self._prior.weight, self._prior.log_sum = state["prior"]
        self._point = state["point"] and np.array(state["point"])
        self._size = np.array(state["size"])
        self._depth_m, self._is_measured = state["depth"]

    def _take(self, frame: Frame, box: ImageBox) -> None:
        self._tracker, self.alert = None, None
        self.forget_depth()
        if not box.shows_in(frame.camera):
            self.alert = outside_alert(self.name, frame.camera.width, frame.camera.height)
        elif self._network is not None:
            self._tracker = ThingTracker.start(self._network, frame, box)
        self._aim(frame, box)

    def _aim(self, frame: Frame, box: ImageBox) -> None:
        self._point, self._size = box.at_one_metre(frame.camera)

    def _measure(self, frame: Frame, point: Vector) -> None:
        measured_m = None
        if frame.depth is not None and np.isfinite(pixel := frame.camera.project(point)).all():
            measured_m = depth_at(frame, pixel, 0.25 * frame.camera.fy * float(self._size.min()))
        self._is_measured = measured_m is not None
        self._depth_m = measured_m or self._depth_m


def outside_alert(name: str, width: int, height: int) -> str:
    return (
        f"A box of {name} lies outside the picture, which has {width}x{height} pixels. Draw it "
        "again with `vfoa scene`."
    )
