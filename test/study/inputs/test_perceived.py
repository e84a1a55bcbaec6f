"""Perception is never thrown away. A scripted one stands in, to count the frames that it sees."""

import errno
import json
import shutil
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from support.study import SCENE_TEXT, contents, person_looking, write_recording
from support.videos import write_video

from vfoa_ros.core.records import Snapshot, Target
from vfoa_ros.perception import pipeline
from vfoa_ros.study.inputs import boxes
from vfoa_ros.study.results import writer

FRAMES = 40
SCENE = (
    SCENE_TEXT
    + "  bear: {box: [1, 1, 20, 20], moves: true}\n  hands: {hands_of: child}\n"
    + "camera: {rotation_deg: 0}\n"
)


@pytest.fixture
def perception(monkeypatch, weights):
    script = SimpleNamespace(seen=[], states=[], stop_at=None)

    def perceive(frames, scene, settings, state, on_state, previews):
        script.states.append(state)
        for frame in frames:
            number = round(frame.stamp_ns / 1e8)
            if number == script.stop_at:
                raise KeyboardInterrupt
            script.seen.append(number)
            if number % 10 == 9:
                on_state(frame.stamp_ns, f"after {number}")
            child = replace(
                person_looking("child", "r" if number < 20 else "s"),
                pixel=(10.0, number / 3),
                eye_weight=0.25,
                hands=np.array([-0.5, 0.5, 1.5]),
            )
            bear = Target("bear", np.array([1 + number / 70, 0, 1]), (0.2, 0.2), None, 0.4)
            is_lost = 30 <= number < 36
            alerts = ("bear is lost.",) * is_lost + ("The head detector is missing.",)
            yield (
                frame,
                None,
                Snapshot(frame.stamp_ns, (child,), (bear,) * (not is_lost), alerts=alerts),
            )

    monkeypatch.setattr(pipeline, "perceive", perceive)
    monkeypatch.setattr(boxes, "settled", lambda timeline, *_: timeline)
    return script


@pytest.fixture
def recording(tmp_path):
    (folder := tmp_path / "week1").mkdir()
    write_video(folder / "a.mp4", range(0, FRAMES * 100, 100))
    (folder / "scene.yaml").write_text(SCENE)
    return folder


@pytest.fixture
def analyze(vfoa, recording, tmp_path):
    def run(*options, source=recording, out=tmp_path / "out"):
        return vfoa("analyze", source, "--out", out, "--estimator", "cone", *options)

    return run


def tables(folder):
    return {name: data for name, data in contents(folder).items() if name.endswith(".csv")}


def test_what_perception_placed_and_noticed_is_in_the_result_and_survives(
    analyze, perception, tmp_path
):
    out = tmp_path / "out"
    warnings = analyze().stderr
    assert "Warning: At 0:03–0:04: bear is lost." in warnings
    assert "Warning: The head detector is missing." in warnings
    child = pd.read_csv(out / "frames.csv").query("person == 'child'")
    assert child[["u", "v", "eye_weight", "hands_y", "bear:x"]].iloc[21].tolist() == pytest.approx(
        [10, 7, 0.25, 0.5, 1.3]
    )
    assert child["bear:distance_spread"].isna().sum() == 6
    assert "hands" in json.loads((out / "summary.json").read_text())["targets"]
    assert "bear is lost" in analyze(source=out, out=tmp_path / "again").stderr
    assert tables(tmp_path / "again") == tables(out)

    (out / "scene.yaml").write_text(SCENE.replace("[1, 1,", "[5, 5,"))
    assert "only the pictures can place it" in analyze(source=out).stderr


def test_ctrl_c_loses_only_the_frames_since_the_last_state(analyze, perception, tmp_path):
    analyze(out=tmp_path / "whole")
    perception.stop_at = 25
    assert "The same command goes on" in analyze().stderr
    (log,) = (tmp_path / "out").iterdir()
    log.write_bytes(log.read_bytes() + b'{"stamp_ns": 20')  # As a full disk leaves it.
    perception.stop_at, perception.seen = None, []
    assert analyze().returncode == 0
    assert (perception.seen, perception.states[-1]) == (list(range(20, FRAMES)), "after 19")
    assert tables(tmp_path / "out") == tables(tmp_path / "whole")
    assert not log.exists()


def test_another_recording_does_not_discard_unfinished_work(analyze, perception, tmp_path):
    perception.stop_at = 25
    assert "goes on from there" in analyze().stderr
    other = write_recording(tmp_path / "other")
    refusal = analyze(source=other).stderr
    assert "unfinished" in refusal
    assert "goes on" not in refusal
    assert analyze("--force", source=other).returncode == 0


def test_a_full_disk_or_an_absent_visitor_costs_no_perception(
    analyze, perception, recording, monkeypatch
):
    (recording / "scene.yaml").write_text(SCENE + "corrections: [{swap: [child, person_7]}]")
    assert "'person_7', who is not in the recording" in analyze().stderr
    (recording / "scene.yaml").write_text(SCENE)

    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(writer, "write_table", full)
        assert "No space left" in analyze().stderr
    assert (analyze().returncode, len(perception.seen)) == (0, FRAMES)


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("scene.yaml", SCENE + "corrections: [{swap: [chlid, therapist]}]", "Did you mean 'child'"),
        ("answers.csv", "time_s,person,target\n1,child,robbot", "Did you mean 'robot'"),
    ],
)
def test_a_misspelt_name_is_refused_first(analyze, perception, recording, name, text, message):
    (recording / name).write_text(text)
    assert (message in analyze().stderr, perception.seen) == (True, [])


def test_a_disk_without_room_is_refused_first(analyze, perception, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=5000))
    assert ("Make room" in analyze().stderr, perception.seen) == (True, [])


def test_answers_and_videos_need_no_new_perception_but_a_new_lens_does(
    analyze, perception, recording
):
    analyze("--hfov", 60, "--overlay", out=recording)
    overlay = (recording / "overlay.mp4").read_bytes()
    assert "overlay.mp4" not in analyze(out=recording).stderr
    (recording / "answers.csv").write_text("time_s,person,target,end_s\n0,child,screen,2")
    assert "overlay.mp4 shows an earlier analysis" in analyze(out=recording).stderr
    assert (recording / "overlay.mp4").read_bytes() == overlay
    assert pd.read_csv(recording / "frames.csv")["answered"].sum() == 20
    assert len(perception.seen) == FRAMES
    analyze("--hfov", 50, out=recording)
    assert len(perception.seen) == 2 * FRAMES


def test_a_video_at_1000_frames_a_second_is_refused(analyze, perception, tmp_path):
    write_video(tmp_path / "fast.mp4", range(50))
    assert "1000 frames a second" in analyze(source=tmp_path / "fast.mp4").stderr
