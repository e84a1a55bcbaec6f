import re
from dataclasses import replace
from itertools import islice

import numpy as np
import pytest

from vfoa_ros.core.frame import Depth
from vfoa_ros.core.scene import Scene
from vfoa_ros.core.scene_file import load_scene, parse_scene
from vfoa_ros.core.settings import PerceptionSettings
from vfoa_ros.doctor.room import check_camera, check_faces, check_layout
from vfoa_ros.doctor.sample import Sample, take_sample
from vfoa_ros.doctor.software import check_weights
from vfoa_ros.sources.opening import open_source


@pytest.fixture(scope="module")
def frames(triad):
    with open_source(triad / "bag") as source:
        return list(islice(source, 20))


def verdicts(findings):
    return {finding.subject: finding.verdict for finding in findings}


def test_a_good_rig_passes(triad, frames):
    scene = load_scene(triad / "scene.yaml")
    sample = take_sample(frames, 4, scene, PerceptionSettings())
    found = verdicts(
        [*check_camera(sample), *check_faces(sample, scene), *check_layout(sample, scene)]
    )
    assert set(found.values()) == {"ok"}
    assert {"Rate", "Depth", "Face of child", "Seen by therapist"} <= set(found)


def test_depth_that_is_not_registered_is_a_problem(frames):
    shifted = [
        replace(frame, depth=Depth(np.roll(frame.depth.values, 150, axis=1), 0.001))
        for frame in frames
    ]
    sample = take_sample(shifted, 4, Scene(), PerceptionSettings())
    assert verdicts(check_camera(sample))["Depth"] == "problem"


def test_a_slow_camera_and_small_faces_are_named():
    sample = Sample([0, 200_000_000, 400_000_000], face_widths_px={"a": [40], "b": [20]})
    found = verdicts([*check_camera(sample), *check_faces(sample, Scene())])
    assert found == {
        "Rate": "warning",
        "Depth": "warning",
        "Face of a": "warning",
        "Face of b": "problem",
    }


def test_two_targets_are_too_close_only_from_where_they_line_up():
    people = {"child": {"near": [0, 0, 2]}, "therapist": {"near": [1.5, 0, 1]}}
    targets = {"robot": {"position": [0, 0, 1.4]}, "screen": {"position": [0.05, 0, 0.2]}}
    found = list(check_layout(Sample(), parse_scene({"people": people, "targets": targets}, "")))
    assert verdicts(found) == {"Seen by child": "problem", "Seen by therapist": "ok"}
    assert "robot and screen are 2° apart" in found[0].text


def test_missing_weights_are_named_and_not_downloaded(monkeypatch, tmp_path):
    monkeypatch.setenv("VFOA_MODELS", str(tmp_path))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    assert "vfoa models fetch" in check_weights(PerceptionSettings()).text
    assert not list(tmp_path.rglob("*.onnx"))


def test_without_a_kinect_the_doctor_fails_and_says_what_to_do(vfoa):
    result = vfoa("doctor")
    assert result.returncode == 1
    assert "source:=sim" in result.stdout


def test_bench_times_every_stage(vfoa, triad):
    result = vfoa("bench", triad / "bag", "--frames", "12")
    for stage in ("decode", "skeleton", "head_pose", "gaze", "inference", "attention"):
        assert re.search(rf"{stage}\W+\d+\.\d\d", result.stdout)
    assert "fps" in result.stdout
