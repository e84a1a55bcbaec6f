"""The three perception stages on photos, each of which stands alone."""

from vfoa_ros.core.frame import Frame
from vfoa_ros.core.records import Snapshot
from vfoa_ros.core.settings import PerceptionSettings
from vfoa_ros.core.tracks import Tracks
from vfoa_ros.models.store import fetch_required
from vfoa_ros.perception.gaze.stage import GazeStage
from vfoa_ros.perception.head_pose.stage import HeadPoseStage
from vfoa_ros.perception.photo import tracks_in_photo


class StillReader:
    def __init__(self, settings: PerceptionSettings) -> None:
        fetch_required(settings)
        self._settings = settings
        self._head_pose, self._gaze = HeadPoseStage(settings), GazeStage(settings)

    def read(self, photo: Frame, bodies: bool = True) -> Snapshot:
        """Those with a face, largest first, and then the heads without one."""
        # An empty frame makes the stages forget the people of the last photo.
        self._gaze.process(self._head_pose.process(Tracks(photo.stamp_ns)))
        tracks = tracks_in_photo(photo, self._settings, bodies)
        return self._gaze.process(self._head_pose.process(tracks))
