import time
from contextlib import closing

import pytest
from support.pages import wall_frame

from vfoa_ros.core.errors import InputError
from vfoa_ros.core.mounting import Mounting
from vfoa_ros.core.scene import CameraSpec
from vfoa_ros.pages.scene import stills as stills_module
from vfoa_ros.pages.scene.stills import LiveStills
from vfoa_ros.sources.source import Source


class StallingCamera(Source):
    live = True

    def __init__(self, count):
        self.count = count
        super().__init__("The camera")

    def _frames(self):
        yield from (wall_frame((50 + index) * 10**8) for index in range(self.count))
        while not self._closing:
            time.sleep(0.01)

    def _release(self):
        pass


def test_a_silent_camera_is_given_up_and_tried_again(monkeypatch):
    monkeypatch.setattr(stills_module, "_PATIENCE_S", 1.0)
    counts = iter([0, 1])
    with closing(
        LiveStills(lambda: StallingCamera(next(counts)), Mounting(CameraSpec()))
    ) as stills:
        with pytest.raises(InputError, match="The camera gave no picture"):
            stills.take(0)
        assert stills.take(0)[0] is stills.shown(0)
