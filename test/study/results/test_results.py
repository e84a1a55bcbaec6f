"""`vfoa analyze` on one recording: what it writes, and what it must never lose."""

import errno
import json
import subprocess
import sys
from dataclasses import replace

import av
import numpy as np
import pandas as pd
import pytest
from support.study import SCENE_TEXT, contents, scripted_frames, write_recording

from vfoa_ros.attention.fixations import FixationTracker
from vfoa_ros.core.geometry import up_from_tilt
from vfoa_ros.core.version import VERSION
from vfoa_ros.inference.registry import create_estimator
from vfoa_ros.simulation.session import therapy_session
from vfoa_ros.study.analysis import analyze_timeline
from vfoa_ros.study.inputs.loaded import Origin
from vfoa_ros.study.results import writer as results

TABLES = ["frames", "fixations", "measures", "totals", "transitions", "episodes", "prompts"]


@pytest.fixture
def analyze(vfoa, tmp_path):
    def run(source, out="out", *options):
        done = vfoa("analyze", source, "--out", tmp_path / out, "--estimator", "cone", *options)
        assert done.returncode == 0, done.stderr
        return tmp_path / out

    return run


@pytest.fixture
def recording(tmp_path):
    return write_recording(tmp_path / "recording")


def summary_of(folder):
    return json.loads((folder / "summary.json").read_text())


def assert_same_tables(one, other):
    for name in TABLES:
        tables = (pd.read_csv(folder / f"{name}.csv") for folder in (one, other))
        pd.testing.assert_frame_equal(*tables, atol=1e-3, rtol=0)


def test_a_recording_folder_gives_every_file(analyze, recording):
    out = analyze(recording)
    assert (out / "fixations.csv").read_text() == (
        "person,target,start_s,end_s\nchild,robot,0.0,2.0\ntherapist,child,0.0,4.0\n"
        "child,therapist,2.0,3.0\n"
    )
    assert (
        (out / "frames.csv")
        .read_text()
        .startswith(
            "time_s,person,x,y,z,gaze_x,gaze_y,gaze_z,head_x,head_y,head_z,body_x,body_y,body_z,"
            "speaking,target,probability,fixation,"
        )
    )
    summary = summary_of(out)
    assert (summary["format"], summary["version"]) == (1, VERSION)
    assert {flag["code"] for flag in summary["flags"]} <= {"too_uncertain"}
    assert summary["settings"]["estimator"] == "cone"
    assert summary["people"]["child"]["targets"]["robot"]["share_of_observed"] == 0.5
    assert set(contents(out)) == {*summary["files"], "summary.json"}


def test_a_result_analysed_again_is_the_same(vfoa, tmp_path):
    session = therapy_session(40, seed=2)
    robot = session.timeline.targets["robot"]
    moved = robot.position + np.linspace(0, 0.3, len(robot.position))[:, None]
    targets = session.timeline.targets | {"robot": replace(robot, position=moved)}
    timeline = replace(session.timeline, targets=targets, up=up_from_tilt(8), start_ns=17 * 10**17)
    marks = [replace(mark, stamp_ns=mark.stamp_ns + timeline.start_ns) for mark in session.marks]
    origin = Origin(warnings=("The bag was cut short.",), weights={"model.onnx": "abc"})
    analysis = analyze_timeline(timeline, session.scene, create_estimator(), False, marks, origin)
    results.write_results(analysis, tmp_path / "one")
    assert vfoa("analyze", tmp_path / "one/frames.csv", "--out", tmp_path / "two").returncode == 0
    assert_same_tables(tmp_path / "one", tmp_path / "two")
    again = summary_of(tmp_path / "two")
    assert (again["warnings"][0], again["weights"]["model.onnx"]) == (origin.warnings[0], "abc")


def test_time_with_nobody_in_it_survives_in_the_table(analyze, tmp_path):
    frames = scripted_frames(child="_" * 10 + "r" * 10 + "_" * 20)
    frames.loc[frames["x"].isna(), "person"] = ""
    frames.to_csv(tmp_path / "input.csv", index=False)
    one = analyze(tmp_path / "input.csv", "one")
    assert summary_of(one)["people"]["child"]["lost_out_of_view_s"] == 3.0
    assert_same_tables(one, analyze(one, "two"))


def test_causal_columns_are_what_stepping_live_gives(tmp_path):
    session = therapy_session(8, seed=3)
    results.write_results(
        analyze_timeline(session.timeline, session.scene, create_estimator(), True), tmp_path
    )
    estimator, tracker, live = create_estimator(), FixationTracker(), []
    for snapshot in session.timeline.snapshots():
        focuses = estimator.step(snapshot)
        fixations, _ = tracker.step(snapshot.stamp_ns, focuses)
        live += [(f.person, f.target, f.probability, fixations[f.person]) for f in focuses]
    columns = ["person", "target", "probability", "fixation"]
    written = pd.read_csv(tmp_path / "frames.csv")[columns]
    pd.testing.assert_frame_equal(written, pd.DataFrame(live, columns=columns), atol=2e-6)


def test_corrections_apply_once_and_can_be_taken_back(analyze, tmp_path):
    right = scripted_frames(child="r" * 30, therapist="s" * 30)
    folder = write_recording(tmp_path / "recording", scene=SCENE_TEXT)
    mixed = right["time_s"].between(1, 1.95)
    wrong = right.assign(person=right["person"].mask(mixed, right["person"][::-1].to_numpy()))
    wrong.to_csv(folder / "frames.csv", index=False)
    scene = tmp_path / "corrected.yaml"
    scene.write_text(SCENE_TEXT + "corrections: [{swap: [child, therapist], start_s: 1, end_s: 2}]")
    one = analyze(folder, "one", "--scene", scene)
    assert len(pd.read_csv(one / "fixations.csv")) == 2
    assert_same_tables(one, analyze(one / "frames.csv", "two", "--scene", scene))
    assert_same_tables(
        analyze(folder, "plain"), analyze(one, "back", "--scene", folder / "scene.yaml")
    )


def test_speech_and_marks_beside_the_recording_are_used(analyze, recording):
    (recording / "speech.csv").write_text("person,start_s,end_s\nChild,0,1\nrobot,1,3\nkid,0,1")
    (recording / "marks.csv").write_text("time_s,kind,person,target\n1.5,prompt,child,Therapist")
    out = analyze(recording)
    frames = pd.read_csv(out / "frames.csv").query("person == 'child'")
    assert (frames["speaking"].sum(), frames["robot:speaking"].sum()) == (10, 20)
    assert pd.read_csv(out / "prompts.csv")["latency_s"].tolist() == [0.5]
    assert "speech of kid" in summary_of(out)["warnings"][0]


def test_names_stay_text_in_every_table(analyze, tmp_path):
    folder = write_recording(
        tmp_path / "recording", scene=SCENE_TEXT.replace("robot", "'=SUM(\"a\";1), é'")
    )
    (folder / "speech.csv").write_text(
        'person,start_s,end_s\n"=SUM(""a"";1), é",0,1', encoding="utf-8"
    )
    out = analyze(folder)
    for name in TABLES:
        cells = pd.read_csv(out / f"{name}.csv", header=None, dtype=str).fillna("").to_numpy()
        assert not any(cell.startswith("=") for cell in cells.ravel())
    assert '\'=SUM("a";1), é' in set(pd.read_csv(out / "fixations.csv")["target"])
    assert_same_tables(out, analyze(out, "again"))


def test_a_users_own_files_are_never_replaced(vfoa, analyze, recording, tmp_path):
    before = contents(recording)
    run = vfoa("analyze", recording, "--out", recording)
    assert (run.returncode, "frames.csv is your own file" in run.stderr) == (2, True)
    assert contents(recording) == before

    own = {"notes.txt": b"mine", "scene.yaml": b"# mine", "overlay.mp4": b"mine"}
    (tmp_path / "out").mkdir()
    for name, content in own.items():
        (tmp_path / "out" / name).write_bytes(content)
    analyze(recording)
    out = analyze(recording)
    assert own.items() <= contents(out).items()

    (out / "measures.csv").write_text("edited in a spreadsheet")
    assert "measures.csv is your own file" in vfoa("analyze", recording, "--out", out).stderr


def test_files_of_an_earlier_result_do_not_linger(analyze, recording):
    (recording / "marks.csv").write_text("time_s,kind,label\n1,phase,game")
    assert (analyze(recording) / "marks.csv").exists()
    (recording / "marks.csv").unlink()
    assert not (analyze(recording) / "marks.csv").exists()


def test_a_full_disk_leaves_the_earlier_result_whole(vfoa, analyze, recording, monkeypatch):
    out = analyze(recording)
    before = contents(out)

    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(results, "write_table", full)
    for folder in (out, out.with_name("new")):
        run = vfoa("analyze", recording, "--out", folder, "--causal")
        assert (run.returncode, "No space left" in run.stderr) == (2, True)
    assert contents(out) == before
    assert not out.with_name("new").exists()


KILLED = """
import os, pathlib, sys
from vfoa_ros.cli.app import main
replace = pathlib.Path.replace
def replace_then_die(self, target):
    replace(self, target)
    if target.name == "fixations.csv":
        os._exit(9)
pathlib.Path.replace = replace_then_die
main()
"""


def test_a_kill_while_files_are_exchanged_leaves_nothing_that_passes_for_complete(
    vfoa, analyze, recording
):
    out = analyze(recording)
    before = contents(out)
    command = [sys.executable, "-c", KILLED, "analyze", recording, "--out", out, "--causal"]
    assert subprocess.run(command, check=False).returncode == 9
    assert not {"summary.json", "report.html"} & set(contents(out))
    assert "interrupted" in vfoa("evaluate", out, "--labels", out / "fixations.csv").stderr
    assert "not a complete result" in vfoa("report", out).stderr
    assert contents(analyze(recording)) == before


def test_a_newer_format_is_refused(vfoa, analyze, recording):
    out = analyze(recording)
    (out / "summary.json").write_text(json.dumps(summary_of(out) | {"format": 2}))
    assert "Upgrade" in vfoa("report", out).stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["missing.mp4"], "does not exist"),
        (["recording", "--overlay"], "holds no images"),
        (["recording", "--estimator", "cones"], "Did you mean 'cone'"),
        (["recording", "--speech", "missing.csv"], "does not exist"),
        (["empty"], "not a recording folder"),
    ],
)
def test_bad_input_writes_nothing(vfoa, recording, tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "empty").mkdir()
    run = vfoa("analyze", *arguments, "--out", "out")
    assert (run.returncode, message in run.stderr, (tmp_path / "out").exists()) == (2, True, False)


def test_a_video_of_nobody_gives_an_empty_valid_result_and_an_overlay(analyze, data, weights):
    out = analyze(data / "video/nobody.mp4", "out", "--overlay")
    summary = summary_of(out)
    assert all(pd.read_csv(out / f"{name}.csv").empty for name in TABLES)
    assert "nobody" in [flag["code"] for flag in summary["flags"]]
    assert all(len(digest) == 64 for digest in summary["weights"].values())
    with av.open(str(out / "overlay.mp4")) as video:
        times = [frame.time for frame in video.decode(video=0)]
    assert len(times) == summary["frames"]
    assert times[-1] == pytest.approx(summary["duration_s"], abs=0.05)
    assert summary_of(analyze(out, "again"))["duration_s"] == pytest.approx(summary["duration_s"])


def test_another_recordings_result_is_replaced_only_by_force(vfoa, analyze, recording, tmp_path):
    out, other = analyze(recording), write_recording(tmp_path / "other", "s" * 20)
    before = contents(out)
    assert "another recording" in vfoa("analyze", other, "--out", out).stderr
    assert contents(out) == before
    analyze(recording.rename(tmp_path / "moved"))
    (out / "answers.csv").write_text("time_s,person,target\n1,child,robot")
    assert "a coder's work" in vfoa("analyze", other, "--out", out, "--force").stderr
    (out / "answers.csv").unlink()
    assert summary_of(analyze(other, "out", "--force"))["frames"] == 20


def test_a_result_is_its_owners_alone(analyze, recording):
    out = analyze(recording, "new/out")
    assert not any(path.stat().st_mode & 0o077 for path in (out.parent, out, *out.iterdir()))


def test_a_swap_made_in_the_result_is_kept_once_and_can_be_taken_back(analyze, recording):
    out = analyze(recording)
    plain = contents(out)["fixations.csv"]
    (out / "corrections.yaml").write_text("corrections: [{swap: [child, therapist], end_s: 1}]")
    swapped = contents(analyze(out))["fixations.csv"]
    assert contents(analyze(recording))["fixations.csv"] == swapped != plain
    assert contents(analyze(out))["fixations.csv"] == swapped
    (out / "corrections.yaml").unlink()
    assert contents(analyze(out))["fixations.csv"] == plain


def test_an_update_keeps_the_scene_that_was_given_until_the_own_one_is_edited(
    analyze, recording, tmp_path
):
    out = analyze(recording)
    (out / "scene.yaml").write_text(SCENE_TEXT)
    (tmp_path / "other.yaml").write_text(SCENE_TEXT.replace("robot", "nao"))
    analyze(out, "out", "--scene", tmp_path / "other.yaml")
    assert summary_of(analyze(out))["targets"] == ["nao", "screen"]
    (out / "scene.yaml").write_text(SCENE_TEXT + "# edited")
    assert summary_of(analyze(out))["targets"] == ["robot", "screen"]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("speech.csv", "person,start_s,end_s\nchild,1000,2500", "speech file lies wholly outside"),
        (
            "frames.csv",
            "time_s,person,x,y,z\n" + "".join(f"{n / 1000},a,0,0,1\n" for n in range(99)),
            "1000 frames a second",
        ),
    ],
    ids=["speech", "frames"],
)
def test_times_in_the_wrong_unit_are_refused(vfoa, recording, tmp_path, name, text, message):
    (recording / name).write_text(text)
    run = vfoa("analyze", recording, "--out", tmp_path / "out")
    assert (run.returncode, message in run.stderr) == (2, True)
