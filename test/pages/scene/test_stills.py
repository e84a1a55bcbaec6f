import time
from contextlib import closing

import pytest
from support.scene_editor import wall_frame

from vfoa_ros.core.errors import InputError
from vfoa_ros.pages.scene import stills as stills_module
from vfoa_ros.pages.scene.stills import SourceStills
from vfoa_ros.sources.source import Source


class Recording(Source):
    """Ten frames a second."""

    def __init__(self, count):
        self.count = count
        super().__init__("The camera")

    def _frames(self):
        yield from (wall_frame((50 + index) * 10**8) for index in range(self.count))

    def _release(self):
        pass


class StallingCamera(Recording):
    live = True

    def _frames(self):
        yield from super()._frames()
        while not self._closing:
            time.sleep(0.01)


def test_a_recording_is_read_forward_backward_and_to_its_last_frame():
    with closing(SourceStills(lambda: Recording(40))) as stills:
        times = [stills.take(time_s).time_s for time_s in (0, 2.0, 0.5, 99, 2.8, 99, 99, 0)]
    assert times == pytest.approx([0, 2.0, 0.5, 3.9, 2.8, 3.9, 3.9, 0])


def test_a_silent_camera_is_given_up_and_tried_again(monkeypatch):
    monkeypatch.setattr(stills_module, "_PATIENCE_S", 1.0)
    counts = iter([0, 1])
    with closing(SourceStills(lambda: StallingCamera(next(counts)))) as stills:
        with pytest.raises(InputError, match="The camera gave no picture"):
            stills.take(0)
        assert stills.take(0).frames
