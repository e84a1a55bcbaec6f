import json

import numpy as np
import pytest
from support.study import write_recording

from vfoa_ros.study.annotation.labels import Labels, agreed
from vfoa_ros.study.evaluation import metrics
from vfoa_ros.study.inputs.labelled import load_recording


def test_metrics_of_a_textbook_table():
    truth = ["yes"] * 25 + ["no"] * 25
    estimate = ["yes"] * 20 + ["no"] * 5 + ["yes"] * 10 + ["no"] * 15
    assert metrics.confusion(truth, estimate)[1].tolist() == [[15, 10], [5, 20]]
    assert metrics.accuracy(truth, estimate) == pytest.approx(0.7)
    assert metrics.kappa(truth, estimate) == pytest.approx(0.4)
    assert metrics.macro_f1(truth, estimate) == pytest.approx((40 / 55 + 30 / 45) / 2)
    assert np.isnan([metrics.kappa(["a"], ["a"]), metrics.accuracy([], [])]).all()


def test_silvas_accuracy_is_that_of_summed_one_against_rest_tables():
    truth, estimate = np.random.default_rng(0).choice(list("abcd"), (2, 100))
    summed = np.mean([(truth == name) == (estimate == name) for name in "abcd"])
    assert metrics.silva_accuracy(truth, estimate, 4) == pytest.approx(summed)


def test_icc_of_shrout_and_fleisss_example():
    table = [[9, 2, 5, 8], [6, 1, 3, 2], [8, 4, 6, 8], [7, 1, 2, 6], [10, 5, 6, 9], [6, 2, 4, 7]]
    assert metrics.icc(table) == pytest.approx(0.29, abs=0.005)
    assert metrics.icc([*table, [np.nan, 1, 1, 1]]) == metrics.icc(table)
    assert np.isnan([metrics.icc([[1, 2]]), metrics.icc([[1, 1], [1, 1]])]).all()


def test_calibration_error():
    probability = np.array([0.95] * 4 + [0.5] * 4)
    correct = np.array([1, 1, 1, 0, 1, 1, 0, 0], dtype=bool)
    assert metrics.calibration_error(probability, correct) == pytest.approx(0.1)


def test_intervals_are_half_open_even_when_rounded_and_a_sample_labels_one_frame():
    labels = Labels.from_rows(
        [("a", 0, 0.067, "x"), ("a", 0.067, 0.1, "y"), ("a", 0.17, 0.17, "z")], ""
    )
    assert labels.at("a", np.arange(7) / 30).tolist() == ["x", "x", "y", "", "", "z", ""]


def test_only_what_all_coders_agree_on_is_kept():
    one = Labels.from_rows([("a", 0, 4, "x"), ("a", 4, 9, "y"), ("b", 0, 1, "x")], "")
    two = Labels.from_rows([("a", 1, 5, "x"), ("a", 5, 8, "y")], "")
    samples = Labels.from_rows([("a", time, time, "x") for time in (0, 3, 6)], "")
    assert agreed([one, two]).table.to_numpy().tolist() == [["a", 1, 4, "x"], ["a", 5, 8, "y"]]
    assert agreed([two, samples]).table.to_numpy().tolist() == [["a", 3, 3, "x"]]


@pytest.fixture
def result(vfoa, tmp_path):
    recording = write_recording(tmp_path / "recording", "r" * 20 + "t" * 10 + "." * 5 + "_" * 5)
    assert (
        vfoa("analyze", recording, "--out", tmp_path / "out", "--estimator", "cone").returncode == 0
    )
    return tmp_path / "out"


def labels_file(path, *rows):
    path.write_text("\n".join(["person,start_s,end_s,target", *rows]))
    return path


def scores(vfoa, *arguments):
    run = vfoa("evaluate", *arguments, "--json")
    assert run.returncode == 0, run.stderr
    return json.loads(run.stdout)


def test_a_result_is_scored_on_labelled_frames_with_an_estimate(vfoa, result, tmp_path):
    rows = (
        "child,0,1.5,Robot",
        "child,1.5,2.5,therapist",
        "child,2.5,4,elsewhere",
        "therapist,0,1,child",
    )
    found = scores(vfoa, result, "--labels", labels_file(tmp_path / "labels.csv", *rows))
    expected = {
        "accuracy": 35 / 45,
        "coverage": 0.9,
        "accuracy_with_unseen": 0.7,
        "silva_accuracy": 8 / 9,
    }
    assert {key: found[key] for key in expected} == pytest.approx(expected, abs=1e-6)
    assert found["confusion"] == {
        "names": ["child", "elsewhere", "robot", "therapist"],
        "counts": [[10, 0, 0, 0], [0, 5, 0, 5], [0, 0, 15, 0], [0, 0, 5, 5]],
    }
    assert found["person_mean"]["accuracy"] == pytest.approx((25 / 35 + 1) / 2, abs=1e-6)
    assert found["person_sd"]["accuracy"] == pytest.approx((10 / 35) / 2**0.5, abs=1e-6)
    assert (found["aversion"]["precision"], found["aversion"]["recall"]) == (1, 0.5)
    assert found["aversion"]["curve"][4] == {"threshold": 0.5, "precision": 1, "recall": 0.5}
    errors = {row["target"]: row["error_s"] for row in found["total_time"]}
    assert errors == pytest.approx({"elsewhere": -0.5, "robot": 0.5, "therapist": 0, "child": 0})
    text = vfoa("evaluate", result, "--labels", tmp_path / "labels.csv").stdout
    assert "0.778" in text
    asked = vfoa("evaluate", result, "--labels", tmp_path / "labels.csv", "--paper-figures").stdout
    for words in ("Silva's summed accuracy", "from p = 0.5"):
        assert (words in text, words in asked) == (False, True)


@pytest.mark.parametrize("options", [[], ["--fixations"]])
def test_answered_and_excluded_frames_are_never_scored(vfoa, tmp_path, options):
    recording = write_recording(tmp_path / "recording", "r" * 40)
    labels_file(recording / "labels.csv", "child,0,4,screen")
    answers = "time_s,person,target,end_s\n0,child,screen,1\n1,child,excluded,2\n"
    (recording / "answers.csv").write_text(answers)
    vfoa("analyze", recording, "--out", tmp_path / "out", "--estimator", "cone")
    found = scores(vfoa, tmp_path / "out", *options)
    assert found["decided_frames"] in (20, 21)
    assert found["labelled_frames"] + found["decided_frames"] == 40
    assert "excluded" not in found["confusion"]["names"]
    only_decided = labels_file(tmp_path / "short.csv", "child,0,1.9,screen")
    assert "never scored" in vfoa("evaluate", tmp_path / "out", "--labels", only_decided).stderr


def test_a_table_with_thousands_of_targets_is_refused(vfoa, tmp_path):
    rows = "".join(f"{n / 10},child,thing{n}\n" for n in range(5000))
    (tmp_path / "frames.csv").write_text(f"time_s,person,target\n{rows}")
    labels = labels_file(tmp_path / "labels.csv", "child,0,500,elsewhere")
    run = vfoa("evaluate", tmp_path, "--labels", labels)
    assert (run.returncode, "5001 different targets" in run.stderr) == (2, True)


def test_unknown_names_are_reported_and_not_scored(vfoa, result, tmp_path):
    labels = labels_file(
        tmp_path / "labels.csv", "child,0,2,NAO", "child,2,3,therapist", "kid,0,1,robot"
    )
    found = scores(vfoa, result, "--labels", labels)
    assert (found["accuracy"], found["scored_frames"]) == (1, 10)
    assert (found["unknown_targets"], found["unknown_people"]) == (["NAO"], ["kid"])
    assert "--rename 'NAO=NAME'" in vfoa("evaluate", result, "--labels", labels).stderr
    assert scores(vfoa, result, "--labels", labels, "--rename", "nao=robot")["scored_frames"] == 30


def test_none_is_a_name_and_not_a_missing_label(vfoa, result, tmp_path):
    labels = labels_file(tmp_path / "labels.csv", "child,0,2,robot", "child,3,3.5,None")
    assert scores(vfoa, result, "--labels", labels)["unknown_targets"] == ["None"]
    found = scores(vfoa, result, "--labels", labels, "--rename", "none=elsewhere")
    assert (found["accuracy"], found["scored_frames"]) == (1, 25)


def test_a_look_at_oneself_is_reported_and_not_scored(vfoa, result, tmp_path):
    labels = labels_file(tmp_path / "labels.csv", "child,0,2,robot", "child,2,3,child")
    found = scores(vfoa, result, "--labels", labels)
    assert (found["accuracy"], found["scored_frames"]) == (1, 20)
    assert "'child' look at 'child'" in found["warnings"][0]


def test_a_summary_with_a_part_missing_is_explained(vfoa, result, tmp_path):
    summary = json.loads((result / "summary.json").read_text())
    del summary["targets"]
    (result / "summary.json").write_text(json.dumps(summary))
    labels = labels_file(tmp_path / "labels.csv", "child,0,2,robot")
    assert "lacks targets" in vfoa("evaluate", result, "--labels", labels).stderr
    assert "lacks targets" in vfoa("report", result, "--out", tmp_path).stderr


def test_a_target_that_is_never_estimated_is_still_known(vfoa, result, tmp_path):
    labels = labels_file(tmp_path / "labels.csv", "child,0,2,screen")
    assert scores(vfoa, result, "--labels", labels)["accuracy"] == 0


def test_two_coders(vfoa, result, tmp_path):
    one = labels_file(tmp_path / "one.csv", "child,0,2,robot", "child,2,5,therapist")
    two = labels_file(tmp_path / "two.csv", "child,0,1,robot", "child,1,4,therapist")
    between = scores(vfoa, two, "--labels", one)
    assert (between["accuracy"], between["kappa"], between["coverage"]) == (0.75, 0.5, 0.8)
    both = scores(vfoa, result, "--labels", one, "--labels", two)
    assert (both["labelled_frames"], both["raters"][0]["kappa"]) == (30, 0.5)


@pytest.mark.parametrize(
    ("folder", "row", "message"),
    [
        ("out", "child,100,101,robot", "None of the labels falls on a frame"),
        ("out", "", "None of the labels"),
        ("out", "chlid,0,1,robot", "Did you mean 'child'"),
        ("recording", "child,0,1,robot", "has not been analysed"),
        ("missing", "child,0,1,robot", "does not exist"),
    ],
)
def test_nothing_to_score_is_an_error(vfoa, result, tmp_path, folder, row, message):
    run = vfoa("evaluate", tmp_path / folder, "--labels", labels_file(tmp_path / "labels.csv", row))
    assert (run.returncode, message in run.stderr) == (2, True)


def test_human_raters_agree_as_their_study_found(data):
    folders = sorted(path.parent for path in data.glob("child_robot/*/rater_A.csv"))
    one, two = (
        np.concatenate([load_recording(folder, (name,)).truth("child") for folder in folders])
        for name in ("rater_A.csv", "rater_B.csv")
    )
    both = (one != "") & (two != "")
    assert 0.68 < metrics.kappa(one[both], two[both]) < 0.8
