"""The gaze stage: where each person's eyes point."""

from dataclasses import replace

from vfoa_ros.core.records import Snapshot
from vfoa_ros.core.settings import PerceptionSettings
from vfoa_ros.core.tracks import Tracks


class GazeStage:
    def __init__(self, settings: PerceptionSettings, live: bool = False) -> None:
        self._settings, self._live = settings, live

    def process(self, tracks: Tracks) -> Snapshot:
        people = tuple(
            replace(t.person, gaze=t.person.head, gaze_error_deg=t.person.head_error_deg)
            for t in tracks.tracks
        )
        return Snapshot(tracks.stamp_ns, people, up=tracks.up)
