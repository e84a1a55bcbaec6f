"""Answers from a recording, an option or a coder's ELAN file, through analyses and results."""

import shutil

import pandas as pd
import pytest
from pympi.Elan import Eaf
from support.study import write_recording

from vfoa_ros import api

HEADER = "time_s,person,target,end_s\n"


@pytest.fixture
def recording(tmp_path):
    return write_recording(tmp_path / "recording")


@pytest.fixture
def analyze(vfoa):
    def run(source, out, *options):
        done = vfoa("analyze", source, "--out", out, "--estimator", "cone", *options)
        assert done.returncode == 0, done.stderr
        return done.stderr

    return run


def answered(out):
    """The frames that a person decided, by target."""
    return pd.read_csv(out / "frames.csv").query("answered == 1")["target"].value_counts().to_dict()


def test_answers_follow_a_result_and_no_analysis_touches_the_users_file(
    analyze, recording, tmp_path
):
    out, other = tmp_path / "out", tmp_path / "other"
    (recording / "answers.csv").write_text(HEADER + "0,Child,SCREEN,1\n")
    analyze(recording, out)
    reviewed = b"Time_s;Person;Target;End_s\r\n3;child;excluded;3,5\r\n"
    (out / "answers.csv").write_bytes(reviewed)
    for source, folder in ((out, out), (recording, out), (out, other)):
        analyze(source, folder)
        assert answered(folder) == {"screen": 10, "excluded": 5}
    (recording / "answers.csv").write_text(HEADER + "0,child,therapist,0.5\n")
    analyze(recording, out)
    assert answered(out) == {"therapist": 5, "excluded": 5}
    assert (out / "answers.csv").read_bytes() == reviewed

    shutil.rmtree(out)  # Now the copy is the only one of the reviewed answer.
    analyze(recording, other)
    assert answered(other) == {"therapist": 5, "excluded": 5}


def test_a_file_that_is_given_again_replaces_its_earlier_answers(analyze, recording, tmp_path):
    out, given = tmp_path / "out", tmp_path / "coder.csv"
    given.write_text(HEADER + "0,child,screen,1\n")
    analyze(recording, out, "--answers", given)
    given.write_text(HEADER + "1,child,screen,1.5\n")
    analyze(out, out, "--answers", given)
    analyze(out, out)
    assert answered(out) == {"screen": 5}
    assert "give that file with --answers" in analyze(recording, out)


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("1,kid,robot", "'kid', who is not in the recording"),
        ("1,child,child", "not possible"),
        ("1500,child,robot", "outside the recording"),
        ("2,child,robot,1", "line 2: end_s is before"),
    ],
)
def test_a_wrong_answer_is_refused(recording, row, message):
    (recording / "answers.csv").write_text(HEADER + row)
    with pytest.raises(api.InputError, match=message):
        api.analyze(recording, estimator="cone")


def test_a_wrong_live_answer_is_only_left_out(recording):
    marks = "time_s,kind,person,target\n1,answer,child,screen\n2,answer,kid,screen"
    (recording / "marks.csv").write_text(marks)
    result = api.analyze(recording, estimator="cone")
    assert result.answers["time_s"].tolist() == [1]
    assert any("Answers left out: 1" in warning for warning in result.summary["warnings"])


def test_only_what_a_coder_changed_or_checked_in_elan_is_an_answer(
    vfoa, analyze, recording, tmp_path
):
    analyze(recording, out := tmp_path / "out")
    vfoa("export", out)
    assert "4 of 4 annotations" in analyze(out, out, "--answers", out / "fixations.eaf")
    assert answered(out) == {}
    eaf = Eaf(out / "fixations.eaf")
    eaf.remove_annotation("child", 2500)
    eaf.add_annotation("child", 2000, 3000, "screen")
    eaf.add_annotation("checked", 0, 500, "")
    eaf.to_file(tmp_path / "coder.eaf")
    analyze(out, out, "--answers", tmp_path / "coder.eaf")
    assert answered(out) == {"screen": 10, "robot": 5, "child": 5}


def test_the_api_asks_takes_answers_and_updates(recording, tmp_path):
    answers = pd.DataFrame({"time_s": [0], "person": "child", "target": "screen", "end_s": 1})
    out = api.analyze(recording, estimator="cone", answers=answers).save(tmp_path / "out")
    asked = api.questions(out, 2)
    asked.assign(target="elsewhere").to_csv(out / "answers.csv", index=False)
    assert api.update(out)["settings"]["estimator"] == "cone"
    assert len(api.analyze(out, estimator="cone").answers) == 3
    assert answered(out)["screen"] == 10


@pytest.mark.parametrize("name", ["excluded", "Unsure"])
def test_a_target_may_have_an_answer_word_for_a_name(vfoa, analyze, recording, tmp_path, name):
    scene, out = recording / "scene.yaml", tmp_path / "out"
    scene.write_text(scene.read_text().replace("robot", name))
    (recording / "answers.csv").write_text(HEADER + "3.5,child,screen,\n")
    analyze(recording, out)
    looks = pd.read_csv(out / "fixations.csv").query("person == 'child'")
    assert looks.iloc[0].tolist() == ["child", name, 0, 2]
    (out / "answers.csv").write_text(HEADER + f"1,child,{name.lower()},\n")
    assert "ambiguous" in vfoa("analyze", out, "--out", out).stderr
