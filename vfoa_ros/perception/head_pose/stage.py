"""The head pose stage: where each face points."""

import math
from dataclasses import dataclass, field, replace

import numpy as np

from vfoa_ros.core.geometry import Array, Vector
from vfoa_ros.core.settings import PerceptionSettings
from vfoa_ros.core.tracks import Face, TrackedPerson, Tracks
from vfoa_ros.perception.face.angles import camera_from_crop, head_rotation
from vfoa_ros.perception.face.change import ChangeWatch
from vfoa_ros.perception.face.patches import (
    box_centre,
    box_side,
    cut_patch,
    gray,
    usable_face,
    well_lit,
)
from vfoa_ros.perception.face.turns import Turns
from vfoa_ros.perception.head_pose.correction import CORRECTIONS
from vfoa_ros.perception.head_pose.faceless import guess_head
from vfoa_ros.perception.head_pose.networks import HeadReading, create_head_network

_CHANGE_THRESHOLD = 0.18
_FRONTAL_ERROR_DEG, _PROFILE_ERROR_DEG = 8.0, 11.0
_ERROR_PER_DOUBT = 1.3
# A face that has just been lost says more about its head than the body does.
_FACE_LOST_NS, _FACE_LOST_ERROR_DEG = 500_000_000, 20.0


@dataclass
class _Head:
    """The latest look at one person's head."""

    watch: ChangeWatch = field(default_factory=lambda: ChangeWatch(_CHANGE_THRESHOLD))
    ray_from_head: Array = field(default_factory=lambda: np.eye(3))
    error_deg: float = 0.0
    reading: HeadReading | None = None
    camera_from_head: Array = field(default_factory=lambda: np.eye(3))
    seen_ns: int = 0


class HeadPoseStage:
    """Fills `Person.head`, `Person.head_error_deg` and `TrackedPerson.camera_from_head`."""

    def __init__(self, settings: PerceptionSettings) -> None:
        self._network = create_head_network(settings)
        self._correction = CORRECTIONS[settings.model_set]
        self._heads: dict[str, _Head] = {}
        self._turns = Turns()

    def process(self, tracks: Tracks) -> Tracks:
        known, self._heads = self._heads, {}
        posed, resting = [], self._turns.resting(tracks, {n: h.seen_ns for n, h in known.items()})
        for track in tracks.tracks:
            name, position, stamp_ns = track.person.name, track.person.position, tracks.stamp_ns
            head = known.get(name)
            if head and name in resting:
                error_deg = head.error_deg
            elif position is not None and (face := usable_face(track)):
                head = head or _Head()
                self._update(head, face, stamp_ns)
                head.camera_from_head = camera_from_crop(position, face.roll) @ head.ray_from_head
                head.seen_ns, error_deg = stamp_ns, head.error_deg
            elif head and track.head and 0 < stamp_ns - head.seen_ns <= _FACE_LOST_NS:
                error_deg = math.hypot(head.error_deg, _FACE_LOST_ERROR_DEG)
            else:
                posed.append(_without_face(track, tracks.up))
                continue
            self._heads[name] = head
            posed.append(_with_head(track, head.camera_from_head, error_deg))
        return replace(tracks, tracks=tuple(posed))

    def _update(self, head: _Head, face: Face, stamp_ns: int) -> None:
        picture = gray(cut_patch(face.crop, box_centre(face), 0.8 * box_side(face), 20))
        if not head.watch.is_due(picture, stamp_ns):
            return
        reading = head.reading = self._network.read(well_lit(face), stamp_ns, head.reading)
        forward = self._correction.apply(reading.forward, reading.doubt_deg)
        head.ray_from_head = head_rotation(forward, reading.down)
        usual = np.interp(forward[2], (-1, 0), (_FRONTAL_ERROR_DEG, _PROFILE_ERROR_DEG))
        head.error_deg = math.hypot(usual, _ERROR_PER_DOUBT * reading.doubt_deg)


def _without_face(track: TrackedPerson, up: Vector) -> TrackedPerson:
    guess = guess_head(track, up)
    if guess is None or not np.isfinite(guess.forward).all():
        return track
    return _with_head(track, head_rotation(guess.forward, -up), guess.error_deg)


def _with_head(track: TrackedPerson, camera_from_head: Array, error_deg: float) -> TrackedPerson:
    person = replace(track.person, head=-camera_from_head[:, 2], head_error_deg=error_deg)
    return replace(track, person=person, camera_from_head=camera_from_head)
