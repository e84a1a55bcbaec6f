"""Random access to the pictures of a recording."""

import math
from collections.abc import Generator, Iterator
from contextlib import closing
from dataclasses import replace

from vfoa_ros.core.errors import InputError
from vfoa_ros.core.frame import Frame
from vfoa_ros.core.mounting import Mounting
from vfoa_ros.core.scene import Scene
from vfoa_ros.sources.source import FileSource, PendingFrame, Source

# Tables round their times, and a frame's own time must not give the frame before it.
_ROUNDING_NS = 500_000


class Playback:
    """Upright frames, stamped in the time of the analysis. One thread may use it at a time.

    It takes over the source. `start_ns` is the stamp of time zero, if not the first picture's.
    """

    def __init__(self, source: Source, scene: Scene, start_ns: int | None = None) -> None:
        try:
            if not isinstance(source, FileSource):
                raise InputError(f"{source.name} is live. Give a video or a bag.")
            self._source = source
            self.use(scene)
            first_ns = _first_stamp_ns(source)
        except InputError:
            source.close()
            raise
        self.start_ns = first_ns if start_ns is None else start_ns
        self.duration_s = source.duration_s + (first_ns - self.start_ns) / 1e9
        self._reading: Generator[PendingFrame, None, None] | None = None

    def use(self, scene: Scene) -> None:
        self.scene, self._mounting = scene, Mounting(scene.camera)

    def frame_at(self, time_s: float) -> Frame:
        for frame in self.frames(time_s):
            return frame
        raise InputError(f"{self._source.name} has no picture at {time_s:.1f} s that can be read.")

    def frames(
        self, start_s: float = 0.0, end_s: float = math.inf, step_s: float = 0.0
    ) -> Iterator[Frame]:
        """From the frame that shows at `start_s`, at most one for each `step_s`.

        The next call ends this iteration.
        """
        self._stop_reading()
        from_ns = self.start_ns + round(start_s * 1e9) + _ROUNDING_NS
        self._reading = self._source.pending(from_ns)
        due_s = -math.inf
        for pending in _from_the_one_showing(self._reading, from_ns):
            time_ns = pending.stamp_ns - self.start_ns
            time_s = (time_ns + _ROUNDING_NS) / 1e9
            if time_ns / 1e9 > end_s and due_s > -math.inf:
                return
            if time_s >= due_s and (frame := pending.load()):
                due_s = max(due_s, time_ns / 1e9 - step_s / 2, start_s) + step_s
                yield self._mounting.upright(replace(frame, stamp_ns=time_ns))

    def close(self) -> None:
        self._stop_reading()
        self._source.close()

    def __enter__(self) -> "Playback":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _stop_reading(self) -> None:
        if self._reading is not None:
            self._reading.close()


def _first_stamp_ns(source: FileSource) -> int:
    with closing(source.pending(0)) as frames:
        for pending in frames:
            if pending.load():
                return pending.stamp_ns
    raise InputError(f"No picture of {source.name} can be decoded. Check that it plays.")


def _from_the_one_showing(frames: Iterator[PendingFrame], from_ns: int) -> Iterator[PendingFrame]:
    showing = None
    for pending in frames:
        if pending.stamp_ns > from_ns:
            yield from filter(None, (showing, pending))
            yield from frames
            return
        showing = pending
    if showing:
        yield showing
