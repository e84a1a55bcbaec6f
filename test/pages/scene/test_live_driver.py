"""`vfoa scene` on a running camera driver, over real DDS."""

import re
import time

import pytest
from support.drivers import Driver
from support.pages import ask, claim, wall_frame
from support.ros import VFOA, Lab, wait_for


def test_a_click_on_a_drivers_picture_reads_its_depth(tmp_path, weights):
    with Lab() as lab:
        program = lab.start(*VFOA, "scene", "orbbec", "--no-browser", "--out", tmp_path / "s.yaml")
        driver = Driver(lab)

        def send_and_find_link():
            driver.send(wall_frame(), time.time_ns())
            time.sleep(0.05)
            return re.search(r"http://\S+(?=\n)", program.log)

        link = wait_for(send_and_find_link, "the link")[0]
        key = claim(link)
        _, spot = ask(link, "/locate", key, {"time_s": 0, "box": [320, 180, 320, 180]})
        assert spot["position"] == pytest.approx([0, 0, 3], abs=0.01)
        ask(link, "/close", key)
        assert program.wait() == 0
