"""Where in the room each named person is, smoothed over time."""

import math
from collections.abc import Mapping
from typing import NamedTuple

from vfoa_ros.core.geometry import Vector
from vfoa_ros.core.scene import Scene
from vfoa_ros.perception.body.hands import hands_position
from vfoa_ros.perception.head_size import HeadSize, HeadSizes
from vfoa_ros.perception.positions import ADULT_FACE_HEIGHT_M, ADULT_HEAD_WIDTH_M, metres_per_depth
from vfoa_ros.perception.tracking.track import Track, blend

# Standard deviations of the log of a distance: by depth, and by the size of a face or a bare head.
_DEPTH_SPREAD, _FACE_SPREAD, _HEAD_SPREAD = 0.01, 0.05, 0.15
# Time constants.
_MEASURED_S, _GUESSED_S = 0.06, 0.25
_SIZES_PERIOD_S = 0.49
# Depth further than this factor from what the face's size says belongs to a hand or the wall.
_MAX_DEPTH_RATIO = 1.3


class Location(NamedTuple):
    position: Vector
    spread: float
    hands: Vector | None


class Distances:
    def __init__(self, scene: Scene) -> None:
        self._widths_m = {name: spec.head_width for name, spec in scene.people.items()}
        self._estimator = HeadSizes()
        self._sizes: dict[str, HeadSize] = {}
        self._locations: dict[Track, Location] = {}
        self._sized_s = self._located_s = -math.inf

    def locate(
        self,
        tracks: Mapping[str, Track],
        face_heights_m: Mapping[str, float | None],
        now_s: float,
        up: Vector,
    ) -> dict[str, Location]:
        """The point between each one's eyes. `face_heights_m` are those that depth has measured."""
        as_adults = {name: _as_adult(track) for name, track in tracks.items()}
        known = {
            name: HeadSize(share, 0.0)
            for name in tracks
            if (share := self._known_share(name, face_heights_m.get(name)))
        }
        if now_s - self._sized_s >= _SIZES_PERIOD_S or tracks.keys() - self._sizes.keys():
            with_face = {name for name, track in tracks.items() if track.detection.face}
            self._sizes = self._estimator.update(as_adults, known, with_face, up)
            self._sized_s = now_s
        before, self._locations = self._locations, {}
        for name, track in tracks.items():
            size, seen = known.get(name) or self._sizes[name], track.detection
            depth_m, time_constant_s = as_adults[name][2] * size.share, _GUESSED_S
            spread = math.hypot(size.spread, _FACE_SPREAD if seen.face else _HEAD_SPREAD)
            if seen.depth_m and (
                name not in known or _agree(seen.depth_m, depth_m) or not seen.face
            ):
                depth_m, time_constant_s, spread = seen.depth_m, _MEASURED_S, _DEPTH_SPREAD
            if last := before.get(track):
                last_m = last.position[2]
                depth_m = last_m + blend(now_s - self._located_s, time_constant_s) * (
                    depth_m - last_m
                )
            position = as_adults[name] * (depth_m / as_adults[name][2])
            hands = last.hands if last and track.head else None
            if seen.head:
                hands = hands_position(seen.head, seen.frame, position)
            self._locations[track] = Location(position, spread, hands)
        self._located_s = now_s
        return {name: self._locations[track] for name, track in tracks.items()}

    def _known_share(self, name: str, face_height_m: float | None) -> float | None:
        if face_height_m:
            return face_height_m / ADULT_FACE_HEIGHT_M
        return (self._widths_m.get(name) or 0) / ADULT_HEAD_WIDTH_M or None


def _as_adult(track: Track) -> Vector:
    seen = track.detection
    size = metres_per_depth(seen.frame, seen.centre, track.last.height)
    return seen.frame.camera.unproject(seen.eyes) * ADULT_FACE_HEIGHT_M / size


def _agree(a: float, b: float) -> bool:
    return max(a, b) < _MAX_DEPTH_RATIO * min(a, b)
