from dataclasses import asdict

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st
from rclpy.validate_topic_name import validate_topic_name

from vfoa_ros.graph import topics
from vfoa_ros.graph.description import describe_graph
from vfoa_ros.graph.installation import share_folder
from vfoa_ros.graph.options import GraphOptions
from vfoa_ros.sources.presets import CameraTopics

LATER = ("speech", "maps", "inference", "attention", "display")


def described(**arguments):
    return describe_graph(arguments)


def test_the_parameter_file_holds_every_option_with_its_default():
    text = (share_folder() / "config/vfoa.yaml").read_text()
    assert yaml.safe_load(text)["/**"]["ros__parameters"] == asdict(GraphOptions())


def test_each_source_gets_the_nodes_that_it_needs(tmp_path):
    assert described(source="sim").nodes == ("capture", *LATER)
    assert described(source="orbbec").nodes == ("skeleton", "head_pose", "gaze", *LATER)
    assert "capture" not in described(color_topic="/cam/image").nodes
    graph = described(source="sim", single_process="True", record=str(tmp_path), console="true")
    assert list(graph.processes) == ["all_in_one", "recorder", "console"]


def test_arguments_outrank_the_users_parameter_file(tmp_path):
    file = tmp_path / "mine.yaml"
    file.write_text("/**:\n  ros__parameters: {source: sim, seed: 7, loop: true}")
    options = described(params_file=str(file), loop="false").options
    assert (options.source, options.seed, options.loop) == ("sim", 7, False)


def test_the_environment_cannot_widen_discovery(monkeypatch):
    monkeypatch.setenv("ROS_AUTOMATIC_DISCOVERY_RANGE", "SUBNET")
    monkeypatch.setenv("ROS_STATIC_PEERS", "robot")
    environment = described(source="sim").environment()
    assert environment["ROS_AUTOMATIC_DISCOVERY_RANGE"] == "LOCALHOST"
    assert "ROS_STATIC_PEERS" not in environment
    assert described(source="sim", network="subnet").environment()["ROS_STATIC_PEERS"] == "robot"


def test_humble_is_kept_on_loopback_by_the_one_variable_that_it_reads(monkeypatch):
    monkeypatch.setenv("ROS_DISTRO", "humble")
    monkeypatch.setenv("ROS_LOCALHOST_ONLY", "0")
    assert described(source="sim").environment()["ROS_LOCALHOST_ONLY"] == "1"
    assert "ROS_LOCALHOST_ONLY" not in described(source="sim", network="subnet").environment()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "source:=sim"),
        (["--source", "missing.mp4"], "missing.mp4 does not exist"),
        (["--source", "sim", "--scene", "missing.yaml"], "missing.yaml does not exist"),
        (["--source", "sim", "--estimator", "mapnet"], "Did you mean 'map_net'"),
        (["--source", "sim", "netwrk:=subnet"], "Did you mean 'network'"),
        (["--source", "sim", "network:=lan"], "localhost, subnet"),
        (["--source", "sim", "loop:=maybe"], "true or false"),
        (["--source", "sim", "nodes:=gaze"], "needs none"),
        (["--source", "sim", "--namespace", "room 1"], "not a ROS name"),
        (["--source", "sim", "record_images:=true"], "record:=DIR"),
        (["--source", "sim", "--record-video"], "record:=DIR"),
        (["--source", "sim", "response_rate:=80"], "0 to 1"),
        (["sim"], "--source"),
    ],
)
def test_bad_arguments_get_status_2_and_one_message(vfoa, arguments, message):
    result = vfoa("run", *arguments)
    assert result.returncode == 2
    assert message in result.stderr
    assert result.stderr.count("\n") == 1


def test_a_recording_is_never_overwritten(vfoa, tmp_path):
    (tmp_path / "bag").mkdir()
    assert "not overwritten" in vfoa("run", "--source", "sim", "--record", tmp_path).stderr


def test_chosen_topics_replace_a_presets():
    assert topics.camera_topics(GraphOptions(source="orbbec", depth_topic="none")).depth == ""
    chosen = topics.camera_topics(GraphOptions(color_topic="/cam/image_raw/compressed"))
    assert chosen == CameraTopics("/cam/image_raw/compressed", "", "/cam/camera_info")


@given(st.text(min_size=1))
def test_any_name_gives_a_valid_topic(name):
    assert validate_topic_name(topics.person_topic(name, "target"))


def test_plain_names_are_their_own_topics():
    names = ["child", "person_12", "Zoë B.", "2nd", "小明"]
    assert [*map(topics.token, names)] == ["child", "person_12", "Zoe_B", "n2nd", "u5c0fu660e"]
