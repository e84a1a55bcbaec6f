"""Following one thing through the picture, noticing when it is lost, and finding it again."""

import math
from functools import cached_property
from typing import Any

import numpy as np

from vfoa_ros.core.camera import Camera
from vfoa_ros.core.frame import Frame
from vfoa_ros.core.geometry import Array
from vfoa_ros.perception.packing import packed, unpacked
from vfoa_ros.perception.pixels import Image, grid, values_at
from vfoa_ros.perception.things.box import ImageBox
from vfoa_ros.perception.things.colours import best_colour_match
from vfoa_ros.perception.things.exemplar import Exemplar, Match
from vfoa_ros.perception.things.nanotrack import NanoTrack

# Every second frame at 25 or 30 Hz; fewer lose a waved toy.
_PERIOD_S = 0.06
_SEARCH_PERIOD_S = 0.3
_COAST_S = 0.3
_MOMENTUM = 0.7
# The least likeness to keep a track: for a thing whose colours are its own, and for one that
# shares them with the room. benchmarks/things.py measures both sides of these.
_KEEP_LIKENESS = (0.25, 0.45)
_REGAIN_MARGIN = 0.15
# With a rival this alike, the best colours in the whole picture may be another thing's.
_MAX_RIVAL_COLOUR = 0.6
_SIZE_RANGE = 2.0
_PROBES = grid(8, 8)
_STILL_LEVELS = 4.0


class ThingTracker:
    """Time may run forward or backward."""

    def __init__(
        self, network: NanoTrack, exemplar: Exemplar, box: ImageBox, camera: Camera | None = None
    ) -> None:
        self.box = box
        self._network, self._exemplar, self._camera = network, exemplar, camera
        self._drawn_size = box.size
        self._step = np.zeros(2)
        self._probes = np.empty(0)
        self._looked_s = math.inf
        self._missed_s: float | None = None
        self.is_lost = False

    @classmethod
    def start(cls, network: NanoTrack, frame: Frame, box: ImageBox) -> "ThingTracker":
        return cls(network, Exemplar.of(network, frame.color, box), box, frame.camera)

    def update(self, frame: Frame) -> None:
        before, self._camera = self._camera or frame.camera, frame.camera
        if before != frame.camera:
            self.box = self.box.seen_by(frame.camera, before)
            self._drawn_size = self._drawn_size * frame.camera.fy / before.fy
        now_s = frame.stamp_ns / 1e9
        if abs(now_s - self._looked_s) < (_SEARCH_PERIOD_S if self.is_lost else _PERIOD_S):
            return
        self._looked_s = now_s
        if self._missed_s is None and self._lies_still(frame.color):
            self._step = np.zeros(2)
        elif box := self._found(frame.color):
            self._step = np.zeros(2) if self._missed_s is not None else box.centre - self.box.centre
            size = box.size.clip(self._drawn_size / _SIZE_RANGE, self._drawn_size * _SIZE_RANGE)
            self.box, self._missed_s, self.is_lost = ImageBox(box.centre, size), None, False
            self._probes = self._sampled(frame.color)
        else:
            self._missed_s = now_s if self._missed_s is None else self._missed_s
            self._step = np.zeros(2)
            self.is_lost |= abs(now_s - self._missed_s) >= _COAST_S

    def saved(self) -> dict[str, Any]:
        box = [side.tolist() for side in self.box]
        return {"exemplar": self._packed, "box": box, "is_lost": self.is_lost}

    @classmethod
    def restored(cls, network: NanoTrack, state: dict[str, Any]) -> "ThingTracker":
        tracker = cls(
            network, Exemplar(**unpacked(state["exemplar"])), ImageBox(*np.array(state["box"]))
        )
        tracker.is_lost = state["is_lost"]
        return tracker

    @cached_property
    def _packed(self) -> str:
        return packed(self._exemplar._asdict())

    def _found(self, color: Image) -> ImageBox | None:
        rival = self._exemplar.rival_colour
        keep = float(np.interp(rival, (0, 1), _KEEP_LIKENESS))
        ahead = self.box._replace(centre=self.box.centre + _MOMENTUM * self._step)
        match = self._match(color, ahead)
        if match.likeness >= keep + _REGAIN_MARGIN * self.is_lost:
            return match.box
        if rival < _MAX_RIVAL_COLOUR:
            drawn = self.box._replace(size=self._drawn_size)
            colour, place = best_colour_match(self._exemplar.colours, color, drawn)
            if colour > _MAX_RIVAL_COLOUR:
                match = self._match(color, place)
                return match.box if match.likeness >= keep + _REGAIN_MARGIN else None
        return None

    def _match(self, color: Image, near: ImageBox) -> Match:
        return self._exemplar.best_match(self._network, color, near)

    def _lies_still(self, color: Image) -> bool:
        """Most toys do, most of the time, and then the network need not run."""
        now = self._sampled(color)
        is_comparable = now.size > 0 and now.shape == self._probes.shape
        return is_comparable and bool(np.abs(now - self._probes).mean() < _STILL_LEVELS)

    def _sampled(self, color: Image) -> Array:
        return values_at(color, self.box.centre + _PROBES * self.box.size)[0].astype(np.float64)
