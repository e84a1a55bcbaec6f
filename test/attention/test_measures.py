"""Every expected value here is worked out by hand from the letters, a tenth of a second each."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.study import scripted_analysis

from vfoa_ros.attention.spans import seconds_within, union
from vfoa_ros.core.records import Mark


def row(table, person="child", phase="all", **keys):
    for key, value in {"person": person, "phase": phase, **keys}.items():
        table = table[table[key] == value]
    (found,) = table.to_dict("records")
    return found


def check(found, **expected):
    assert {key: found[key] for key in expected} == pytest.approx(expected, nan_ok=True)


def prompt(time_s, target="robot", person="child"):
    return Mark(round(time_s * 1e9), "prompt", "look", person, target)


def phase(time_s, name):
    return Mark(round(time_s * 1e9), "phase", name)


def test_time_on_targets_is_a_share_of_observed_time():
    tables = scripted_analysis(child="rrrrr...ssss____rrr?rrrrrr????..ss..").tables
    check(
        row(tables.measures, target="robot"),
        total_s=1.5,
        observed_s=2.8,
        share_of_observed=1.5 / 2.8,
        fixation_count=2,
        mean_fixation_s=0.75,
        longest_fixation_s=1.0,
    )
    check(row(tables.measures, target="screen"), total_s=0.4, fixation_count=1)
    check(row(tables.measures, target="elsewhere"), total_s=0.9)
    check(row(tables.measures, target="therapist"), total_s=0, mean_fixation_s=np.nan)
    check(
        row(tables.totals),
        duration_s=3.6,
        observed_s=2.8,
        lost_out_of_view_s=0.4,
        lost_no_direction_s=0.4,
        lost_no_frames_s=0,
        transitions=2,
        on_task_share=np.nan,
    )


def test_uneven_rates_and_dropped_frames_count_by_time_and_a_hole_is_lost():
    time_s = [0, 0.05, 0.1, 0.4, 0.5, 0.7, 0.9, 1.0, 4.0, 4.2, 4.4]
    tables = scripted_analysis(time_s, child="rrrr...." + "sss").tables
    assert tables.fixations.to_numpy().tolist() == [
        ["child", "robot", 0, 0.5],
        ["child", "screen", 4.0, 4.6],
    ]
    check(row(tables.totals), duration_s=4.6, observed_s=1.7, lost_no_frames_s=2.9, transitions=0)
    check(row(tables.measures, target="elsewhere"), total_s=0.6)


def test_nothing_observed_gives_no_share():
    tables = scripted_analysis(child="____").tables
    check(row(tables.measures, target="elsewhere"), total_s=0, share_of_observed=np.nan)


def test_transitions_are_between_different_targets():
    table = scripted_analysis(child="rrrr....rrrrssssrrrr...ssss").tables.transitions
    assert table.to_numpy().tolist() == [
        ["child", "all", "robot", "screen", 2],
        ["child", "all", "screen", "robot", 1],
    ]


def test_mutual_gaze_and_joint_attention_with_its_leader():
    tables = scripted_analysis(
        child="tttttt..rrrrrrrr...ssss...ssssss",
        therapist="..cccccc..rrrr.....ssss...rrrrrr",
    ).tables
    assert tables.episodes.to_numpy().tolist() == [
        ["mutual_gaze", "child", "therapist", "", 0.2, 0.6, "child"],
        ["joint_attention", "child", "therapist", "robot", 1.0, 1.4, "child"],
        ["joint_attention", "child", "therapist", "screen", 1.9, 2.3, ""],
    ]
    both = {"mutual_gaze_s": 0.4, "joint_attention_s": 0.8, "joint_attention_count": 2}
    check(row(tables.totals), **both, joint_attention_led=1)
    check(row(tables.totals, "therapist"), **both, joint_attention_led=0)
    check(row(tables.measures, "therapist", target="child"), mutual_gaze_s=0.4, mutual_gaze_count=1)
    check(row(tables.measures, target="robot"), joint_attention_s=0.4, mutual_gaze_s=0)


def test_prompts_are_scored_only_where_an_answer_could_be_seen():
    script = "." * 12 + "r" * 18 + "." * 70 + "_" * 50 + "." * 25 + "r" * 5
    marks = [prompt(time_s) for time_s in (0.5, 2.0, 4.0, 10.0, 16.0, 17.0)]
    marks += [prompt(1.0, target=""), prompt(1.1, person="nobody")]
    tables = scripted_analysis(child=script, marks=marks).tables
    assert list(tables.prompts["outcome"]) == [
        *("responded", "not_scored", "not_scored", "already_looking"),
        *("no_response", "not_observed", "no_response", "responded"),
    ]
    check(row(tables.totals), prompts=6, prompts_scored=4, response_rate=0.5, median_latency_s=0.6)


def test_phases_cut_fixations_and_say_what_is_on_task():
    phases = {
        "talk": {"end_s": 1.0, "on_task": ["Robot"]},
        "game": {"start_s": 1.0, "on_task": ["screen"]},
        "rest": {"start_s": 2.5},
    }
    tables = scripted_analysis(child="ssss" + "r" * 10 + "????" + "s" * 12, phases=phases).tables
    check(row(tables.measures, phase="talk", target="robot"), total_s=0.6, on_task=1)
    check(row(tables.measures, phase="game", target="robot"), total_s=0.4, on_task=0)
    check(row(tables.totals, phase="talk"), on_task_share=0.6, transitions=1)
    check(row(tables.totals, phase="game"), duration_s=1.5, on_task_share=0.7 / 1.1)
    check(row(tables.totals, phase="rest"), on_task_share=np.nan)
    check(row(tables.totals), on_task_s=1.3, on_task_observed_s=2.1)


def test_marked_phases_may_pause_and_come_back():
    marks = [phase(-3, "Game"), phase(0.5, ""), phase(1.0, "all"), phase(1.2, "game")]
    analysis = scripted_analysis(
        child="r" * 20, phases={"game": {"on_task": ["robot"]}}, marks=marks
    )
    check(row(analysis.tables.totals, phase="game"), duration_s=1.3, on_task_share=1.0)
    check(row(analysis.tables.totals, phase="all (phase)"), duration_s=0.2)


def test_in_hindsight_a_fixation_covers_its_frames_from_start_to_end():
    history = scripted_analysis(child=".rrr?rr...?").history.people["child"]
    assert "".join(name[0] for name in history.fixation) == "errrrrreeeu"


SPANS = st.lists(st.tuples(st.integers(0, 30), st.integers(0, 30)), max_size=6)


@given(SPANS, SPANS)
def test_spans_agree_with_counting_whole_seconds(one, other):
    def seconds(spans):
        return {second for start, end in spans for second in range(start, end)}

    assert seconds_within(union(one), union(other)).sum() == len(seconds(one) & seconds(other))
