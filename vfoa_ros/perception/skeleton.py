"""The skeleton stage: from a frame to named people with positions, bodies and face crops."""

from dataclasses import replace

import numpy as np

from vfoa_ros.core.frame import Frame
from vfoa_ros.core.geometry import CAMERA_UP, Vector, unit
from vfoa_ros.core.records import Person
from vfoa_ros.core.scene import Scene
from vfoa_ros.core.settings import PerceptionSettings
from vfoa_ros.core.tracks import Track, Tracks
from vfoa_ros.perception.detection.crop import crop_face
from vfoa_ros.perception.detection.finder import FaceFinder
from vfoa_ros.perception.photo import tracks_in_photo
from vfoa_ros.perception.pixels import unmirrored
from vfoa_ros.perception.positions import face_height_m
from vfoa_ros.perception.tracking import saved
from vfoa_ros.perception.tracking.bodies import Bodies
from vfoa_ros.perception.tracking.head_tracker import HeadTracker
from vfoa_ros.perception.tracking.roster import Roster
from vfoa_ros.perception.tracking.track import Subject

__all__ = ["SkeletonStage", "tracks_in_photo"]

# A visitor who is briefly hidden is `unseen`; one who has left is no longer listed.
_VISITOR_LINGER_S = 2.0
# Frames this far apart leave time for a sweep and a body run on the same one.
_SLOW_FRAME_S = 0.09
# After a longer gap, anyone may be anywhere, and is known again as after an absence.
_GAP_S = 1.5


class SkeletonStage:
    def __init__(self, scene: Scene, settings: PerceptionSettings) -> None:
        self._scene = scene
        self._roster = Roster(scene)
        self._follower = HeadTracker(FaceFinder(settings), self._roster)
        self._bodies = Bodies(self._roster, scene)
        self._stamp_ns: int | None = None
        self._image_size: tuple[int, int] | None = None
        self._now_s = 0.0

    def process(self, frame: Frame) -> Tracks:
        frame = self._upright(frame)
        up = self._up(frame)
        is_first = self._stamp_ns is None
        elapsed_s = self._advance_clock(frame.stamp_ns)
        self._follow_image_size(frame)
        self._follower.follow(frame, self._now_s)
        if self._follower.swept_s < self._now_s or elapsed_s >= _SLOW_FRAME_S:
            self._bodies.run_one(frame, self._now_s, up)
        self._roster.name_everyone(self._now_s, up, is_first)

        tracks = {name: Track(Person(name)) for name in self._scene.people}
        for subject in self._roster.subjects:
            if subject.name and self._now_s - subject.seen_s <= _VISITOR_LINGER_S:
                tracks[subject.name] = self._track(subject.name, subject, frame)
        visitors = sorted(tracks.keys() - self._scene.people, key=lambda name: (len(name), name))
        return Tracks(
            frame.stamp_ns, tuple(tracks[n] for n in (*self._scene.people, *visitors)), up
        )

    def swap(self, name_a: str, name_b: str) -> None:
        """Exchange two names. Swapping a visitor with a role that nobody has assigns it."""
        self._roster.swap(name_a, name_b)

    def save_state(self) -> str:
        return saved.save(self._roster, self._image_size, self._now_s)

    def restore_state(self, state: str) -> None:
        self._image_size = saved.restore(state, self._roster, self._now_s)

    def _upright(self, frame: Frame) -> Frame:
        height, width = frame.color.shape[:2]
        if (frame.camera.width, frame.camera.height) != (width, height):
            frame = replace(frame, camera=frame.camera.resized(width, height))
        return unmirrored(frame) if self._scene.camera.mirrored else frame

    def _up(self, frame: Frame) -> Vector:
        if self._scene.camera.tilt_deg is not None or frame.up is None:
            return self._scene.camera.up
        return unit(frame.up) if 0 < np.linalg.norm(frame.up) < np.inf else CAMERA_UP

    def _advance_clock(self, stamp_ns: int) -> float:
        """The clock follows the stamps, but takes a step back as a gap."""
        previous, self._stamp_ns = self._stamp_ns, stamp_ns
        if previous is None:
            return 0.0
        elapsed_s = (stamp_ns - previous) / 1e9 if stamp_ns >= previous else _GAP_S
        self._now_s += elapsed_s
        if elapsed_s >= _GAP_S:
            for subject in self._roster.subjects:
                subject.sighting = None
        return elapsed_s

    def _follow_image_size(self, frame: Frame) -> None:
        previous, self._image_size = self._image_size, (frame.camera.width, frame.camera.height)
        if previous not in (None, self._image_size):
            for subject in self._roster.subjects:
                subject.rescale(np.divide(self._image_size, previous))

    def _track(self, name: str, subject: Subject, frame: Frame) -> Track:
        if subject.sighting is None:
            return Track(Person(name))
        spec = self._scene.people.get(name)
        position = subject.position(self._now_s, face_height_m(spec.head_width if spec else None))
        crop = None
        if face := subject.sighting.face:
            # The smoothed size keeps the crop from breathing.
            crop = crop_face(frame, replace(face, size=face.size * subject.height / face.height))
        person = Person(name, position, body=subject.torso.direction(self._now_s))
        return Track(person, crop, subject.torso.keypoints(self._now_s, subject.centre))
