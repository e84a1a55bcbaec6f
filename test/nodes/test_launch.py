"""The true `ros2 launch`. No package index has it, so these run only in a ROS workspace."""

import shutil
import time
from importlib.util import find_spec

import pytest
from support.ros import eventually, is_gone, more, seconds, wait_for

from vfoa_ros import msg

pytestmark = pytest.mark.skipif(
    not (shutil.which("ros2") and find_spec("launch_ros") and find_spec("message_filters")),
    reason="needs ros2 launch and message_filters, which no package index has",
)
LAUNCH = ["ros2", "launch", "vfoa_ros"]


def test_the_graph_starts_restarts_a_node_and_stops(lab, triad, tmp_path):
    live = lab.listen(msg.AttentionArray, "/lab/vfoa/attention")
    arguments = [f"source:={triad / 'bag'}", f"scene:={triad / 'scene.yaml'}", "loop:=true"]
    graph = lab.start(
        *LAUNCH, "therapy.launch.py", *arguments, f"record:={tmp_path}", "namespace:=lab"
    )
    eventually(live, lambda m: m.people[0].fixation in ("robot", "screen", "therapist"))
    graph.node("gaze").kill()
    killed_s = time.time()
    eventually(live, lambda m: seconds(m.header.stamp) > killed_s)
    nodes = graph.children()
    assert graph.interrupt() == 0
    assert all(map(is_gone, nodes))
    assert (tmp_path / "report.html").is_file()
    assert "incompatible" not in graph.log
    assert "[vfoa-1]" in graph.log
    assert "python" not in graph.log
    assert "Traceback" not in graph.log


def test_replay_keeps_the_bags_time_and_ends_with_it(lab, triad):
    live = lab.listen(msg.AttentionArray, "/vfoa/attention")
    graph = lab.start(*LAUNCH, "replay.launch.py", f"bag:={triad / 'bag'}")
    assert seconds(more(live)[0].header.stamp) == pytest.approx(1_700_000_006, abs=6)
    assert graph.wait() == 0
    assert "ERROR" not in graph.log.partition("has ended")[2]


def test_a_namespace_that_an_including_file_pushes_applies(lab, tmp_path):
    live = lab.listen(msg.AttentionArray, "/room2/vfoa/attention")
    file = tmp_path / "clinic.launch.xml"
    file.write_text(
        '<launch><group><push-ros-namespace namespace="room2"/>'
        '<include file="$(find-pkg-share vfoa_ros)/launch/therapy.launch.py">'
        '<arg name="source" value="sim"/></include></group></launch>'
    )
    lab.start("ros2", "launch", file)
    more(live)
    second = lab.start(*LAUNCH, "therapy.launch.py", "source:=sim", "namespace:=room2")
    assert second.wait() != 0
    assert "already running" in second.log


def test_replay_without_a_bag_listens_to_a_player(lab):
    graph = lab.start(*LAUNCH, "replay.launch.py")
    wait_for(lambda: "/rgb/image_raw" in graph.log)


def test_without_a_kinect_the_message_offers_the_simulator(lab):
    graph = lab.start(*LAUNCH, "therapy.launch.py")
    assert graph.wait() != 0
    assert "source:=sim" in graph.log
