"""Frames of a recording that a camcorder cut into several files."""

from collections.abc import Generator
from contextlib import closing
from dataclasses import replace
from functools import partial

from vfoa_ros.core.errors import InputError
from vfoa_ros.core.frame import Frame
from vfoa_ros.sources.chapters import Chapter
from vfoa_ros.sources.media_file import open_media
from vfoa_ros.sources.source import FileSource, PendingFrame, check_duration
from vfoa_ros.sources.video import VideoSource


class ChapteredVideoSource(FileSource):
    def __init__(self, chapters: list[Chapter], hfov_deg: float | None = None) -> None:
        super().__init__(str(chapters[0].path))
        self._parts: list[tuple[VideoSource, int]] = []
        for path, offset_ns in chapters:
            try:
                self._parts.append((VideoSource(path, open_media(path), hfov_deg), offset_ns))
            except InputError as error:
                if not self._parts:
                    raise
                # A battery that dies leaves the last chapter without its index.
                self.warn(f"The recording was read only up to {path.name}. {error}")
                break
        names = ", ".join(chapter.path.name for chapter in chapters[: len(self._parts)])
        self.warn(f"These chapters were read as one recording: {names}.")
        check_duration(self.name, self.duration_s)
        self.frame_count = sum(part.frame_count or 0 for part, _ in self._parts) or None

    @property
    def duration_s(self) -> float:
        (first, _), (last, offset_ns) = self._parts[0], self._parts[-1]
        return (offset_ns + last.start_ns - first.start_ns) / 1e9 + last.duration_s

    def pending(self, from_ns: int | None = None) -> Generator[PendingFrame, None, None]:
        begun = sum(part.start_ns + offset_ns <= (from_ns or 0) for part, offset_ns in self._parts)
        last_ns = -1
        for part, offset_ns in self._parts[max(begun - 1, 0) :]:
            with closing(part.pending(None if from_ns is None else from_ns - offset_ns)) as frames:
                for frame in frames:
                    last_ns = max(frame.stamp_ns + offset_ns, last_ns + 1)
                    yield PendingFrame(last_ns, partial(_stamped, frame, last_ns))
            for warning in part.warnings:
                self.warn(f"{part.path.name}: {warning}")

    def _release(self) -> None:
        for part, _ in self._parts:
            part.close()


def _stamped(pending: PendingFrame, stamp_ns: int) -> Frame | None:
    frame = pending.load()
    return frame and replace(frame, stamp_ns=stamp_ns)
