import pandas as pd
import pytest
from support.study import write_recording

from vfoa_ros.core.errors import InputError
from vfoa_ros.core.records import Answer
from vfoa_ros.study.review import ReviewSession

SHARES = ["share", "share_low", "share_high"]
SCENE = """\
about: child
people: {child: {}, therapist: {}}
targets:
  robot: {position: [0.0, 0.3, 0.8]}
  screen: {position: [-1.2, 0.0, 0.8]}
phases:
  play: {start_s: 0, end_s: 10, on_task: robot}
  talk: {start_s: 10, on_task: [therapist, screen]}
"""


@pytest.fixture
def result(tmp_path, vfoa):
    child = "r" * 60 + "?" * 40 + "t" * 50 + "s" * 30 + "." * 20
    recording = write_recording(tmp_path / "in", child, scene=SCENE)
    assert vfoa("analyze", recording, "--out", tmp_path / "out").returncode == 0
    return tmp_path / "out"


def table(folder, name):
    return pd.read_csv(folder / f"{name}.csv").query("person == 'child'")


def test_each_phases_shares_sum_to_one_and_lie_in_their_ranges(result):
    measures = table(result, "measures")
    assert measures.groupby("phase").share.sum().tolist() == pytest.approx([1] * 3, abs=1e-4)
    assert measures.eval("share_low <= share <= share_high and share_low < share_high").all()


def test_the_review_shows_the_figures_that_the_analysis_then_writes(result, vfoa):
    session = ReviewSession(result)
    questions = session.questions(3)
    assert {question.person for question in questions} == {"child"}
    for question in questions:
        session.add(Answer(question.time_s, "child", "robot"))
    session.add(Answer(1.0, "child", "screen"))
    assert session.undo().target == "screen"
    assert vfoa("analyze", result, "--out", result).returncode == 0
    written = table(result, "measures").query("phase == 'all'").set_index("target")
    shown = session.shares().set_index("target").loc[written.index]
    assert written[SHARES].to_numpy() == pytest.approx(shown[SHARES].to_numpy(), abs=1e-4)
    assert table(result, "frames").answered.sum() == session.advice()["child"].answers == 3


def test_time_on_task_follows_each_phase_and_leaves_out_what_is_excluded(result, vfoa):
    (result / "answers.csv").write_text(
        "time_s,person,target,end_s\n0,child,robot,5\n5,child,screen,15\n15,child,excluded,20\n"
    )
    assert vfoa("analyze", result, "--out", result).returncode == 0
    totals = table(result, "totals").set_index("phase")
    for column in ("on_task_estimate", "on_task_low", "on_task_high"):
        expected = {"all": 2 / 3, "play": 0.5, "talk": 1.0}
        assert totals[column].to_dict() == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize(("person", "target"), [("kid", "robot"), ("child", "child")])
def test_an_impossible_answer_never_reaches_the_file(result, person, target):
    with pytest.raises(InputError, match="therapist"):
        ReviewSession(result).add(Answer(1.0, person, target))
    assert not (result / "answers.csv").exists()
