"""What a robot's controller sees of one simulated session."""

import json
import math
import sys
import time
from importlib.util import find_spec

import numpy as np
import pytest
from action_msgs.msg import GoalStatus
from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import Point, Pose, PoseStamped
from rcl_interfaces.srv import DescribeParameters
from sensor_msgs.msg import Image
from std_msgs.msg import Bool, Float32, String
from support.ros import ROOT, Lab, eventually, more, named, result_of, seconds, wait_for
from visualization_msgs.msg import MarkerArray

from vfoa_ros import msg, srv
from vfoa_ros.action import WaitForFixation
from vfoa_ros.nodes.runtime import qos


@pytest.fixture(scope="module")
def lab():
    with Lab() as lab:
        lab.attention = lab.listen(msg.AttentionArray, "/vfoa/attention")
        lab.room = lab.listen(msg.Snapshot, "/vfoa/room")
        lab.events = lab.listen(msg.Fixation, "/vfoa/fixations")
        lab.mutual = lab.listen(msg.GazeGroups, "/vfoa/mutual_gaze")
        lab.joint = lab.listen(msg.GazeGroups, "/vfoa/joint_attention")
        lab.speech = lab.listen(String, "/speech")
        lab.controller = lab.start(sys.executable, ROOT / "examples/nao_controller.py")
        lab.graph = lab.run("--source", "sim")
        more(lab.attention, 30)
        yield lab
        assert "Traceback" not in lab.graph.log
        assert "incompatible" not in lab.graph.log


def ask(lab, **goal):
    return lab.ask(WaitForFixation, "/vfoa/wait_for_fixation", **goal)


def test_each_person_has_a_full_distribution_every_frame(lab):
    own = lab.listen(msg.Attention, "/vfoa/child/attention")
    child = eventually(own, lambda m: m.target != "unseen")
    assert child.person == "child"
    assert set(child.targets) == {"therapist", "robot", "screen", "elsewhere"}
    assert sum(child.probabilities) == pytest.approx(1)
    assert child.probability == child.probabilities[child.targets.index(child.target)]
    stamps = [seconds(m.header.stamp) for m in lab.attention]
    assert np.median(np.diff(stamps)) == pytest.approx(1 / 30, abs=1e-4)


def test_a_late_subscriber_gets_the_latched_target_and_then_only_changes(lab):
    values = lab.listen(String, "/vfoa/child/target", qos.LATCHED)
    wait_for(lambda: len(values) >= 3)
    assert values[0] != values[1] != values[2]


def test_the_minimal_subscriber_prints_the_target(lab):
    program = lab.start(sys.executable, ROOT / "examples/subscriber.py")
    wait_for(lambda: "The child looks at: " in program.log)
    assert program.interrupt() == 0


def test_targets_are_added_moved_and_removed_while_running(lab):
    def toy_at(x):
        return lambda room: (toy := named(room.targets, "toy")) and toy.position.x == x

    far_up = {"y": -2.0, "z": 3.0}
    for x in (1.0, -1.0):
        position = Point(x=x, **far_up)
        assert lab.call(srv.SetTarget, "/vfoa/set_target", name="toy", position=position).success
        eventually(lab.room, toy_at(x))
    eventually(lab.attention, lambda m: "toy" in named(m.people, "child").targets)

    assert lab.call(srv.SetTarget, "/vfoa/set_target", name="toy", topic="/toy_pose").success
    poses = lab.publisher(PoseStamped, "/toy_pose")
    poses.publish(PoseStamped(pose=Pose(position=Point(x=0.25, **far_up))))
    eventually(lab.room, toy_at(0.25))

    assert lab.call(srv.RemoveTarget, "/vfoa/remove_target", name="toy").success
    eventually(lab.room, lambda room: not named(room.targets, "toy"))


@pytest.mark.parametrize(
    ("request_", "cause"),
    [
        ({"name": "child"}, "is a person"),
        ({"name": "elsewhere"}, "reserved"),
        ({"name": "toy", "position": Point(z=750.0)}, "metres"),
        ({"name": "toy", "position": Point(z=math.nan)}, "position"),
        ({"name": "toy", "topic": "not a topic"}, "not a ROS name"),
    ],
)
def test_a_bad_target_is_refused_with_its_cause(lab, request_, cause):
    answer = lab.call(srv.SetTarget, "/vfoa/set_target", **request_)
    assert not answer.success
    assert cause in answer.message


def test_speech_reaches_the_room_from_a_bool_topic(lab):
    speaking = lab.publisher(Bool, "/vfoa/screen/speaking")
    for value in (True, False):
        speaking.publish(Bool(data=value))
        eventually(lab.room, lambda room, v=value: named(room.targets, "screen").speaking == v)


def test_maps_markers_and_calibration_are_published(lab):
    maps = more(lab.listen(Image, "/vfoa/child/maps", qos.IMAGES))[0]
    values = np.frombuffer(maps.data, np.float32).reshape(5, 180, 180)
    assert (maps.encoding, maps.width, maps.height) == ("32FC1", 180, 900)
    assert 0.9 < values.max() <= 1
    markers = more(lab.listen(MarkerArray, "/vfoa/markers"))[0].markers
    assert {"robot", "screen"} <= {marker.text for marker in markers}
    if not find_spec("tf2_msgs"):  # RViz then places only what is in its fixed frame, z up.
        assert (
            f"Fixed Frame: {markers[0].header.frame_id}" in (ROOT / "config/vfoa.rviz").read_text()
        )
        screen = next(marker for marker in markers if marker.text == "screen").pose.position
        assert (screen.x, screen.y, screen.z) == pytest.approx((0.75, 1.05, 0.205))
    learned = lab.listen(String, "/vfoa/calibration")
    assert "child" in json.loads(more(learned)[0].data)


def test_every_node_reports_and_describes_its_parameters(lab):
    reports = lab.listen(DiagnosticArray, "/diagnostics")
    nodes = {f"/vfoa_{name}" for name in ("capture", "speech", "maps", "inference", "attention")}
    wait_for(lambda: nodes <= {report.status[0].name for report in reports})
    report = eventually(reports, lambda m: m.status[0].name == "/vfoa_attention").status[0]
    assert {"rate_hz", "delay_max_ms", "seen_share/child"} <= {value.key for value in report.values}
    answer = lab.call(
        DescribeParameters, "/vfoa_inference/describe_parameters", names=["estimator"]
    )
    assert "map_net" in answer.descriptors[0].description


def test_the_action_returns_the_latency_of_the_fixation(lab):
    eventually(lab.attention, lambda m: named(m.people, "child").fixation == "therapist")
    asked_s = time.time()
    goal = ask(lab, person="child", target="screen", timeout_s=55.0)
    accepted_s = time.time()
    result = result_of(goal.get_result_async()).result
    assert result.fixated
    starts = wait_for(
        lambda: [
            seconds(event.start)
            for event in lab.events
            if (event.person, event.target) == ("child", "screen")
            and seconds(event.start) > asked_s
        ]
    )
    assert asked_s <= starts[0] - result.latency_s <= accepted_s + 0.5


def test_the_action_times_out_is_cancelled_and_refuses_a_misspelt_name(lab):
    timed_out = result_of(
        ask(lab, person="child", target="child", timeout_s=0.3).get_result_async()
    )
    assert timed_out.status == GoalStatus.STATUS_SUCCEEDED
    assert not timed_out.result.fixated
    assert math.isnan(timed_out.result.latency_s)

    goal = ask(lab, person="child", target="child")
    result_of(goal.cancel_goal_async())
    assert result_of(goal.get_result_async()).status == GoalStatus.STATUS_CANCELED

    misspelt = result_of(ask(lab, person="child", target="robbot").get_result_async())
    assert misspelt.status == GoalStatus.STATUS_ABORTED
    assert "Did you mean 'robot'" in misspelt.result.message


def test_fixations_start_and_end_in_turn_and_last_400_ms(lab):
    wait_for(lambda: sum(event.person == "child" for event in lab.events) >= 5)
    events = [event for event in lab.events if event.person == "child"]
    if events[0].event == msg.Fixation.END:  # We met the graph in the middle of a fixation.
        del events[0]
    for start, end in zip(events[::2], events[1::2], strict=False):
        assert (start.event, end.event) == (msg.Fixation.START, msg.Fixation.END)
        assert (start.target, start.start) == (end.target, end.start)
        assert seconds(end.end) - seconds(end.start) >= 0.399


def test_mutual_gaze_and_joint_attention_match_the_fixations_of_their_frame(lab):
    since_s = seconds(lab.attention[0].header.stamp)

    def with_groups(changes):
        return [m for m in changes if m.groups and seconds(m.header.stamp) >= since_s]

    for changes in (lab.mutual, lab.joint):
        change = wait_for(lambda changes=changes: with_groups(changes))[0]
        frame = wait_for(lambda c=change: [m for m in lab.attention if m.header == c.header])[0]
        group = change.groups[0]
        assert group.people == ["child", "therapist"]
        expected = [group.target] * 2 if group.target else ["therapist", "child"]
        assert [named(frame.people, name).fixation for name in group.people] == expected


def test_nao_follows_the_gaze_and_calls_the_child_back(lab):
    assert wait_for(lambda: lab.speech)[0].data == "Look at me!"
    wait_for(lambda: "Looking at screen: yaw" in lab.controller.log)
    # The screen is at the image's left, which is the left of a robot that faces into the room.
    assert float(lab.controller.log.partition("Looking at screen: yaw")[2].split(",")[0]) > 0.5
    assert "Traceback" not in lab.controller.log


@pytest.mark.skipif(not find_spec("naoqi_bridge_msgs"), reason="naoqi_bridge_msgs is not installed")
def test_nao_gets_head_angles_within_its_limits(lab):
    from naoqi_bridge_msgs.msg import JointAnglesWithSpeed

    for command in more(lab.listen(JointAnglesWithSpeed, "/joint_angles"), 2):
        assert command.joint_names == ["HeadYaw", "HeadPitch"]
        assert abs(command.joint_angles[0]) <= 2.0861
        assert -0.6721 <= command.joint_angles[1] <= 0.5151


@pytest.mark.skipif(not find_spec("tf2_msgs"), reason="tf2_msgs is not installed")
def test_tf_frames_follow_rep_155(lab):
    from scipy.spatial.transform import Rotation
    from tf2_msgs.msg import TFMessage

    def has_child(message):
        return any(link.child_frame_id == "gaze_child" for link in message.transforms)

    links = eventually(lab.listen(TFMessage, "/tf"), has_child).transforms
    room = wait_for(lambda: [m for m in lab.room if m.header == links[0].header])[0]
    child = named(room.people, "child")
    axes = {}
    for link in links:
        q = link.transform.rotation
        axes[link.child_frame_id] = Rotation.from_quat([q.x, q.y, q.z, q.w]).as_matrix().T
    assert axes["face_child"][0] == pytest.approx([child.head.x, child.head.y, child.head.z])
    assert axes["face_child"][2][1] < -0.5, "z is up"
    assert axes["gaze_child"][2] == pytest.approx([child.gaze.x, child.gaze.y, child.gaze.z])
    assert axes["gaze_child"][1][1] > 0.5, "y is down"
    assert axes["vfoa_room"][2] == pytest.approx([room.up.x, room.up.y, room.up.z])


@pytest.mark.skipif(not find_spec("tf2_msgs"), reason="tf2_msgs is not installed")
def test_a_target_follows_a_tf_frame_through_a_chain(lab):
    from geometry_msgs.msg import Quaternion, Transform, TransformStamped, Vector3
    from std_msgs.msg import Header
    from tf2_msgs.msg import TFMessage

    def link(parent, child, **transform):
        header, transform = Header(frame_id=parent), Transform(**transform)
        return TransformStamped(header=header, child_frame_id=child, transform=transform)

    # A camera 1 m up, whose optical axis lies along the floor frame's x.
    optical = Quaternion(x=-0.5, y=0.5, z=-0.5, w=0.5)
    static = lab.node.create_publisher(TFMessage, "/tf_static", qos.LATCHED)
    camera = link("floor", "vfoa_camera", translation=Vector3(z=1.0), rotation=optical)
    static.publish(TFMessage(transforms=[camera]))
    assert lab.call(srv.SetTarget, "/vfoa/set_target", name="nao_head", frame="gaze").success
    moving = lab.node.create_publisher(TFMessage, "/tf", qos.FRAMES)
    base = link("floor", "base", translation=Vector3(x=2.0, y=0.5))
    head = link("base", "gaze", translation=Vector3(z=3.0))

    def placed():
        moving.publish(TFMessage(transforms=[base, head]))
        return named(lab.room[-1].targets, "nao_head")

    at = wait_for(placed).position
    assert (at.x, at.y, at.z) == pytest.approx((-0.5, -2.0, 2.0))


@pytest.mark.skipif(not find_spec("hri_msgs"), reason="hri_msgs is not installed")
def test_humans_topics_follow_rep_155(lab):
    from hri_msgs.msg import Gaze, IdsList

    tracked = lab.listen(IdsList, "/humans/persons/tracked")
    gazing = lab.listen(Gaze, "/humans/interactions/gazing")
    eventually(tracked, lambda m: m.ids == ["child", "therapist"])
    anonymous = lab.listen(Bool, "/humans/persons/child/anonymous", qos.LATCHED)
    assert wait_for(lambda: anonymous)[0].data is False
    # As libhri does: after the id is known, and with no wish for a latched value.
    eventually(lab.listen(Float32, "/humans/persons/child/location_confidence"), lambda m: m.data)
    expected = {("child", "therapist"), ("child", "")}
    wait_for(lambda: expected <= {(gaze.sender, gaze.receiver) for gaze in gazing})
