import pytest

from vfoa_ros.core.errors import InputError
from vfoa_ros.sources import source


class MuteCamera(source.Source):
    live = True

    def _frames(self):
        self._ahead.stopped.wait()
        yield from ()

    def _release(self):
        pass


def test_a_camera_that_opens_but_sends_nothing_is_named(monkeypatch):
    monkeypatch.setattr(source, "_FIRST_FRAME_S", 0.05)
    with pytest.raises(InputError, match="/dev/video0 sent no picture"):
        list(MuteCamera("/dev/video0"))
