from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.gaze_scripts import AWAY, ROOM, scripted, target_at

from vfoa_ros.core.records import Answer, Mark
from vfoa_ros.core.timeline import TargetSeries
from vfoa_ros.inference.answers.attention import PersonAttention
from vfoa_ros.inference.answers.lessons import lessons_of, with_lessons
from vfoa_ros.inference.answers.live import AnsweredEstimator
from vfoa_ros.inference.answers.questions import Questioner
from vfoa_ros.inference.answers.shares import beta_range, shares_of
from vfoa_ros.inference.registry import create_estimator

LOOKS = ["robot", "screen", "robot", AWAY, "door"] * 6


def attention(timeline, causal=False):
    estimate = create_estimator().run(timeline, causal)["child"]
    return PersonAttention.of(timeline, "child", estimate)


def shares(person):
    count = len(person.cues.time_s)
    found = shares_of(person, np.arange(count), np.full(count, 1 / 30), 0.0)
    return dict(zip(person.estimate.names, np.column_stack(found), strict=True))


def truthful(truth, times_s):
    return [Answer(time_s, "child", truth[round(time_s * 30)]) for time_s in times_s]


def coded(person, truth, count):
    answers = []
    for _ in range(count):
        answers += truthful(truth, [next(iter(Questioner(person.given(answers)))).time_s])
    return answers


def mixed_up(seed=0):
    """The scene file has the robot and the screen in each other's place."""
    timeline, truth = scripted(LOOKS, noise=4, seed=seed)
    targets = timeline.targets
    swapped = targets | {"robot": targets["screen"], "screen": targets["robot"]}
    return replace(timeline, targets=swapped), truth


def test_twelve_answers_undo_a_calibration_that_took_the_wrong_target():
    timeline, truth = mixed_up()
    before = attention(timeline)
    after = before.given(coded(before, truth, 12))
    assert (before.focus(False).target == truth).mean() < 0.5
    assert (after.focus(False).target == truth).mean() > 0.9
    share, low, high = shares(after)["robot"]
    assert share == pytest.approx(0.4, abs=0.05)
    assert low < 0.4 < high


@pytest.mark.parametrize("wrong", range(0, 12, 3))
def test_one_wrong_answer_among_twelve_does_little_harm(wrong):
    timeline, truth = scripted(LOOKS, noise=4)
    person = attention(timeline)
    answers = coded(person, truth, 12)
    slip = "door" if answers[wrong].target != "door" else "robot"
    answers[wrong] = replace(answers[wrong], target=slip)
    assert (person.given(answers).focus(False).target == truth).mean() > 0.88
    assert shares(person.given(answers))["robot"][0] == pytest.approx(0.4, abs=0.07)


def test_a_later_stretch_overrides_and_unsure_changes_nothing():
    person = attention(scripted(LOOKS)[0])
    answers = [
        Answer(0, "child", "door", 10),
        Answer(4, "child", "excluded", 6),
        Answer(0, "child", "unsure", 60),
    ]
    focus = person.given(answers).focus(False)
    assert list(focus.target[:300]) == ["door"] * 120 + ["excluded"] * 60 + ["door"] * 120
    assert (focus.answered.sum(), focus.excluded.sum()) == (240, 60)
    unsure = person.given(answers[2:]).focus(False)
    assert np.allclose(unsure.probabilities, person.estimate.probabilities)


def test_a_fully_coded_recording_has_exactly_the_coders_shares():
    person = attention(scripted(LOOKS)[0])
    stretches = [(0, "door", 10), (10, "excluded", 20), (20, "robot", 60)]
    found = shares(person.given([Answer(a, "child", what, b) for a, what, b in stretches]))
    assert found["door"] == pytest.approx([0.2] * 3)
    assert found["screen"] == pytest.approx([0.0] * 3)


def test_time_out_of_sight_and_a_poor_gaze_widen_the_range():
    def width(timeline):
        _, low, high = shares(attention(timeline))["robot"]
        return high - low

    timeline, _ = scripted(LOOKS)
    child = timeline.people["child"]
    hidden = replace(child, gaze=np.where(timeline.time_s[:, None] < 30, child.gaze, np.nan))
    steady_but_poor = replace(child, gaze_error_deg=np.full(len(child.frames), 25.0))
    assert width(timeline) < 0.25
    for other in (hidden, steady_but_poor):
        assert width(replace(timeline, people={"child": other})) > 1.5 * width(timeline)


def test_a_target_that_was_taken_away_gets_no_look_from_earlier_answers():
    timeline, truth = scripted(LOOKS)
    robot = TargetSeries.still(target_at("robot", ROOM["robot"]), len(truth))
    gone = replace(robot, position=np.where(timeline.time_s[:, None] < 30, robot.position, np.nan))
    person = attention(replace(timeline, targets=timeline.targets | {"robot": gone}))
    focus = person.given(truthful(truth, [1, 5, 11, 15, 21])).focus(False)
    assert "robot" not in focus.target[900:]


def test_questions_differ_and_avoid_what_is_answered_or_was_put():
    person = attention(scripted(LOOKS)[0]).given([Answer(0, "child", "excluded", 30)])
    times_s = [candidate.time_s for candidate in Questioner(person)]
    assert min(times_s) >= 30
    assert len(set(times_s)) == len(times_s) > 50
    unsure = person.given([*person.answers, Answer(times_s[0], "child", "unsure")])
    for questioner in (Questioner(unsure), Questioner(person, times_s[:1])):
        assert next(iter(questioner)).time_s == times_s[1]


def test_live_answers_give_the_causal_result_and_survive_a_restart():
    timeline, truth = mixed_up()
    answers = truthful(truth, [5, 7, 11, 13, 15, 21])
    expected = attention(timeline, causal=True).given(answers).focus(causal=True)
    due = {round(answer.time_s * 30): answer for answer in answers}
    live, found = AnsweredEstimator(create_estimator()), []
    for frame, snapshot in enumerate(timeline.snapshots()):
        found.append(live.step(snapshot)[0].target)
        if frame in due:
            live.answer(Mark(snapshot.stamp_ns, "answer", "", "child", due[frame].target))
        if frame == 1200:
            state, live = live.state(), AnsweredEstimator(live.estimator)
            live.restore(state)
    same = (found == expected.target) | expected.answered
    assert same[:1200].all()
    assert (found == expected.target)[1200:].mean() > 0.97
    assert (expected.target == truth)[:120].mean() < 0.2


@pytest.mark.parametrize(
    ("stamp_s", "person", "target", "reason"),
    [(1, "kid", "robot", "child"), (1, "child", "toy", "screen"), (90, "child", "robot", "stamp")],
)
def test_a_live_answer_that_cannot_be_used_says_why(stamp_s, person, target, reason):
    live = AnsweredEstimator(create_estimator())
    for snapshot in scripted(["robot"])[0].snapshots():
        live.step(snapshot)
    with pytest.raises(ValueError, match=reason):
        live.answer(Mark(stamp_s * 10**9, "answer", "", person, target))


def test_other_sessions_move_an_estimate_toward_their_answers():
    lessons = []
    for seed in range(3):
        timeline, truth = mixed_up(seed)
        other = attention(timeline).given(truthful(truth, np.arange(1, 48, 2)))
        lessons += lessons_of(other.estimate, other.decisions)
    timeline, truth = mixed_up(9)
    estimate = attention(timeline).estimate
    columns = [estimate.names.index(name) for name in truth]
    before, after = (
        np.log(series.probabilities[np.arange(len(truth)), columns]).mean()
        for series in (estimate, with_lessons(estimate, lessons))
    )
    assert after > before + 0.5
    assert with_lessons(estimate, [{"target": "toy", "probabilities": {}}]) is estimate


@given(st.floats(0, 1), st.floats(0, 0.5))
def test_a_range_holds_its_estimate_and_mirrors(mean, variance):
    (low, other_low), (high, other_high) = beta_range(
        np.array([mean, 1 - mean]), np.full(2, variance)
    )
    assert 0 <= low <= mean + 1e-9 <= high + 2e-9 < 1.001
    assert (low, high) == pytest.approx((1 - other_high, 1 - other_low), abs=0.011)
