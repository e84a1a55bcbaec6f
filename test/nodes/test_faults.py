"""Faults caused on purpose in a running graph."""

import json
import math
import signal
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from geometry_msgs.msg import Point, Vector3
from rclpy.action import ActionClient
from std_msgs.msg import Header, String
from support.machines import Machine
from support.ros import ROOT, eventually, is_gone, more, named, result_of, seconds, wait_for

from vfoa_ros import msg, srv
from vfoa_ros.action import WaitForFixation
from vfoa_ros.bags.reader import Bag
from vfoa_ros.nodes.runtime import qos
from vfoa_ros.nodes.runtime.convert import time_message
from vfoa_ros.sources.rosbag.features import read_feature_bag
from vfoa_ros.sources.stamps import stamp_ns


def recorded_stamps(folder):
    return [snapshot.stamp_ns / 1e9 for snapshot in read_feature_bag(folder).snapshots]


def shared_memory_of(processes):
    files = (file.path for process in processes for file in process.open_files())
    return [Path(file) for file in files if file.startswith("/dev/shm/") and "port" not in file]


def test_each_killed_node_restarts_and_the_recording_goes_on(lab, tmp_path):
    live = lab.listen(msg.AttentionArray, "/vfoa/attention")
    graph = lab.run("--source", "sim", "--record", tmp_path)
    more(live, 30)
    toy = Point(x=2.0, y=-2.0, z=3.0)
    assert lab.call(srv.SetTarget, "/vfoa/set_target", name="toy", position=toy).success
    segments = shared_memory_of(graph.children())
    assert segments

    def has_toy_after(moment_s):
        return lambda m: (
            seconds(m.header.stamp) > moment_s and "toy" in named(m.people, "child").targets
        )

    for name in ("capture", "speech", "maps", "inference", "attention", "display"):
        heard = len(live) - 1
        victim = graph.node(name)
        victim.kill()
        wait_for(lambda victim=victim: is_gone(victim))
        eventually(live, has_toy_after(time.time()))
        if name in ("capture", "maps", "inference"):
            gaps_s = np.diff([seconds(m.header.stamp) for m in live[heard:]])
            assert gaps_s.max() > 0.25, "subscribers see the gap"

    graph.node("recorder").kill()
    killed_s = time.time()
    assert killed_s - recorded_stamps(tmp_path)[-1] < 2
    wait_for(lambda: len(list((tmp_path / "bag").glob("*.mcap"))) == 2)
    graph.node("recorder").terminate()
    wait_for(lambda: len(list((tmp_path / "bag").glob("*.mcap"))) == 3)
    assert not (tmp_path / "summary.json").exists(), "the session is not over"
    more(live, 30)

    nodes = graph.children()
    assert graph.interrupt() == 0
    assert all(map(is_gone, nodes))
    assert not any(segment.exists() for segment in segments)
    stamps = recorded_stamps(tmp_path)
    assert stamps[0] < killed_s < stamps[-1]
    # Every frame that was published around the recorder's deaths is there.
    published = [stamp_ns(m) / 1e9 for m in live if seconds(m.header.stamp) > killed_s - 1]
    assert set(published[:-15]) <= set(stamps)
    assert (tmp_path / "report.html").is_file()


def test_a_recording_in_a_namespace_holds_the_live_results_and_marks(
    lab, tmp_path, vfoa, monkeypatch
):
    live = lab.listen(msg.AttentionArray, "/room1/vfoa/attention")
    target = lab.listen(String, "/room1/vfoa/child/target", qos.LATCHED)
    monkeypatch.chdir(tmp_path)
    recording = Path("08")  # YAML would take it for a number.
    graph = lab.run("--source", "sim", "--record", recording, "--namespace", "room1")
    marks = lab.publisher(msg.Mark, "/room1/vfoa/marks")
    more(live, 30)
    marks.publish(msg.Mark(kind="phase", label="level_1"))
    marks.publish(msg.Mark(kind="prompt", label="Look!", person="child", target="robot"))
    more(live, 90)
    client = ActionClient(lab.node, WaitForFixation, "/room1/vfoa/wait_for_fixation")
    assert client.wait_for_server(30)
    goal = result_of(client.send_goal_async(WaitForFixation.Goal(person="child", target="child")))
    outcome = goal.get_result_async()
    more(live, 10)
    assert graph.interrupt() == 0
    wait_for(lambda: target[-1].data == "unseen", "the last word")
    assert result_of(outcome).result.message == "Results have stopped."
    with Bag(recording / "bag") as bag:
        events = [message.event for *_, message in bag.decoded(["/room1/vfoa/fixations"])]
    assert events.count(msg.Fixation.START) == events.count(msg.Fixation.END) > 0

    table = pd.read_csv(recording / "frames.csv")
    published = [(p.person, p.target, p.fixation) for frame in live for p in frame.people]
    written = list(table[["person", "target", "fixation"]].itertuples(index=False, name=None))
    stamps = recorded_stamps(recording)
    del written[: 2 * stamps.index(stamp_ns(live[0]) / 1e9)]  # From before we met the graph.
    shared = min(len(published), len(written))
    assert shared >= 240
    assert published[:shared] == written[:shared]
    noted = pd.read_csv(recording / "marks.csv")
    assert list(noted.label) == ["level_1", "Look!"]
    assert noted.time_s.between(0.5, table.time_s.max()).all()

    again = tmp_path / "again"
    assert vfoa("analyze", recording / "bag", "--out", again, "--estimator", "cone").returncode == 0
    assert len(pd.read_csv(again / "frames.csv")) == len(table)
    assert "cone" in json.dumps(json.loads((again / "summary.json").read_text()))

    replayed = lab.listen(msg.AttentionArray, "/vfoa/attention")
    assert lab.run("--source", recording, "use_sim_time:=true").wait() == 0
    assert stamp_ns(replayed[-1]) / 1e9 == stamps[-1]


def test_a_frozen_subscriber_holds_nobody_up(lab):
    live = lab.listen(msg.AttentionArray, "/vfoa/attention")
    lab.run("--source", "sim", "--single-process")
    slow = lab.start(sys.executable, ROOT / "examples/nao_controller.py")
    wait_for(lambda: "Looking at" in slow.log)
    slow.process.send_signal(signal.SIGSTOP)
    try:
        stamps = [seconds(frame.header.stamp) for frame in more(live, 120)]
    finally:
        slow.process.send_signal(signal.SIGCONT)
    assert stamps == sorted(stamps)


def test_nan_and_nonsense_in_a_message_become_unknown(lab):
    live = lab.listen(msg.AttentionArray, "/vfoa/attention")
    graph = lab.run("--source", "sim", "nodes:=maps,inference,attention")
    gazes = lab.publisher(msg.Snapshot, "/vfoa/gazes")
    lab.wait_for_chain("/vfoa/room", "/vfoa/focus")
    people = [
        msg.Person(name="child", position=Point(x=math.nan), gaze=Vector3(z=-1.0)),
        msg.Person(name="therapist", position=Point(z=2.0), gaze=Vector3(x=math.inf)),
        msg.Person(name="Zoë B.", position=Point(z=1.0), gaze=Vector3(z=-7.0), gaze_error_deg=-1.0),
    ]
    for frame in range(10):
        header = Header(stamp=time_message(10**9 + frame * 33_000_000))
        targets = [msg.Target(name="toy", position=Point(z=0.5), width=math.nan)]
        gazes.publish(msg.Snapshot(header=header, people=people, targets=targets))
    wait_for(lambda: len(live) == 10)
    assert [person.target for person in live[-1].people[:2]] == ["unseen", "unseen"]
    assert {"therapist", "toy", "elsewhere"} <= set(live[-1].people[2].targets)
    assert sum(live[-1].people[2].probabilities) == pytest.approx(1)
    assert wait_for(lambda: lab.node.count_publishers("/vfoa/Zoe_B/attention")) == 1
    assert "Traceback" not in graph.log


def test_a_step_of_the_cameras_clock_does_not_lengthen_the_recording(lab, tmp_path):
    live = lab.listen(msg.AttentionArray, "/vfoa/attention")
    nodes = "nodes:=maps,inference,attention,recorder"
    graph = lab.run("--source", "sim", nodes, "--record", tmp_path, "--single-process")
    gazes = lab.publisher(msg.Snapshot, "/vfoa/gazes")
    lab.wait_for_chain("/vfoa/room_history", "/vfoa/focus")
    for frame in range(20):
        step_ns = 3600 * 10**9 * (frame >= 10)
        header = Header(stamp=time_message(10**9 + frame * 33_000_000 + step_ns))
        gazes.publish(msg.Snapshot(header=header, people=[msg.Person(name="child")]))
        time.sleep(0.033)
    wait_for(lambda: len(live) == 20)
    assert graph.interrupt() == 0
    assert json.loads((tmp_path / "summary.json").read_text())["duration_s"] < 30


def test_a_run_without_a_camera_says_so_and_leaves_its_folder_free(lab, weights, tmp_path):
    graph = lab.run("nodes:=skeleton,recorder", "--record", tmp_path)
    wait_for(lambda: "Nothing is heard on /vfoa/camera/color" in graph.log)
    assert graph.interrupt() == 0
    assert not list(tmp_path.iterdir())


def test_nodes_stop_when_their_launcher_is_killed(lab):
    live = lab.listen(msg.AttentionArray, "/vfoa/attention")
    graph = lab.run("--source", "sim", "--single-process")
    more(live)
    nodes = graph.children()
    graph.process.kill()
    graph.wait()
    wait_for(lambda: all(map(is_gone, nodes)))


@pytest.mark.skipif(not Machine.can_exist(), reason="mounting a small disk needs root")
def test_a_full_disk_costs_the_rest_of_the_recording_but_no_result(lab, tmp_path):
    live = lab.listen(msg.AttentionArray, "/vfoa/attention")
    disk, copy = tmp_path / "disk", tmp_path / "copy"
    disk.mkdir()
    script = (
        f"mount -t tmpfs -o size=40k small {disk} && trap : INT && HOME={disk} TMPDIR={disk} "
        f"{sys.executable} {ROOT}/scripts/vfoa run --source sim --record {disk}; "
        f"cp -r {disk} {copy}"
    )
    graph = lab.start("unshare", "--mount", "bash", "-c", script)
    wait_for(lambda: "Nothing is being recorded" in graph.log)
    graph.node("inference").kill()
    killed_s = time.time()
    eventually(live, lambda m: seconds(m.header.stamp) > killed_s)
    graph.interrupt()
    assert len(recorded_stamps(copy)) >= 15
    assert "Traceback" not in graph.log
