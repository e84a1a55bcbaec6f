"""Running a heavy back end beside the live stream, at a reduced rate."""

import math
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor

from vfoa_ros.core.geometry import angle_deg
from vfoa_ros.perception.gaze.backend import FaceBackend, FaceView, GazeReading

# A quick back end leaves the rest of its core to the graph and the robot.
_MIN_INTERVAL_NS = 95_000_000
_MAX_AGE_S = 0.7
_DRIFT_DEG_PER_S = 15.0
# After a larger turn of the head, the eyes have surely moved on.
_MAX_HEAD_TURN_DEG = 15.0


class BackgroundReader:
    """Reads one face at a time in a thread, always of the person who has waited longest."""

    def __init__(self, backend: FaceBackend) -> None:
        self._backend = backend
        self._worker = ThreadPoolExecutor(max_workers=1, thread_name_prefix="gaze")
        self._running: tuple[FaceView, Future[GazeReading]] | None = None
        self._started_ns = -math.inf
        self._latest: dict[str, tuple[FaceView, GazeReading]] = {}

    def read(self, views: Sequence[FaceView]) -> dict[str, GazeReading]:
        """By name, the finished readings that still hold for these faces. It never waits."""
        if self._running is not None and self._running[1].done():
            (view, future), self._running = self._running, None
            self._latest[view.name] = view, future.result()
        self._latest = {v.name: self._latest[v.name] for v in views if v.name in self._latest}
        if self._running is None and views:
            view = min(views, key=self._last_read_ns)
            if abs(view.stamp_ns - self._started_ns) >= _MIN_INTERVAL_NS:
                self._started_ns = view.stamp_ns
                self._running = view, self._worker.submit(self._backend.read_face, view)
        return {view.name: reading for view in views if (reading := self._still_valid(view))}

    def _last_read_ns(self, view: FaceView) -> float:
        return self._latest[view.name][0].stamp_ns if view.name in self._latest else -math.inf

    def _still_valid(self, view: FaceView) -> GazeReading | None:
        if view.name not in self._latest:
            return None
        then, reading = self._latest[view.name]
        age_s = (view.stamp_ns - then.stamp_ns) / 1e9
        if not 0 <= age_s <= _MAX_AGE_S or angle_deg(view.head, then.head) > _MAX_HEAD_TURN_DEG:
            return None
        error_deg = math.hypot(reading.error_deg, _DRIFT_DEG_PER_S * age_s)
        return GazeReading(reading.direction, error_deg)
