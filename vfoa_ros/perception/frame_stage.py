"""The one stage that sees whole pictures: the camera's state, the people and the things."""

import json
from collections.abc import Mapping
from dataclasses import replace

from vfoa_ros.core.frame import Frame
from vfoa_ros.core.mounting import Mounting
from vfoa_ros.core.scene import Scene
from vfoa_ros.core.settings import PerceptionSettings
from vfoa_ros.core.tracks import Tracks
from vfoa_ros.perception.camera.depth_check import DEPTH_ALERT, DepthCheck
from vfoa_ros.perception.camera.orientation import OrientationSearch
from vfoa_ros.perception.camera.watch import CameraWatch
from vfoa_ros.perception.skeleton import SkeletonStage
from vfoa_ros.perception.things.stage import ThingsStage


class FrameStage:
    def __init__(
        self,
        scene: Scene,
        settings: PerceptionSettings,
        previews: Mapping[float, Frame] | None = None,
    ) -> None:
        """`previews` are the upright frames on which people's boxes were drawn, by their `at_s`."""
        self._scene, self._settings, self._previews = scene, settings, previews or {}
        self._mounting = Mounting(scene.camera)
        self._orientation = OrientationSearch(scene.camera, settings)
        self._watch, self._depth = CameraWatch(), DepthCheck()
        self._skeleton, self._has_met_anyone = self._new_skeleton(), False
        self._things = ThingsStage(scene, settings)
        self._start_ns: int | None = None
        self._time_s = 0.0

    @property
    def rotation_deg(self) -> int:
        """The clockwise turn that is applied: the scene's, or the one that was found."""
        return self._mounting.rotation_deg

    def process(self, frame: Frame) -> Tracks:
        return self.look(frame)[1]

    def look(self, frame: Frame) -> tuple[Frame, Tracks]:
        """Also gives the frame that the tracks refer to: upright, with the corrected camera."""
        self._start_ns = frame.stamp_ns if self._start_ns is None else self._start_ns
        self._time_s = (frame.stamp_ns - self._start_ns) / 1e9
        self._orientation.add(frame)
        if self._orientation.rotation_deg != self._mounting.rotation_deg:
            self._mounting.rotation_deg = self._orientation.rotation_deg
            self._watch, self._things = CameraWatch(), ThingsStage(self._scene, self._settings)
        frame, tracks = self._people_in(self._watch.corrected(self._mounting.upright(frame)))
        self._watch.note([track.person for track in tracks.tracks])
        tracks = self._things.process(frame, tracks, self._time_s)
        alerts = [self._orientation.alert, self._watch.alert]
        if not self._depth.is_trusted:
            self._things.forget_depth()
            alerts.append(DEPTH_ALERT)
        if any(alerts):
            tracks = replace(tracks, alerts=(*tracks.alerts, *filter(None, alerts)))
        return frame, tracks

    def catch_up(self) -> None:
        """Use the time until the next frame. It changes no result."""
        self._skeleton.catch_up()

    def swap(self, name_a: str, name_b: str) -> None:
        self._skeleton.swap(name_a, name_b)

    def save_state(self) -> str:
        state = {
            "start_ns": self._start_ns,
            "time_s": self._time_s,
            "rotation_deg": self._orientation.found_deg,
            "camera": self._watch.saved(),
            "people": self._skeleton.save_state(),
            "things": self._things.saved(),
        }
        return json.dumps(state)

    def restore_state(self, text: str) -> None:
        state = json.loads(text)
        self._start_ns, self._time_s = state["start_ns"], state["time_s"]
        self._orientation.found_deg = state["rotation_deg"]
        self._mounting.rotation_deg = self._orientation.rotation_deg
        self._watch.restore(state["camera"])
        self._skeleton.restore_state(state["people"])
        self._things.restore(state["things"], self._time_s)
        self._has_met_anyone = True

    def _new_skeleton(self) -> SkeletonStage:
        skeleton = SkeletonStage(self._scene, self._settings)
        for at_s, frame in self._previews.items():
            skeleton.introduce(frame, at_s)
        return skeleton

    def _people_in(self, frame: Frame) -> tuple[Frame, Tracks]:
        """Also gives the frame without its depth, if that is not to be trusted."""
        used = frame if self._depth.is_trusted else replace(frame, depth=None)
        tracks = self._skeleton.process(used)
        self._depth.add(frame, tracks)
        if used.depth and not (self._depth.is_trusted or self._has_met_anyone):
            # Begin anew, or the first faces would keep the sizes that this depth gave them.
            used, self._skeleton = replace(frame, depth=None), self._new_skeleton()
            tracks = self._skeleton.process(used)
        self._has_met_anyone |= any(track.face for track in tracks.tracks)
        return used, _levelled(tracks, self._watch.move.roll)


def _levelled(tracks: Tracks, camera_roll: float) -> Tracks:
    """A face's crop has rolled along with the camera, and so has the gaze that is read from it."""
    if not camera_roll:
        return tracks
    levelled = (
        replace(track, face=track.face and replace(track.face, roll=track.face.roll + camera_roll))
        for track in tracks.tracks
    )
    return replace(tracks, tracks=tuple(levelled))
