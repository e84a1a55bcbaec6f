"""One recorded session, in which a controller runs trials while things go wrong around it."""

import json
import math
import signal
import stat
import time
from types import SimpleNamespace

import pandas as pd
import pytest
from action_msgs.msg import GoalStatus
from diagnostic_msgs.msg import DiagnosticArray
from std_msgs.msg import String
from support.ros import Lab, eventually, is_gone, more, named, seconds, wait_for

from vfoa_ros import msg
from vfoa_ros.action import Calibrate, RunTrial
from vfoa_ros.nodes.runtime import qos
from vfoa_ros.sources.rosbag.features import read_feature_bag
from vfoa_ros.sources.stamps import stamp_ns

DELAY_S = 0.8
OUTCOMES = {
    RunTrial.Result.LOOKED: "responded",
    RunTrial.Result.NO_RESPONSE: "no_response",
    RunTrial.Result.ALREADY_LOOKING: "already_looking",
}


@pytest.fixture(scope="module")
def session(tmp_path_factory):
    """Each test adds to it, and the last one ends it."""
    folder = tmp_path_factory.mktemp("session") / "ana" / "week1"
    with Lab() as lab:
        live = lab.listen(msg.AttentionArray, "/vfoa/attention")
        reports = lab.listen(DiagnosticArray, "/diagnostics")
        child = ["response_rate:=1", f"response_delay_s:={DELAY_S}"]
        graph = lab.run("--source", "sim", "--record", folder, *child)
        more(live, 30)
        yield SimpleNamespace(
            lab=lab, graph=graph, folder=folder, live=live, reports=reports, trials=[], answers=[]
        )


def await_fresh_fixation(session, target):
    """So that the child stays there for a while."""
    eventually(session.live, lambda m: named(m.people, "child").fixation != target)
    eventually(session.live, lambda m: named(m.people, "child").fixation == target)


def trial(session, **goal):
    result = session.lab.act(RunTrial, "/vfoa/run_trial", person="child", **goal)
    if result.status == GoalStatus.STATUS_SUCCEEDED:
        session.trials.append(result.result)
    return result


def value_of(session, node, key):
    status = eventually(session.reports, lambda m: m.status[0].name == f"/vfoa_{node}").status[0]
    return {value.key: value.value for value in status.values}.get(key)


def test_a_second_graph_is_refused_before_it_touches_anything(session, tmp_path):
    nodes = session.graph.children()
    for arguments, cause in (
        (["--source", "sim", "--record", tmp_path / "b"], "already running"),
        (["--source", "sim", "--namespace", "b", "--record", session.folder], "is recording to"),
    ):
        second = session.lab.run(*arguments)
        assert second.wait() == 2
        assert cause in second.log
    assert not (tmp_path / "b").exists()
    assert session.graph.children() == nodes


def test_the_recording_and_the_shared_memory_are_the_owners_alone(session):
    wait_for((session.folder / "bag/metadata.yaml").exists)
    segments = session.graph.segments()
    assert len(segments) == len(session.graph.children())
    for path in (*segments, session.folder, session.folder.parent, session.folder / "bag"):
        assert not stat.S_IMODE(path.stat().st_mode) & 0o077, path


def test_a_trial_tells_the_outcome_the_latency_and_the_look_back(session):
    await_fresh_fixation(session, "therapist")
    looked = trial(session, target="screen", distractors=["therapist"], label="Look!").result
    assert (looked.outcome, looked.looked_back) == (RunTrial.Result.LOOKED, True)
    assert looked.latency_s == pytest.approx(DELAY_S, abs=0.35)
    assert trial(session, target="robot").result.outcome == RunTrial.Result.ALREADY_LOOKING
    too_short = trial(session, target="therapist", window_s=DELAY_S / 2).result
    assert too_short.outcome == RunTrial.Result.NO_RESPONSE
    assert math.isnan(too_short.latency_s)


def test_a_misspelt_trial_is_aborted_and_leaves_no_mark(session):
    misspelt = trial(session, target="robot", distractors=["scren"])
    assert misspelt.status == GoalStatus.STATUS_ABORTED
    assert misspelt.result.outcome == RunTrial.Result.NOT_SCORED
    assert "Did you mean 'screen'" in misspelt.result.message


def test_calibration_takes_a_look_at_the_target_and_declines_any_other(session):
    def calibrate(target):
        goal = {"person": "child", "target": target, "timeout_s": 1.2}
        return session.lab.act(Calibrate, "/vfoa/calibrate", **goal).result

    await_fresh_fixation(session, "screen")
    declined = calibrate("therapist")
    assert not declined.accepted
    assert "therapist" in declined.message

    prompt = msg.Mark(kind="prompt", label="Here!", person="child", target="robot")
    session.lab.publisher(msg.Mark, "/vfoa/marks").publish(prompt)
    eventually(session.live, lambda m: named(m.people, "child").fixation == "robot")
    accepted = calibrate("robot")
    assert accepted.accepted
    assert accepted.error_deg < 15
    assert accepted.probability > 0.5
    session.answers.append(seconds(accepted.stamp))
    wait_for(lambda: value_of(session, "inference", "answers") == "1")


def test_a_misspelt_answer_is_refused_on_the_spot(session):
    marks = session.lab.publisher(msg.Mark, "/vfoa/marks")
    marks.publish(msg.Mark(kind="answer", person="child", target="robbot"))
    wait_for(lambda: "Did you mean 'robot'" in session.graph.log)


def test_answers_and_learned_offsets_survive_a_restart_of_inference(session):
    learned = session.lab.listen(String, "/vfoa/calibration", qos.LATCHED)
    before = json.loads(more(learned)[0].data)["child"]
    victim = session.graph.node("inference")
    victim.kill()
    wait_for(lambda: is_gone(victim))
    killed_s = time.time()
    eventually(session.live, lambda m: seconds(m.header.stamp) > killed_s)
    assert value_of(session, "inference", "answers") == str(len(session.answers))
    after = json.loads(more(learned)[0].data)["child"]
    # One that started afresh would be in doubt again.
    assert after["offset_doubt_deg"] == pytest.approx(before["offset_doubt_deg"], abs=1)


def test_a_frozen_recorder_is_restarted(session):
    victim = session.graph.node("recorder")
    victim.send_signal(signal.SIGSTOP)
    session.lab.publisher(msg.Mark, "/vfoa/marks").publish(msg.Mark(kind="phase", label="play"))
    wait_for(lambda: "recorder froze" in session.graph.log)
    assert is_gone(victim)
    wait_for(lambda: len(list(session.folder.glob("bag/*.mcap"))) == 2)


def test_a_moved_folder_is_followed_and_holds_all_that_the_robot_was_told(session):
    moved = session.folder.rename(session.folder.with_name("elsewhere"))
    wait_for(lambda: f"Recording goes on in {moved}" in session.graph.log)
    more(session.live, 30)
    assert session.graph.interrupt() == 1
    assert f"it was moved to {moved}" in session.graph.log.splitlines()[-1]
    assert "NOT COMPLETE" not in session.graph.log
    assert "Traceback" not in session.graph.log
    assert not session.folder.exists()

    stamps = [snapshot.stamp_ns for snapshot in read_feature_bag(moved).snapshots]
    assert {stamp_ns(message) for message in session.live} <= set(stamps)
    marks = pd.read_csv(moved / "marks.csv")
    assert list(marks[marks.kind == "phase"].label) == ["play"] * ("froze" in session.graph.log)
    answered_s = marks[marks.kind == "answer"].time_s + stamps[0] / 1e9
    assert list(answered_s) == pytest.approx(session.answers, abs=0.002)
    assert pd.read_csv(moved / "frames.csv").answered.sum() == len(session.answers)
    prompts = pd.read_csv(moved / "prompts.csv").query("label != 'Here!'")
    assert list(prompts.outcome) == [OUTCOMES[result.outcome] for result in session.trials]
    latencies_s = [result.latency_s for result in session.trials]
    assert list(prompts.latency_s) == pytest.approx(latencies_s, abs=0.002, nan_ok=True)
