import re

import numpy as np
import pytest
from support.study import PLACES, scripted_frames, write_recording

from vfoa_ros import api
from vfoa_ros.core.geometry import direction_from

SCENE = {"targets": {"robot": {"position": PLACES["robot"]}}}


def summary_of(time_s, scene=SCENE, **arrays):
    frames = api.frames_from_arrays(time_s, "child", position=PLACES["child"], **arrays)
    return api.analyze(frames, scene, estimator="cone").summary


def codes(summary):
    return [flag["code"] for flag in summary["flags"] if flag["code"] != "too_uncertain"]


@pytest.mark.parametrize(("noise_deg", "expected"), [(2, []), (8, ["noisy_gaze"])])
def test_scatter_is_the_noise_and_not_the_shifts(noise_deg, expected):
    looks = np.repeat([[0, 0], [60, 0]] * 10, 150, axis=0)
    gaze = direction_from(looks + np.random.default_rng(0).normal(0, noise_deg, looks.shape))
    summary = summary_of(np.arange(len(gaze)) / 30, gaze=gaze)
    assert summary["people"]["child"]["scatter_deg"] == pytest.approx(noise_deg, rel=0.1)
    assert codes(summary) == expected


def test_recordings_that_cannot_tell_anything_say_so():
    time_s = np.arange(30) / 30
    assert codes(summary_of(time_s)) == ["no_gaze"]
    assert codes(summary_of(time_s, None, gaze=[0, 0, -1])) == ["no_targets"]
    assert "low_frame_rate" in codes(summary_of(time_s * 1000, gaze=[0, 0, -1]))


def test_a_prompt_outside_the_recording_is_reported(tmp_path):
    folder = write_recording(tmp_path / "week1")
    rows = ["time_s,kind,person,target", "0,prompt,child,robot", "500,prompt,child,robot"]
    (folder / "marks.csv").write_text("\n".join(rows))
    warning = api.analyze(folder, estimator="cone").summary["warnings"][0]
    assert warning.startswith("1 of 2 prompts lie outside the recording")


@pytest.mark.parametrize(("depth_m", "is_flagged"), [(1.8, True), (-0.9, False)])
def test_someone_who_is_never_measured_is_flagged_unless_behind_the_camera(depth_m, is_flagged):
    frames = scripted_frames(child="?" * 40, therapist="c" * 40)
    frames.loc[frames["person"] == "child", "z"] = depth_m
    summary = api.analyze(frames, estimator="cone").summary
    assert ("little_observed" in codes(summary)) == is_flagged


def test_a_wide_range_is_a_warning_that_names_the_remedy(tmp_path):
    folder = write_recording(tmp_path / "week1", "r" * 100 + "?" * 200)
    summary = api.analyze(folder, estimator="cone").summary
    needed = summary["advice"]["child"]["answers_needed"]
    remedy = rf"child are too uncertain to use.* {needed} answers?.*vfoa review"
    assert any(re.search(remedy, warning) for warning in summary["warnings"])
    assert {"fixation_count", "median_latency_s", "mutual_gaze_s"} < set(summary["unverified"])


@pytest.mark.parametrize(
    ("first", "second", "scene", "expected"),
    [
        ("Maria", "Ana", {"about": "Ana"}, "Ana"),
        ("Maria", "Ana", {"session": {"child": "ana"}}, "Ana"),
        ("therapist", "Ana", {}, "Ana"),
        ("Maria", "Child", {}, "Child"),
        ("Maria", "Ana", {}, "Maria"),
    ],
)
def test_whom_the_report_is_about(first, second, scene, expected):
    frames = scripted_frames(child="t" * 10, therapist="c" * 10)
    frames["person"] = frames["person"].map({"therapist": first, "child": second})
    scene = scene | {"people": {first: {}, second: {}}}
    assert api.analyze(frames, scene, estimator="cone").summary["about"] == expected
