"""What crosses the wire between two machines, and what does not."""

import sys
import time

import pytest
from support.machines import Machine, two_machines
from support.ros import ROOT, VFOA, wait_for

pytestmark = pytest.mark.skipif(not Machine.can_exist(), reason="network namespaces need root")

SUBSCRIBER = [sys.executable, ROOT / "examples/subscriber.py"]
# What a ROS installation's setup script exports.
SUBNET = {"ROS_AUTOMATIC_DISCOVERY_RANGE": "SUBNET"}


@pytest.fixture
def machines(tmp_path):
    with two_machines(tmp_path) as machines:
        yield machines


def hears_a_fixation(program):
    return any(f"at: {name}" in program.log for name in ("robot", "screen", "therapist"))


def test_no_packet_leaves_by_default_whatever_the_environment_asks(machines, lab, triad, tmp_path):
    here, there = machines
    asks = {**SUBNET, "ROS_STATIC_PEERS": there.address, "ORT_DISABLE_TELEMETRY": "0"}
    asks["ROS_DISCOVERY_SERVER"] = f"{there.address}:11811"
    run = ["run", "--source", triad / "bag", "--scene", triad / "scene.yaml"]
    graph = lab.start(*here.enter, *VFOA, *run, "--record", tmp_path / "live", **asks)
    assert graph.wait() == 0
    assert (tmp_path / "live" / "report.html").is_file()
    analyze = ["analyze", triad, "--out", tmp_path / "offline"]
    assert lab.start(*here.enter, *VFOA, *analyze, **asks).wait() == 0
    demo = lab.start(*here.enter, *VFOA, "demo", "--live", 1, "--out", tmp_path / "demo", **asks)
    assert demo.wait() == 0
    assert demo.log.index("http://127.0.0.1") < demo.log.index("Report: ")
    assert "/demo/vfoa/child/target: " in demo.log
    assert lab.start(*here.enter, *VFOA, "doctor", "--source", "orbbec", **asks).wait() == 1
    assert here.packets_sent() == 0

    # The counter does see a program with ROS's own defaults.
    lab.start(*here.enter, *SUBSCRIBER, **SUBNET)
    wait_for(here.packets_sent)


def test_default_settings_hear_us_on_this_machine_and_nothing_does_on_another(machines, lab):
    here, there = machines
    lab.start(*here.enter, *VFOA, "run", "--source", "sim", "--single-process", **SUBNET)
    nosy = lab.start(*there.enter, *SUBSCRIBER, **SUBNET, ROS_STATIC_PEERS=here.address)
    local = lab.start(*here.enter, *SUBSCRIBER, **SUBNET)
    wait_for(lambda: hears_a_fixation(local))
    time.sleep(4)
    assert there.packets_sent()
    assert "looks at" not in nosy.log


@pytest.mark.parametrize("compress", ["false", "true"])
def test_capture_feeds_another_machine_on_a_subnet(machines, lab, triad, compress):
    camera, robot = machines
    run = [*VFOA, "run", "--scene", triad / "scene.yaml", "network:=subnet"]
    source = ["--source", triad / "bag", "--loop", f"compress:={compress}"]
    lab.start(*camera.enter, *run, *source, "nodes:=capture")
    lab.start(*robot.enter, *run, "nodes:=processing")
    subscriber = lab.start(*robot.enter, *SUBSCRIBER, **SUBNET)
    wait_for(lambda: hears_a_fixation(subscriber))
    assert camera.packets_sent() > 100
    second = lab.start(*robot.enter, *run, *source, "nodes:=capture")
    assert second.wait() == 2
    assert "already running" in second.log
