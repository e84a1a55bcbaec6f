"""The pictures that go with a result, by the result's time."""

import math
import threading
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from vfoa_ros.core.errors import InputError
from vfoa_ros.core.frame import Frame
from vfoa_ros.core.scene import Scene
from vfoa_ros.core.settings import PerceptionSettings
from vfoa_ros.pages.playing import open_playback
from vfoa_ros.sources.playback import Playback
from vfoa_ros.study.inputs.folder_files import TABLES
from vfoa_ros.study.inputs.loaded import Origin

_SEEK_BEYOND_S = 2.0
"""For a longer step, going to a key frame is quicker than decoding all that lies between."""
_LONGEST_GAP_S = 1.0
"""A picture that is further than this from the time asked for shows something else."""
_OWN_PLAYER = (
    "Watch each moment in your own player, or run this again with --video FILE, and with "
    "--offset SECONDS if that file starts at another time."
)


@dataclass(frozen=True)
class SeparateVideo:
    path: Path
    offset_s: float = 0.0
    """The time in the video at which the recording starts."""


@dataclass(frozen=True, eq=False)
class Picture:
    time_s: float
    frame: Frame


class Footage:
    def __init__(
        self, folder: Path, origin: Origin, scene: Scene, video: SeparateVideo | None = None
    ) -> None:
        self._lock = threading.Lock()
        self._playback: Playback | None = None
        self._reading: Iterator[Frame] | None = None
        self._offset_s = video.offset_s if video else 0.0
        self.note = ""
        self.marks_people = video is None or video.path.name == Path(origin.path).name
        """Whether the result's pixels are those of these pictures."""
        used = origin.perception
        settings = PerceptionSettings(used.get("model_set", PerceptionSettings.model_set))
        hfov_deg, topics = used.get("hfov_deg"), origin.topics
        if video is not None:
            own_scene = scene if self.marks_people else Scene()
            self._playback = open_playback(video.path, own_scene, settings, hfov_deg)
            if not self.marks_people:
                self.note = f"Nobody is marked, since {video.path.name} is not what was analysed."
            return
        try:
            source = _source_of(folder, origin)
            self._playback = open_playback(
                source, scene, settings, hfov_deg, topics, origin.start_ns
            )
        except InputError as error:
            self.marks_people = False
            self.note = f"There are no pictures. {error}\n{_OWN_PLAYER}"

    @property
    def has_pictures(self) -> bool:
        return self._playback is not None

    def pictures(self, start_s: float, end_s: float, step_s: float) -> Iterator[Picture]:
        """Several threads may each read at their own place."""
        due_s, end_s = max(start_s + self._offset_s, 0.0), end_s + self._offset_s
        reading, last_s = None, -math.inf
        while due_s <= end_s + 1e-6:
            with self._lock:
                if self._playback is None:
                    return
                if reading is None or reading is not self._reading or step_s > _SEEK_BEYOND_S:
                    reading = self._reading = self._playback.frames(due_s, end_s, step_s)
                # After a seek, the picture that shows may be the one that was sent already.
                frame = next((one for one in reading if one.stamp_ns / 1e9 > last_s), None)
            if frame is None:
                return
            last_s = frame.stamp_ns / 1e9
            if due_s - _LONGEST_GAP_S < last_s < end_s + _LONGEST_GAP_S:
                yield Picture(last_s - self._offset_s, frame)
            due_s = max(due_s, last_s - step_s / 2) + step_s

    def close(self) -> None:
        with self._lock:
            playback, self._playback = self._playback, None
            if playback is not None:
                playback.close()


def _source_of(folder: Path, origin: Origin) -> Path:
    source = Path(origin.path)
    if origin.simulated:
        raise InputError("This session was simulated.")
    if source.suffix.lower() in TABLES or not origin.path:
        raise InputError("This result was made from a table.")
    # A folder that was moved or copied has its recording inside it still.
    for path in (folder / source.name, source):
        if path.exists():
            return path
    raise InputError(f"{source} is no longer there.")
