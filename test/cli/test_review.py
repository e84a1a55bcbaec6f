import io

import pandas as pd
import pytest
from support.reviews import CHILD, write_result
from support.study import contents

from vfoa_ros.cli.commands import review as command
from vfoa_ros.core.records import Answer


def questions(vfoa, *arguments):
    done = vfoa("review", *arguments)
    assert done.returncode == 0, done.stderr
    return pd.read_csv(io.StringIO(done.stdout))


def test_next_prints_questions_that_follow_the_answers_so_far(vfoa, tmp_path):
    result = write_result(tmp_path / "week")
    before = contents(result)
    first = questions(vfoa, result, "--next", 4, "--person", "child")
    assert list(first.columns) == ["time_s", "person"]
    assert list(first.person) == ["child"] * first.time_s.nunique() == ["child"] * 4
    assert contents(result) == before
    first.assign(target="robot").to_csv(result / "answers.csv", index=False)
    second = questions(vfoa, result, "--next", 4, "--person", "child")
    assert set(second.time_s).isdisjoint(first.time_s)


def test_next_on_a_study_names_the_session_that_needs_answers_most(vfoa, tmp_path):
    write_result(tmp_path / "clear")
    hidden = write_result(tmp_path / "hidden", child=CHILD[:60] + "?" * 140)
    assert set(questions(vfoa, tmp_path, "--next", 2).recording) == {"hidden"}
    (hidden / "answers.csv").write_text("time_s,person,target,end_s\n0,child,robot,20\n")
    assert set(questions(vfoa, tmp_path, "--next", 2).recording) == {"clear"}


def test_bad_input_is_refused_before_anything_is_served(vfoa, tmp_path):
    (tmp_path / "empty").mkdir()
    week = write_result(tmp_path / "one")
    write_result(tmp_path / "two")
    for arguments, cause in [
        ([tmp_path / "absent"], "does not exist"),
        ([tmp_path / "empty"], "vfoa analyze"),
        ([week, "--offset", 3], "--video"),
        ([week, "--video", tmp_path / "absent.mp4"], "absent.mp4 does not exist"),
        ([tmp_path, "--video", "a.mp4"], "one session"),
        ([week, "--next", 1, "--person", "kid"], "child, therapist"),
    ]:
        done = vfoa("review", *arguments, "--no-browser")
        assert done.returncode == 2
        assert cause in done.stderr


def test_ending_without_finish_still_updates_the_result_and_its_study(vfoa, tmp_path, monkeypatch):
    def answer_and_be_interrupted(page, *_):
        page.answer("two", "child", [Answer(0, "child", "screen", 20)])

    study = tmp_path / "results"
    recordings = [write_result(tmp_path / name) for name in ("one", "two")]
    assert vfoa("analyze", *recordings, "--out", study, "--jobs", 1).returncode == 0
    monkeypatch.setattr(command, "serve", answer_and_be_interrupted)
    monkeypatch.chdir(study / "two")
    assert "report.html" in vfoa("review", ".").stdout
    shares = pd.read_csv(study / "measures.csv").set_index(["recording", "person", "target"]).share
    assert shares["two", "child", "screen"] == pytest.approx(1, abs=0.01)
