import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from support.study import PLACES, write_recording

from vfoa_ros import api


def test_a_file_gives_the_tables_that_the_command_writes(tmp_path):
    folder = write_recording(tmp_path / "recording")
    result = api.analyze(str(folder), estimator="cone")
    out = result.save(tmp_path / "out")
    for name in ("frames", "fixations", "totals"):
        written = pd.read_csv(out / f"{name}.csv")
        pd.testing.assert_frame_equal(getattr(result, name), written, check_dtype=False, atol=1e-6)
    assert result.probabilities("child").loc[0.5].idxmax() == "robot"
    assert result.evaluate(out / "fixations.csv")["accuracy"] == 1
    assert api.evaluate(out, out / "fixations.csv", fixations=True)["kappa"] == 1
    assert api.compare_sessions(out, tmp_path) == tmp_path / "sessions.html"
    assert "Attention report" in result._repr_html_()


def test_arrays_and_a_dict_are_enough():
    gaze = np.tile(np.subtract(PLACES["robot"], PLACES["child"]), (30, 1))
    gaze[20:] = np.nan
    frames = api.frames_from_arrays(
        np.arange(30) / 10, "child", position=PLACES["child"], gaze=gaze, speaking=True
    )
    result = api.analyze(frames, {"targets": {"robot": {"position": np.array(PLACES["robot"])}}})
    assert result.fixations.to_numpy().tolist() == [["child", "robot", 0, 2]]
    assert result.summary["people"]["child"]["lost_no_direction_s"] == 1


@pytest.mark.parametrize(
    ("arrays", "message"),
    [
        ({"position": np.ones((3, 2))}, r"Give \(2, 3\)"),
        ({"gazes": [0, 0, 1]}, "Did you mean 'gaze'"),
        ({"gaze": [0, 0, 1]}, "no column named x"),
        ({"position": [0, 0, 1800]}, "millimetres"),
    ],
)
def test_bad_arrays_are_explained(arrays, message):
    with pytest.raises(api.InputError, match=message):
        api.analyze(api.frames_from_arrays([0, 1], "child", **arrays))


def test_the_api_imports_no_ros():
    code = "import sys, vfoa_ros.api; sys.exit(len({'rclpy', 'torch', 'av'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_paths_may_start_at_home_and_nothing_else_passes_for_one(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    write_recording(tmp_path / "week1")
    result = api.analyze("~/week1", estimator="cone")
    assert result.save("~/out") == tmp_path / "out"
    with pytest.raises(api.InputError, match="DataFrame is no path"):
        result.evaluate(result.fixations)
