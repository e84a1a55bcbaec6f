"""The gaze stage: where each person's eyes point."""

import math
from dataclasses import dataclass, replace

import numpy as np

from vfoa_ros.core.geometry import Vector, camera_from_ray, unit
from vfoa_ros.core.records import Person, Snapshot
from vfoa_ros.core.settings import PerceptionSettings
from vfoa_ros.core.tracks import TrackedPerson, Tracks
from vfoa_ros.perception.face.angles import camera_from_crop, ramp
from vfoa_ros.perception.face.patches import usable_face
from vfoa_ros.perception.face.turns import is_fresh
from vfoa_ros.perception.gaze.backend import EyeBackend, FaceBackend, FaceView, GazeReading
from vfoa_ros.perception.gaze.background import BackgroundReader
from vfoa_ros.perception.gaze.eye_lead import EYE_IN_HEAD_DEG, gaze_from_head
from vfoa_ros.perception.gaze.eyes import Eyes
from vfoa_ros.perception.gaze.mesh import IrisNetwork, MeshNetwork
from vfoa_ros.perception.gaze.registry import create_backend

# The eyes are read with the head's pose, and are hard to read where it is.
_INHERITED_HEAD_ERROR = 0.7
# A reading gives way as its stated error passes that of the head's guess.
_WORSE_THAN_HEAD = (1.4, 1.0)


@dataclass(frozen=True, eq=False)
class _EyesSeen:
    """The latest look at one person's eyes."""

    stamp_ns: int
    person: Person
    eyes: Eyes


class GazeStage:
    """Blends the back end's reading with the head's direction, by how well the eyes are seen.

    With `live`, a back end that reads whole faces runs beside the stream and never holds it up.
    The others, the default among them, give the same results live and offline.
    """

    def __init__(self, settings: PerceptionSettings, live: bool = False) -> None:
        backend = create_backend(settings)
        self._eye_backend = backend if isinstance(backend, EyeBackend) else None
        self._face_backend = backend if isinstance(backend, FaceBackend) else None
        self._background = (
            BackgroundReader(self._face_backend) if live and self._face_backend else None
        )
        self._mesh, self._iris = MeshNetwork(), IrisNetwork()
        self._latest: dict[str, _EyesSeen] = {}

    def process(self, tracks: Tracks) -> Snapshot:
        stamp_ns, earlier = tracks.stamp_ns, self._latest
        repeated = {t.person.name for t in tracks.tracks if self._is_repeated(t, stamp_ns)}
        due = (track for track in tracks.tracks if track.person.name not in repeated)
        views = {view.name: view for track in due if (view := face_view(track, stamp_ns))}
        self._latest = {name: earlier[name] for name in repeated}
        face_readings = self._read_faces(list(views.values()))
        people = []
        for track in tracks.tracks:
            name = track.person.name
            if name in repeated:
                people.append(_with_gaze_of(track.person, earlier[name].person))
                continue
            person = _following_head(track.person, views.get(name), tracks.up)
            if view := views.get(name):
                eyes = earlier[name].eyes if name in earlier else self._new_eyes()
                person = self._with_eyes(person, eyes, view, face_readings.get(name))
                self._latest[name] = _EyesSeen(stamp_ns, person, eyes)
            people.append(person)
        return Snapshot(stamp_ns, tuple(people), tracks.targets, tracks.up, tracks.alerts)

    def _new_eyes(self) -> Eyes:
        return Eyes(self._mesh, self._iris, self._eye_backend)

    def _is_repeated(self, track: TrackedPerson, stamp_ns: int) -> bool:
        """The eyes rest in the frames in which the head does. Whole faces are read in every one."""
        look, head = self._latest.get(track.person.name), track.person.head
        if look is None or track.face is None or self._face_backend is not None:
            return False
        return is_fresh(look.stamp_ns, stamp_ns) and bool(np.all(head == look.person.head))

    def _read_faces(self, views: list[FaceView]) -> dict[str, GazeReading]:
        if self._background is not None:
            return self._background.read(views)
        if self._face_backend is None:
            return {}
        return {view.name: self._face_backend.read_face(view) for view in views}

    def _with_eyes(
        self, person: Person, eyes: Eyes, view: FaceView, of_face: GazeReading | None
    ) -> Person:
        eyes.update(view)
        person = replace(person, mouth_opening=eyes.mouth_opening)
        if self._eye_backend is not None:
            reading, weight = eyes.reading, eyes.in_view * eyes.uncovered
            inherited_deg = _INHERITED_HEAD_ERROR * (person.head_error_deg or 0.0)
        else:
            # A whole face can be read in profile too; only eyes that are covered overrule it.
            reading, weight, inherited_deg = of_face, 1 - eyes.in_view * (1 - eyes.uncovered), 0.0
        if reading is None or person.gaze is None or person.gaze_error_deg is None:
            return person
        eyes_error_deg = math.hypot(reading.error_deg, inherited_deg)
        weight *= ramp(eyes_error_deg / person.gaze_error_deg, *_WORSE_THAN_HEAD)
        gaze = unit(weight * view.camera_from_ray @ reading.direction + (1 - weight) * person.gaze)
        error_deg = weight * eyes_error_deg + (1 - weight) * person.gaze_error_deg
        if not math.isfinite(gaze.sum() + error_deg):
            return person
        return replace(person, gaze=gaze, gaze_error_deg=error_deg, eye_weight=weight)


def face_view(track: TrackedPerson, stamp_ns: int) -> FaceView | None:
    """None unless the track has a face and the head pose stage has read it."""
    face, position, rotation = usable_face(track), track.person.position, track.camera_from_head
    if face is None or position is None or rotation is None or not np.isfinite(rotation).all():
        return None
    to_camera = camera_from_crop(position, face.roll)
    return FaceView(track.person.name, stamp_ns, face, position, to_camera, to_camera.T @ rotation)


def _with_gaze_of(person: Person, earlier: Person) -> Person:
    return replace(
        person,
        gaze=earlier.gaze,
        gaze_error_deg=earlier.gaze_error_deg,
        eye_weight=earlier.eye_weight,
        mouth_opening=earlier.mouth_opening,
    )


def _following_head(person: Person, view: FaceView | None, up: Vector) -> Person:
    if person.head is None or person.head_error_deg is None or person.position is None:
        return person
    if not math.isfinite(person.head.sum() + person.head_error_deg):
        return replace(person, head=None, head_error_deg=None)
    to_camera = view.camera_from_ray if view else camera_from_ray(person.position)
    return replace(
        person,
        gaze=gaze_from_head(person.head, to_camera, up),
        gaze_error_deg=math.hypot(person.head_error_deg, EYE_IN_HEAD_DEG),
        eye_weight=0.0,
    )
