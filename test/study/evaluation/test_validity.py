import json
import shutil

import numpy as np
import pandas as pd
import pytest
from support.browser import badly_placed_labels, chromium, open_page, overflows
from support.study import write_recording

from vfoa_ros import api
from vfoa_ros.study.evaluation.scores import evaluate_path
from vfoa_ros.study.evaluation.validity import target_validity

# Tenths of a session on the robot, as the gaze has it and as the coder has it.
SESSIONS = {
    "a": ("ana", 3, 8, 7),
    "b": ("ana", 1, 2, 3),
    "c": ("ben", 1, 6, 5),
    "d": ("ben", 2, 4, 6),
}


def labels(robot_s, end_s=10):
    return f"person,start_s,end_s,target\nchild,0,{robot_s},robot\nchild,{robot_s},{end_s},screen\n"


@pytest.fixture(scope="module")
def analysed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("validity")
    for name, (child, day, gaze, coded) in SESSIONS.items():
        recording = write_recording(folder / "in" / name, "r" * 10 * gaze + "s" * 10 * (10 - gaze))
        with (recording / "scene.yaml").open("a") as scene:
            scene.write(f"session: {{child: {child}, date: 2025-03-0{day}}}\n")
        (recording / "labels.csv").write_text(labels(coded))
        (recording / "Second.csv").write_text(labels(coded - 1))
        api.analyze(recording, estimator="cone").save(folder / "out" / name)
    return folder / "out"


@pytest.fixture
def study(analysed, tmp_path):
    return shutil.copytree(analysed, tmp_path / "study")


def robot_shares(scores):
    return pd.DataFrame(scores["shares"]).query("target == 'robot'").set_index("session")


def test_the_figures_of_a_table_worked_by_hand():
    shares = pd.DataFrame(
        {
            "session": list("abcd"),
            "child": ["ana", "ana", "ben", "ben"],
            "labelled": [0.2, 0.5, 0.6, 0.4],
            "estimated": [0.3, 0.8, 0.5, 0.7],
            "low": [0.1, 0.6, 0.4, np.nan],
            "high": [0.4, 0.9, 0.6, np.nan],
        }
    ).assign(person="child", target="robot", group=list("xxyy"))
    (robot,) = target_validity(shares)
    assert (robot["bias"], robot["mean_error"]) == pytest.approx((0.15, 0.2))
    assert robot["limits"] == pytest.approx(0.15 + np.array([-1.96, 1.96]) * (0.11 / 3) ** 0.5)
    assert robot["ranges"] == pytest.approx({"count": 3, "hold": 2 / 3, "mean_width": 0.8 / 3})
    assert [group["bias"] for group in robot["groups"].values()] == pytest.approx([0.2, 0.1])
    changes = robot["changes"]
    assert (changes["count"], changes["bias"], changes["same_sign"]) == pytest.approx((2, 0.3, 0.5))


def test_the_iccs_interval_does_not_narrow_when_a_childs_sessions_repeat():
    rng = np.random.default_rng(0)
    coded = rng.uniform(size=12)
    once = pd.DataFrame({"labelled": coded, "estimated": coded + rng.normal(0, 0.2, 12)})
    once = once.assign(
        child=list("abcdefghijkl"), session="", low=0, high=1, person="", target="", group=None
    )
    (few,), (many,) = (
        target_validity(once),
        target_validity(pd.concat([once] * 5, ignore_index=True)),
    )
    assert few["icc_interval"][0] < few["icc"] < few["icc_interval"][1]
    assert many["icc_interval"] == pytest.approx(few["icc_interval"], abs=0.05)


def test_a_study_compares_its_stated_shares_in_order_of_date(study):
    scores = evaluate_path(study, [])
    shares = robot_shares(scores)
    assert shares["labelled"].to_dict() == pytest.approx({"b": 0.3, "a": 0.7, "c": 0.5, "d": 0.6})
    assert list(shares.index) == list("bacd")
    stated = pd.read_csv(study / "a/measures.csv").query("person == 'child' and target == 'robot'")
    assert shares.loc["a", ["estimated", "low", "high"]].tolist() == pytest.approx(
        stated[["share", "share_low", "share_high"]].iloc[0].tolist(), abs=1e-4
    )
    assert scores["targets"][0]["changes"]["same_sign"] == 0.5
    assert (scores["accuracy"], scores["warnings"]) == (0.875, [])


def test_of_several_coders_the_mean_share_counts(study):
    shares = robot_shares(api.evaluate(study, "labels.csv", "second.csv"))
    assert shares.loc["a", "labelled"] == pytest.approx(0.65)


def test_labels_in_a_folder_may_cover_a_part_and_miss_a_session(study, tmp_path):
    (tmp_path / "coder").mkdir()
    (tmp_path / "coder/A.csv").write_text(labels(2, end_s=4))
    (tmp_path / "coder/b.csv").write_text("person,start_s,end_s,target\nchild,soon,1,robot")
    scores = api.evaluate(study, tmp_path / "coder")
    shares = robot_shares(scores)[["labelled", "estimated", "low"]]
    assert shares.to_dict("index") == {"a": {"labelled": 0.5, "estimated": 1, "low": None}}
    assert sorted(scores["left_out"]) == ["b", "c", "d"]
    assert any(warning.startswith("c, d: left out. No labels") for warning in scores["warnings"])


def test_answered_time_is_in_neither_share(vfoa, study):
    (study / "a/answers.csv").write_text("time_s,person,target,end_s\n0,child,robot,4.95\n")
    assert vfoa("analyze", study / "a", "--out", study / "a").returncode == 0
    share = robot_shares(evaluate_path(study, [])).loc["a"]
    stated = json.loads((study / "a/summary.json").read_text())["people"]["child"]["targets"]
    assert share["labelled"] == pytest.approx(0.4)
    assert share["estimated"] == pytest.approx((stated["robot"]["share"] - 0.5) / 0.5, abs=1e-4)


def test_a_result_of_the_first_release_is_compared_without_a_range(data, study):
    old = shutil.copytree(data / "released/eb0298f/result", study / "old")
    (old / "labels.csv").write_text("person,start_s,end_s,target\nchild,0,600,robot\n")
    share = robot_shares(evaluate_path(study, [])).loc["old"]
    assert (share["labelled"], np.isnan(share["low"])) == (1, True)
    assert 0 < share["estimated"] < 1


def test_a_study_without_labels_names_the_remedy(vfoa, study):
    run = vfoa("evaluate", study, "--labels", "absent.csv")
    assert (run.returncode, "a file named after each session" in run.stderr) == (2, True)


def test_the_page_plots_every_session_and_change(vfoa, study):
    assert "ICC" in vfoa("evaluate", study).stdout
    assert json.loads(vfoa("evaluate", study, "--json").stdout)["targets"]
    with chromium() as browser, open_page(browser, (study / "validity.html").as_uri(), 360) as page:
        for label, dots in (("robot", 4), ("change in robot", 2)):
            plot = f'svg[aria-label="Bland-Altman plot: {label}"]'
            assert page.locator(f"{plot} circle").count() == dots
            assert not badly_placed_labels(page, plot)
        assert not overflows(page)
