from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.study import scripted_analysis

from vfoa_ros.attention.fixations import FixationEvent, FixationTracker
from vfoa_ros.attention.signals import joint_attention, mutual_gaze
from vfoa_ros.core.records import Focus

NAMES = {"r": "robot", "s": "screen", ".": "elsewhere", "?": "unseen"}
MS = 1_000_000


def play(script, stamps=None):
    """The letter published in each frame, and each event with its frame. A space is no row."""
    tracker, shown, events = FixationTracker(), "", []
    for frame, letter in enumerate(script):
        stamp = frame * 100 * MS if stamps is None else stamps[frame]
        current, new = tracker.step(stamp, [Focus("child", NAMES[letter])] if letter != " " else [])
        shown += next((key for key, name in NAMES.items() if name == current.get("child")), " ")
        events += [(frame, event) for event in new]
    return shown, events + [(len(script), event) for event in tracker.finish()]


def spans(script, stamps=None):
    ended = [event for _, event in play(script, stamps)[1] if event.end_ns is not None]
    return [(event.target[0], event.start_ns // MS, event.end_ns // MS) for event in ended]


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("..rrr....", []),
        ("..rrrr....", [("r", 200, 600)]),
        ("rrrr", [("r", 0, 400)]),
        ("rrrr??rr....", [("r", 0, 800)]),
        ("rrrr???rrrr", [("r", 0, 400), ("r", 700, 1100)]),
        ("rr.rr", [("r", 0, 500)]),
        ("rrrrsrrrr", [("r", 0, 900)]),
        ("rrrrssss", [("r", 0, 400), ("s", 400, 800)]),
        ("rssss", [("s", 100, 500)]),
        ("r..r..r..r..r..r", []),
        ("rrrr     ", [("r", 0, 400)]),
        ("." * 20 + "?" * 20, []),
    ],
)
def test_fixations(script, expected):
    assert spans(script) == expected


def test_a_live_fixation_shows_once_it_has_lasted_and_goes_soon_after_its_evidence():
    assert play("rrrrrr?????..")[0] == "....rrrrr??.."


def test_the_start_event_comes_400_ms_after_a_shift_at_camera_rate():
    stamps = [frame * 33_333_333 for frame in range(60)]
    _, events = play("r" * 30 + "s" * 30, stamps)
    assert (42, FixationEvent("child", "screen", stamps[30])) in events


@pytest.mark.parametrize("jump_ms", [5000, -5000, 0])
def test_a_hole_or_a_step_back_in_time_ends_a_fixation(jump_ms):
    stamps = [(10_000 + 100 * k) * MS for k in range(5)]
    stamps += [stamps[-1] + (jump_ms + 100 * k) * MS for k in range(2)]
    assert play("r" * 7, stamps)[0] == "....r.."
    assert spans("r" * 7, stamps) == [("r", 10_000, 10_500)]


def test_one_frame_before_a_long_wait_is_no_fixation():
    assert spans("r...", [0, 450 * MS, 900 * MS, 1350 * MS]) == []


FRAMES = st.lists(
    st.tuples(
        st.sampled_from("rrrss.?"), st.sampled_from([33, 33, 67, 200, 700]), st.integers(1, 9)
    ),
    min_size=1,
    max_size=25,
)


@given(FRAMES)
def test_fixations_last_never_overlap_and_are_the_same_offline(runs):
    script = "".join(letter * count for letter, _, count in runs)
    steps = [step for _, step, count in runs for _ in range(count)]
    stamps = (np.cumsum([0, *steps[:-1]]) * MS).tolist()
    found = spans(script, stamps)
    assert all(end - start >= 400 for _, start, end in found)
    assert all(a[2] <= b[1] for a, b in pairwise(found))
    shown, events = play(script, stamps)
    assert [event.end_ns is None for _, event in events] == [True, False] * len(found)

    analysis = scripted_analysis(np.array(stamps) / 1e9, child=script)
    offline = analysis.history.people["child"]
    assert [
        (f.target[0], round(f.start_s * 1e3), round(f.end_s * 1e3)) for f in offline.fixations
    ] == found
    assert list(offline.live_fixation) == [NAMES[letter] for letter in shown]
    assert analysis.tables.measures["total_s"].sum() == pytest.approx(
        analysis.tables.totals["observed_s"][0]
    )


def test_social_signals():
    now = {"b": "a", "a": "b", "c": "robot", "d": "robot", "e": "a", "f": "unseen", "g": "unseen"}
    assert mutual_gaze(now) == [("a", "b")]
    assert joint_attention(now) == {"a": ("b", "e"), "robot": ("c", "d")}
