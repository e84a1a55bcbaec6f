"""Faults caused on purpose in a running graph."""

import json
import math
import shutil
import signal
import sys
import time
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
import pytest
from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import Point, Vector3
from std_msgs.msg import Header, String
from support.machines import Machine
from support.ros import ROOT, eventually, is_gone, more, named, result_of, seconds, wait_for

from vfoa_ros import msg, srv
from vfoa_ros.action import WaitForFixation
from vfoa_ros.bags.reader import Bag
from vfoa_ros.graph.installation import executable_path
from vfoa_ros.nodes.runtime import qos
from vfoa_ros.nodes.runtime.convert import time_message, time_ns
from vfoa_ros.sources.rosbag.features import read_feature_bag
from vfoa_ros.sources.stamps import stamp_ns


def recorded_stamps(folder):
    return [snapshot.stamp_ns / 1e9 for snapshot in read_feature_bag(folder).snapshots]


def test_each_killed_node_restarts_and_the_recording_goes_on(lab, tmp_path):
    live = lab.listen(msg.AttentionArray, "/vfoa/attention")
    graph = lab.run("--source", "sim", "--record", tmp_path)
    more(live, 30)
    toy = Point(x=2.0, y=-2.0, z=3.0)
    assert lab.call(srv.SetTarget, "/vfoa/set_target", name="toy", position=toy).success
    segments = graph.segments()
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
            assert gaps_s.max() > 0.2, "subscribers see the gap"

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
    # With this estimator, inference takes its maps from the maps node.
    arguments = ["--record", recording, "--namespace", "room1", "--estimator", "map_net"]
    graph = lab.run("--source", "sim", *arguments)
    marks = lab.publisher(msg.Mark, "/room1/vfoa/marks")
    more(live, 30)
    marks.publish(msg.Mark(kind="phase", label="level_1"))
    marks.publish(msg.Mark(kind="prompt", label="Look!", person="child", target="robot"))
    more(live, 90)
    readers = lab.node.get_subscriptions_info_by_topic("/room1/vfoa/maps")
    assert [reader.node_name for reader in readers] == ["vfoa_inference"]
    goal = lab.ask(WaitForFixation, "/room1/vfoa/wait_for_fixation", person="child", target="child")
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
    probabilities = [person.probability for frame in live for person in frame.people]
    offline = table.probability[len(table) - len(written) :]
    np.testing.assert_allclose(probabilities[:shared], offline[:shared], atol=1e-3)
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


def test_nan_and_nonsense_in_a_message_become_unknown_and_alerts_are_reported(lab):
    live = lab.listen(msg.AttentionArray, "/vfoa/attention")
    graph = lab.run("--source", "sim", "nodes:=maps,inference,attention")
    gazes = lab.publisher(msg.Snapshot, "/vfoa/gazes")
    lab.wait_for_chain("/vfoa/room", "/vfoa/focus")
    reports, alert = lab.listen(DiagnosticArray, "/diagnostics"), "The camera has moved."
    people = [
        msg.Person(name="child", position=Point(x=math.nan), gaze=Vector3(z=-1.0)),
        msg.Person(name="therapist", position=Point(z=2.0), gaze=Vector3(x=math.inf)),
        msg.Person(name="Zoë B.", position=Point(z=1.0), gaze=Vector3(z=-7.0), gaze_error_deg=-1.0),
    ]
    for frame in range(10):
        header = Header(stamp=time_message(10**9 + frame * 33_000_000))
        targets = [msg.Target(name="toy", position=Point(z=0.5), width=math.nan)]
        gazes.publish(msg.Snapshot(header=header, people=people, targets=targets, alerts=[alert]))
    wait_for(lambda: len(live) == 10)
    assert [person.target for person in live[-1].people[:2]] == ["unseen", "unseen"]
    assert {"therapist", "toy", "elsewhere"} <= set(live[-1].people[2].targets)
    assert sum(live[-1].people[2].probabilities) == pytest.approx(1)
    assert wait_for(lambda: lab.node.count_publishers("/vfoa/Zoe_B/attention")) == 1
    wait_for(lambda: any(report.status[0].message == alert for report in reports), "the alert")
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
    assert graph.interrupt() == 1
    assert "NOTHING WAS RECORDED" in graph.log.splitlines()[-1]
    assert not list(tmp_path.iterdir())


def test_nodes_stop_when_their_launcher_is_killed(lab):
    live = lab.listen(msg.AttentionArray, "/vfoa/attention")
    graph = lab.run("--source", "sim", "--single-process")
    more(live)
    nodes, segments = graph.children(), graph.segments()
    graph.process.kill()
    graph.wait()
    wait_for(lambda: all(map(is_gone, nodes)))
    assert not any(segment.exists() for segment in segments)
    assert "Nothing is recorded" in graph.log


def test_the_next_start_clears_the_shared_memory_of_a_graph_that_was_killed_outright(lab):
    live = lab.listen(msg.AttentionArray, "/vfoa/attention")
    graph = lab.run("--source", "sim", "--single-process")
    more(live)
    (node,), segments = graph.children(), graph.segments()
    node.suspend()
    graph.process.kill()
    node.kill()
    wait_for(lambda: is_gone(node))
    again = lab.run("--source", "sim", "nodes:=display")
    wait_for(lambda: "Starting" in again.log)
    assert segments
    assert not any(segment.exists() for segment in segments)
    assert again.interrupt() == 0
    assert "Nothing was kept" in again.log.splitlines()[-1]


def test_time_counts_from_the_sources_first_frame_whatever_is_dropped(lab, tmp_path):
    graph = lab.run("--source", "sim", "nodes:=maps,recorder", "--record", tmp_path)
    gazes = lab.publisher(msg.Snapshot, "/vfoa/gazes")
    rooms = lab.listen(msg.Snapshot, "/vfoa/room")
    lab.publisher(Header, "/vfoa/start", qos.LATCHED).publish(Header(stamp=time_message(10**10)))
    lab.wait_for_chain("/vfoa/room_history")
    child = msg.Person(name="child", position=Point(z=1.0), gaze=Vector3(z=-1.0))
    for frame in range(70, 80):
        header = Header(stamp=time_message(10**10 + frame * 40_000_000))
        gazes.publish(msg.Snapshot(header=header, people=[child]))
    wait_for(lambda: len(rooms) == 10)
    assert graph.interrupt() == 0
    table = pd.read_csv(tmp_path / "frames.csv").query("person == 'child'")
    assert table.time_s.min() == 0
    assert list(table[table.target != "unseen"].time_s) == pytest.approx(np.arange(70, 80) * 0.04)


def test_a_hold_up_shifts_no_frame_and_a_deleted_recording_is_told(lab, tmp_path):
    live = lab.listen(msg.AttentionArray, "/vfoa/attention")
    start = lab.listen(Header, "/vfoa/start", qos.LATCHED)
    graph = lab.run("--source", "sim", "--record", folder := tmp_path / "a", "--single-process")
    wait_for((folder / "bag/metadata.yaml").exists)
    more(live, 30)
    graph.node("all_in_one").suspend()
    time.sleep(0.31)
    graph.node("all_in_one").resume()
    shutil.rmtree(folder.rename(tmp_path / "bin"), ignore_errors=True)
    wait_for(lambda: "deleted or moved away" in graph.log)
    more(live, 45)
    assert graph.interrupt() == 1
    assert "IS NOT COMPLETE" in graph.log.splitlines()[-1]
    assert "not complete" in (folder / "summary.json").read_text()
    frames = np.array([stamp_ns(m) - time_ns(start[0].stamp) for m in live]) * 30 / 1e9
    assert frames == pytest.approx(frames.round(), abs=1e-3)


def test_a_node_that_frames_do_not_reach_is_restarted(lab):
    # The remapping cuts the link, as a failure of DDS would.
    cut = ["--ros-args", "-r", "vfoa_maps:vfoa/room:=nowhere"]
    nodes = ["source:=sim", "single_process:=true"]
    graph = lab.start(sys.executable, executable_path("graph"), *nodes, *cut)
    wait_for(lambda: "none arrives here" in graph.log and "starts again" in graph.log)


def test_a_recorder_that_dies_at_every_start_fails_the_run(lab, tmp_path):
    graph = lab.run("--source", "sim", "--record", tmp_path, "--single-process")

    def kill_recorder():
        for child in graph.children():
            with suppress(psutil.Error):
                if child.name() == "vfoa_recorder":
                    child.kill()
        return "NOTHING IS BEING RECORDED" in graph.log and graph.process.poll() is not None

    wait_for(kill_recorder)
    assert graph.wait() == 2
    assert "NOTHING WAS RECORDED" in graph.log.splitlines()[-1]


@pytest.mark.skipif(not Machine.can_exist(), reason="mounting a small disk needs root")
def test_a_full_disk_costs_the_rest_of_the_recording_but_no_result(lab, tmp_path):
    live = lab.listen(msg.AttentionArray, "/vfoa/attention")
    disk, copy = tmp_path / "disk", tmp_path / "copy"
    disk.mkdir()
    run = f"HOME={disk} TMPDIR={disk} {sys.executable} {ROOT}/scripts/vfoa run --source sim"
    script = (
        f"mount -t tmpfs -o size=40k small {disk} && {run} --record {disk}; echo first: $?; "
        f"mount -o remount,size=60m {disk} && trap : INT && {run} --record {disk}; "
        f"echo second: $?; rm {disk}/filler; cp -r {disk} {copy}"
    )
    graph = lab.start("unshare", "--mount", "bash", "-c", script)
    more(live, 45)
    assert "too full to record" in graph.log
    assert "first: 2" in graph.log
    with suppress(OSError):
        Path(f"/proc/{graph.process.pid}/root{disk}/filler").write_bytes(bytes(64_000_000))
    wait_for(lambda: "Nothing is being recorded" in graph.log)
    graph.node("inference").kill()
    killed_s = time.time()
    eventually(live, lambda m: seconds(m.header.stamp) > killed_s)
    graph.interrupt()
    assert len(recorded_stamps(copy)) >= 15
    assert "IS NOT COMPLETE" in graph.log
    assert "second: 1" in graph.log
    assert "Traceback" not in graph.log
