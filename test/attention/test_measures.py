"""Every expected value here is worked out by hand from the letters, a tenth of a second each."""

import numpy as np
import pandas as pd
import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st
from support.study import PLACES, SCENE_TEXT, scripted_analysis, scripted_frames

from vfoa_ros import api
from vfoa_ros.attention.spans import covered, length_s, seconds_within, union, without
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
        *("no_response", "not_observed", "interrupted", "responded"),
    ]
    check(
        row(tables.totals), prompts=6, prompts_scored=3, response_rate=2 / 3, median_latency_s=0.6
    )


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


def test_excluded_time_leaves_every_denominator_fixation_and_episode():
    analysis = scripted_analysis(
        child="rrrrxrrrrxxxxxssss..",
        therapist="r" * 20,
        phases={"game": {"start_s": 1.0, "on_task": ["screen"]}},
        marks=[prompt(1.0, "screen")],
    )
    tables = analysis.tables
    assert tables.fixations.query("person == 'child'")["end_s"].tolist() == [0.4, 0.9, 1.8]
    check(row(tables.totals), duration_s=1.4, excluded_s=0.6, observed_share=1, transitions=0)
    check(row(tables.totals), lost_no_direction_s=0, joint_attention_s=0.8, prompts=0)
    check(row(tables.totals, phase="game"), duration_s=0.6, on_task_share=0.4 / 0.6)
    check(row(tables.totals, "therapist"), duration_s=2, joint_attention_observed_s=1.4)
    assert tables.prompts["outcome"].tolist() == ["excluded"]
    assert analysis.history.people["child"].fixation[4] == "excluded"


def test_a_social_measure_that_could_not_be_taken_is_empty_and_not_zero():
    tables = scripted_analysis(child="t" * 10, therapist="?" * 10).tables
    for table, keys in ((tables.totals, {}), (tables.measures, {"target": "therapist"})):
        found = row(table, **keys)
        assert all(pd.isna(found[key]) for key in ("mutual_gaze_s", "joint_attention_count"))
    frames = scripted_frames(child="t" * 10, therapist="c" * 10)
    without_things = api.analyze(frames, estimator="cone").totals
    check(row(without_things), mutual_gaze_s=1, joint_attention_s=np.nan)


def test_two_people_who_watch_a_moving_toy_attend_jointly():
    time_s = np.arange(60) / 10
    toy = np.linspace([-1.0, 0.5, 1.0], [1.0, 0.5, 1.0], 60)
    columns = {f"toy:{axis}": toy[:, index] for index, axis in enumerate("xyz")}
    frames = pd.concat(
        api.frames_from_arrays(time_s, name, position=PLACES[name], gaze=toy - PLACES[name]).assign(
            **columns, **{"toy:width": 0.2, "toy:height": 0.2}
        )
        for name in ("child", "therapist")
    )
    measures = api.analyze(frames, estimator="cone").measures
    check(row(measures, target="toy"), joint_attention_s=6, joint_attention_count=1)


def test_time_on_the_eyes_is_told_from_time_on_the_head_alone():
    frames = scripted_frames(child="r" * 30 + "?" * 10)
    assert pd.isna(row(api.analyze(frames, estimator="cone").totals)["eyes_s"])
    frames["eye_weight"] = np.repeat([0.9, 0.3, 0.0, 1.0], 10)
    scene = yaml.safe_load(SCENE_TEXT) | {"phases": {"late": {"start_s": 1.5}}}
    totals = api.analyze(frames, scene, estimator="cone").totals
    check(row(totals), eyes_s=2, head_only_s=1, mean_eye_weight=0.4)
    check(row(totals, phase="late"), eyes_s=0.5, head_only_s=1, mean_eye_weight=0.1)


def test_a_passer_by_has_rows_only_in_the_phases_of_their_visit():
    frames = scripted_frames(child="." * 20 + "t" * 20 + "." * 160, therapist="c" * 200)
    visiting = frames["person"] == "therapist"
    frames.loc[visiting, "person"] = [f"visitor{frame // 10}" for frame in range(200)]
    scene = {"phases": {f"part{index}": {"start_s": index} for index in range(20)}}
    result = api.analyze(frames, scene, estimator="cone")
    assert result.totals.query("person == 'visitor7'")["phase"].tolist() == ["all", "part7"]
    in_phase = result.measures.query("person == 'child' and phase == 'part7'")
    assert in_phase["target"].tolist() == ["visitor7", "elsewhere"]
    assert len(result.totals) == 21 + 20 * 2
    left = result.summary["people"]["child"]["phases"]["part3"]["targets"]["visitor2"]
    assert left["transitions_to"] == {"visitor3": 1}


def test_in_hindsight_a_fixation_covers_its_frames_from_start_to_end():
    history = scripted_analysis(child=".rrr?rr...?").history.people["child"]
    assert "".join(name[0] for name in history.fixation) == "errrrrreeeu"


SPANS = st.lists(st.tuples(st.integers(0, 30), st.integers(0, 30)), max_size=6)


@given(SPANS, SPANS)
def test_spans_agree_with_counting_whole_seconds(one, other):
    def seconds(spans):
        return {second for start, end in spans for second in range(start, end)}

    assert seconds_within(union(one), union(other)).sum() == len(seconds(one) & seconds(other))
    assert length_s(covered([union(one), union(other)], 2)) == len(seconds(one) & seconds(other))
    assert length_s(without(union(one), union(other))) == len(seconds(one) - seconds(other))
