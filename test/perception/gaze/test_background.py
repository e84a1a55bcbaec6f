import threading
import time

import numpy as np
import pytest

from vfoa_ros.perception.face.angles import facing, head_rotation
from vfoa_ros.perception.gaze.backend import FaceView, GazeReading
from vfoa_ros.perception.gaze.background import BackgroundReader


class HeldBackend:
    """Answers only when it is released."""

    def __init__(self):
        self.release, self.asked = threading.Semaphore(0), []

    def read_face(self, view):
        self.asked.append(view.name)
        assert self.release.acquire(timeout=60)
        if view.name == "broken":
            raise RuntimeError("the network failed")
        return GazeReading(facing(20, 0), 8.0)


def views(time_s, names=("child",), turn=0):
    head = head_rotation(facing(turn, 0), np.array([0.0, 1.0, 0.0]))
    return [FaceView(n, round(time_s * 1e9), None, np.ones(3), np.eye(3), head) for n in names]


def read_until(reader, faces, name):
    while name not in (readings := reader.read(faces)):
        time.sleep(0.001)
    return readings[name]


@pytest.fixture
def backend():
    backend = HeldBackend()
    yield backend
    backend.release.release(100)


def test_frames_pass_while_the_back_end_is_busy(backend):
    reader = BackgroundReader(backend)
    assert all(reader.read(views(frame / 30)) == {} for frame in range(10))
    backend.release.release()
    reading = read_until(reader, views(0.4), "child")
    np.testing.assert_array_equal(reading.direction, facing(20, 0))
    assert reading.error_deg > 9


def test_a_reading_lapses_with_age_or_a_turn_of_the_head(backend):
    reader = BackgroundReader(backend)
    backend.release.release()
    read_until(reader, views(0), "child")
    assert "child" in reader.read(views(0.2, turn=5))
    assert reader.read(views(0.3, turn=40)) == {}
    assert reader.read(views(1.0)) == {}


def test_people_take_turns(backend):
    reader, names = BackgroundReader(backend), ("a", "b", "c")
    backend.release.release(3)
    for index, name in enumerate(names):
        read_until(reader, views(index / 10, names), name)
    assert backend.asked == list(names)


def test_a_failure_reaches_the_stage(backend):
    backend.release.release()
    with pytest.raises(RuntimeError, match="the network failed"):
        read_until(BackgroundReader(backend), views(0, ["broken"]), "broken")
