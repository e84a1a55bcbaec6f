"""The skeleton stage: from a frame to named people with positions, bodies and face crops."""

from dataclasses import replace
from functools import partial

import numpy as np

from vfoa_ros.core.camera import Camera
from vfoa_ros.core.frame import Frame
from vfoa_ros.core.geometry import CAMERA_UP, Vector, unit
from vfoa_ros.core.records import Person
from vfoa_ros.core.scene import Scene
from vfoa_ros.core.settings import PerceptionSettings
from vfoa_ros.core.tracks import TrackedPerson, Tracks
from vfoa_ros.perception.body.schedule import Bodies
from vfoa_ros.perception.detection.lookalikes import target_showing
from vfoa_ros.perception.detection.search import HeadSearch
from vfoa_ros.perception.tracking import saved
from vfoa_ros.perception.tracking.distance import Distances
from vfoa_ros.perception.tracking.head_tracker import HeadTracker
from vfoa_ros.perception.tracking.light import RoomLight
from vfoa_ros.perception.tracking.likelihood import HeadState
from vfoa_ros.perception.tracking.observer import Observer
from vfoa_ros.perception.tracking.output import tracked_person
from vfoa_ros.perception.tracking.roster import Roster

# A visitor who is briefly hidden is `unseen`; one who has left is no longer listed.
_VISITOR_LINGER_S = 2.0
# Frames this far apart leave time for a search and a body run on the same one.
_SLOW_FRAME_S = 0.09
# After a longer gap, anyone may be anywhere, and is known again as after an absence.
_GAP_S = 1.5


class SkeletonStage:
    def __init__(self, scene: Scene, settings: PerceptionSettings) -> None:
        self._scene = scene
        self._search, self._light = HeadSearch(settings), RoomLight()
        self._observer, self._tracker = Observer(self._search), HeadTracker(self._light)
        self._roster = Roster(scene, self._light)
        self._bodies, self._distances = Bodies(), Distances(scene)
        self._stamp_ns: int | None = None
        self._camera: Camera | None = None
        self._first_camera: Camera | None = None
        self._watches_hands = bool(scene.hand_targets())
        self._now_s = 0.0
        self._late_up: Vector | None = None
        """The last frame's up direction, while that frame's body run is still to come."""

    def process(self, frame: Frame) -> Tracks:
        """The frame must be upright and unmirrored, with a camera of its own size."""
        self.catch_up()
        up, elapsed_s = self._up(frame), self._advance_clock(frame.stamp_ns)
        now_s, tracker = self._now_s, self._tracker
        self._light.update(frame.color, now_s)
        if self._follow_camera(frame.camera) or elapsed_s >= _GAP_S:
            tracker.restart()
            self._observer.restart()
        is_eager = self._roster.is_short or self._watches_hands
        detections = self._observer.detect(
            frame, tracker.tracks, now_s, is_eager, self._light.is_cut
        )
        first_camera = self._first_camera = self._first_camera or frame.camera
        pictures = {
            s: target_showing(s, self._scene, first_camera) for s in detections if s.may_be_new
        }
        tracker.update(
            [replace(s, may_be_new=False) if pictures.get(s) else s for s in detections], now_s
        )
        self._observer.remember(tracker.tracks, now_s)
        self._roster.update(tracker.confirmed, now_s, up)
        self._bodies.update(tracker.tracks)
        if elapsed_s >= _SLOW_FRAME_S:
            self._bodies.measure(now_s, up)
        elif self._observer.searched_s < now_s:
            self._late_up = up
        alerts = (*self._search.alerts, *self._roster.alerts)
        return Tracks(frame.stamp_ns, self._people(up), up, alerts=alerts)

    def catch_up(self) -> None:
        """Run the slow networks that the last frame's result did not have to wait for.

        The next frame gets what they find, and runs them itself if nobody has by then.
        """
        self._observer.catch_up()
        up, self._late_up = self._late_up, None
        if up is not None:
            self._bodies.measure(self._now_s, up)

    def introduce(self, frame: Frame, at_s: float) -> None:
        """Before the first frame, meet the people whose boxes were drawn on this later one."""
        tracker = HeadTracker(RoomLight())
        tracker.update(self._search.everywhere(frame, self._search.faces.network.sweep_px, True), 0)
        self._roster.introduce(tracker.tracks, at_s)

    def swap(self, name_a: str, name_b: str) -> None:
        """Exchange two names. Swapping a visitor with a role that nobody has assigns it."""
        self._roster.swap(name_a, name_b)

    def save_state(self) -> str:
        return saved.save(self._roster, self._camera, self._now_s)

    def restore_state(self, state: str) -> None:
        self._camera = saved.restore(state, self._roster, self._now_s)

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
        return elapsed_s

    def _follow_camera(self, camera: Camera) -> bool:
        """Move all that is known to this camera's pixels. True if the image's size changed."""
        old, self._camera = self._camera or camera, camera
        if old is not camera and old != camera:
            moved = partial(HeadState.seen_by, new=camera, old=old)
            self._tracker.move(moved)
            self._roster.move(moved)
        return (old.width, old.height) != (camera.width, camera.height)

    def _people(self, up: Vector) -> tuple[TrackedPerson, ...]:
        """The scene's people in its order, and then the visitors by number."""
        now_s, identities = self._now_s, self._roster.identities
        visitors = {i.name for i in identities if now_s - i.last.time_s <= _VISITOR_LINGER_S}
        in_order = sorted(visitors - self._scene.people.keys(), key=lambda name: (len(name), name))
        people = {name: TrackedPerson(Person(name)) for name in (*self._scene.people, *in_order)}
        tracks = {i.name: i.track for i in identities if i.track and i.is_present}
        heights_m = {i.name: i.appearance.face_height_m for i in identities}
        for name, location in self._distances.locate(tracks, heights_m, now_s, up).items():
            track = tracks[name]
            torso = self._bodies.torsos[track]
            keypoints = torso.keypoints(now_s, track.last.centre)
            people[name] = tracked_person(name, track, location, torso.direction(now_s), keypoints)
        return tuple(people.values())
