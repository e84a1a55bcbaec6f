"""A letter is a tenth of a second of the child's focus. `?` is unseen."""

import math

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.reports import runs
from support.study import LETTERS, scripted_analysis

from vfoa_ros.attention.trials import Prompt, PromptScorer, score_prompt


def prompt(time_s, target="screen", **details):
    return Prompt(time_s, "look", "child", target, **{"prompters": ("robot",), **details})


def offline(script, *prompts):
    child = scripted_analysis(child=script).history.people["child"]
    following = [*(each.time_s for each in prompts[1:]), math.inf]
    return [
        score_prompt(each, child.fixations, child.observed, next_s)
        for each, next_s in zip(prompts, following, strict=True)
    ]


def live(script, *prompts):
    """Each prompt's response, and the time at which it came."""
    scorer, waiting, decided = PromptScorer(), list(prompts), {}
    for frame, letter in enumerate(script):
        while waiting and waiting[0].time_s <= frame / 10:
            scorer.add(waiting.pop(0))
        responses = scorer.step(frame * 10**8, {"child": LETTERS.get(letter, "unseen")})
        decided |= {each: (response, frame / 10) for each, response in responses.items()}
    return [decided[each] for each in prompts]


@pytest.mark.parametrize(
    ("script", "details", "outcome", "latency_s", "looked_back"),
    [
        (".22 s8 .40", {}, "responded", 1.2, False),
        (".22 s8 r5 .40", {}, "responded", 1.2, True),
        (".22 s8 .31 r9", {}, "responded", 1.2, False),
        (".22 s48", {"prompters": ("screen",)}, "responded", 1.2, None),
        (".22 s3 .45", {}, "no_response", math.nan, None),
        (".35 s35", {"window_s": 2}, "no_response", math.nan, None),
        (".80 s20", {"window_s": 8}, "responded", 7.0, False),
        (".15 t5 s50", {"distractors": ("therapist",)}, "looked_at_distractor", 0.5, None),
        ("t20 s50", {"distractors": ("therapist",)}, "responded", 1.0, False),
        (".9 s61", {}, "already_looking", math.nan, None),
        ("?55 s15", {}, "not_observed", math.nan, None),
        ("?20 s50", {}, "not_observed", math.nan, None),
        ("?20 .5 s45", {}, "responded", 1.5, False),
        (".15 s5 ?50", {}, "not_observed", math.nan, None),
        (".20 ?50", {}, "not_observed", math.nan, None),
    ],
)
def test_outcomes(script, details, outcome, latency_s, looked_back):
    asked = prompt(1.0, **details)
    for response in (offline(runs(script), asked)[0], live(runs(script), asked)[0][0]):
        assert (response.outcome, response.looked_back) == (outcome, looked_back)
        assert response.latency_s == pytest.approx(latency_s, nan_ok=True)


@pytest.mark.parametrize(
    ("script", "second", "outcomes"),
    [
        (".30 s70", prompt(1.5), ["interrupted", "responded"]),
        (".50 s50", prompt(4.5), ["interrupted", "responded"]),
        (".70 s30", prompt(4.5), ["no_response", "responded"]),
        (".99", prompt(1.5, "robot"), ["interrupted", "no_response"]),
        (".15 s10 r70", prompt(2.2, "robot"), ["responded", "responded"]),
    ],
)
def test_one_look_answers_one_prompt_and_a_repeat_makes_no_failure(script, second, outcomes):
    assert [each.outcome for each in offline(runs(script), prompt(1.0), second)] == outcomes


def test_a_live_response_comes_as_soon_as_it_is_certain():
    assert live(runs("s70"), prompt(1.0))[0][1] == pytest.approx(1.1)
    assert live(runs(".20 s20 r30"), prompt(1.0))[0][1] == pytest.approx(4.4)
    assert live(runs(".70"), prompt(1.0))[0][1] == pytest.approx(6.1)


@given(
    st.lists(st.tuples(st.sampled_from("ssrt.?"), st.integers(1, 12)), min_size=1, max_size=15),
    st.lists(
        st.tuples(st.integers(0, 60), st.sampled_from(["screen", "robot"]), st.integers(1, 4)),
        min_size=1,
        max_size=3,
    ),
)
def test_live_and_offline_agree(parts, marks):
    script = "".join(letter * count for letter, count in parts).ljust(200, ".")
    prompts = [
        prompt(frame / 10 + 0.03, target, window_s=window_s, distractors=("therapist",))
        for frame, target, window_s in sorted(marks)
    ]
    for (one, _), other in zip(live(script, *prompts), offline(script, *prompts), strict=True):
        assert (one.outcome, one.looked_back) == (other.outcome, other.looked_back)
        assert one.latency_s == pytest.approx(other.latency_s, nan_ok=True)
