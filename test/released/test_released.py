"""What users stored with each release, which every later one must open. Never change a sample."""

import shutil
from pathlib import Path

import pandas as pd
import pytest

from vfoa_ros.core.scene_file import load_scene

RELEASES = sorted(path for path in Path(__file__).parent.iterdir() if (path / "result").is_dir())
FEATURES = ["time_s", "x", "y", "z", "gaze_x", "gaze_y", "gaze_z"]


@pytest.fixture(params=RELEASES, ids=lambda path: path.name)
def stored(request, tmp_path):
    return shutil.copytree(request.param, tmp_path / "stored")


@pytest.mark.parametrize("name", ["result", "live"])
def test_a_folder_is_brought_up_to_date_whole(stored, vfoa, name):
    folder = stored / name
    before = {path.name: pd.read_csv(path) for path in folder.glob("*.csv")}
    scene = load_scene(folder / "scene.yaml")
    assert vfoa("analyze", folder, "--out", folder).returncode == 0
    after = {name: pd.read_csv(folder / name) for name in before}
    for table in before:
        assert set(before[table]) <= set(after[table])
    old, new = before["frames.csv"], after["frames.csv"]
    pd.testing.assert_frame_equal(old[FEATURES], new[FEATURES], atol=1e-3)
    assert (old.target == new.target).mean() > 0.8
    assert before["prompts.csv"].time_s.tolist() == after["prompts.csv"].time_s.tolist()
    assert set(before["totals.csv"].phase) == set(after["totals.csv"].phase)
    assert load_scene(folder / "scene.yaml") == scene


def test_the_bag_gives_the_features_that_were_written_from_it(stored, vfoa, tmp_path):
    assert vfoa("analyze", stored / "live/bag", "--out", tmp_path / "out").returncode == 0
    old, new = (
        pd.read_csv(folder / "frames.csv").sort_values(["time_s", "person"], ignore_index=True)
        for folder in (stored / "live", tmp_path / "out")
    )
    pd.testing.assert_frame_equal(old[FEATURES], new[FEATURES], atol=1e-3)


def test_results_are_reported_and_reviewed_as_they_are(stored, vfoa, tmp_path):
    page = tmp_path / "weeks.html"
    assert vfoa("report", stored / "result", stored / "live", "--out", page).returncode == 0
    assert "robot" in page.read_text(encoding="utf-8")
    assert len(vfoa("review", stored / "result", "--next", 3).stdout.splitlines()) == 4


def test_the_fitted_model_still_applies(stored, vfoa, tmp_path):
    fitted = ["--fitted", stored / "fitted.json"]
    assert vfoa("analyze", stored / "result", "--out", tmp_path / "out", *fitted).returncode == 0
    old, new = (pd.read_csv(f / "frames.csv") for f in (stored / "result", tmp_path / "out"))
    assert (old.target == new.target).mean() > 0.8
