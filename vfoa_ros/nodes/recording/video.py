"""The compact video of a live recording, for `vfoa review`."""

from contextlib import suppress
from itertools import chain, count

import av

from vfoa_ros.nodes.camera.input import CameraInput, PairedImages
from vfoa_ros.nodes.recording.folder import RecordingFolder
from vfoa_ros.nodes.runtime.base import StageNode
from vfoa_ros.sources.live_tag import LIVE_VIDEO
from vfoa_ros.sources.video_writer import VideoWriter

# Every second frame at 30 Hz shows a look just as well, at half the cost.
_SPACING_NS = 60_000_000
_RETRY_NS = 10_000_000_000


class RecordedVideo:
    def __init__(self, node: StageNode, folder: RecordingFolder) -> None:
        self._node, self._folder = node, folder
        self._writer: VideoWriter | None = None
        self._due_ns = 0
        self.camera = CameraInput.color_only(node, self._add)

    def _add(self, images: PairedImages) -> None:
        stamp_ns = self._node.stage_time(self._node.stamped(images.color))
        if stamp_ns < self._due_ns:
            return
        frame, self._due_ns = self.camera.frame_of(images, stamp_ns), stamp_ns + _SPACING_NS
        try:
            if self._writer is None or not self._path.exists():
                self._open()
            assert self._writer is not None
            self._writer.write(frame.color, stamp_ns, frame.camera)
        except (OSError, av.FFmpegError) as error:
            self._folder.note_fault(f"the video broke off: {error.strerror}")
            self._due_ns = stamp_ns + _RETRY_NS
            self.close()

    def close(self) -> None:
        writer, self._writer = self._writer, None
        with suppress(OSError, av.FFmpegError):  # All but its last second is on the disk.
            if writer is not None:
                writer.close()

    def _open(self) -> None:
        self.close()
        names = chain([LIVE_VIDEO], map("video_{}.mp4".format, count(2)))
        paths = (self._folder.path / name for name in names)
        self._path = next(path for path in paths if not (path.exists() and path.stat().st_size))
        self._writer = VideoWriter(self._path, live=True, rate_hz=15)
