import pytest

from vfoa_ros.attention.off_task import OffTaskDetector
from vfoa_ros.core.geometry import direction_from
from vfoa_ros.core.records import Person

ROBOT = (0.0, {"robot": 1.0, "tablet": 0.0, "elsewhere": 0.0})
TABLET = (60.0, {"robot": 0.0, "tablet": 1.0, "elsewhere": 0.0})
AWAY = (-70.0, {"robot": 0.0, "tablet": 0.0, "elsewhere": 1.0})
HIDDEN = (None, {})


def calls_s(*looks, on_task=(), error_deg=None):
    """When the signal turns true, given (seconds, (yaw, distribution)) in turn."""
    detector, found = OffTaskDetector("robot"), []
    frames = [look for seconds, look in looks for _ in range(round(25 * seconds))]
    for frame, (yaw_deg, distribution) in enumerate(frames):
        gaze = None if yaw_deg is None else direction_from([yaw_deg, 0.0])
        before = detector.is_off_task
        child = Person("child", gaze=gaze, gaze_error_deg=error_deg)
        detector.step(frame * 40_000_000, child, distribution, on_task)
        assert 0 <= detector.evidence <= 1
        found += [frame / 25] * (detector.is_off_task and not before)
    return found


def test_each_lapse_is_called_once_and_a_glance_never():
    lapses = calls_s((5, ROBOT), (10, AWAY), (5, ROBOT), (4, AWAY))
    assert lapses == pytest.approx([6, 21], abs=0.6)
    assert calls_s((5, ROBOT), (0.4, AWAY), (5, ROBOT)) == []


def test_a_hidden_child_is_not_off_task():
    assert calls_s((2, ROBOT), (20, HIDDEN)) == []


def test_the_phase_says_which_targets_are_the_task():
    assert calls_s((2, ROBOT), (5, TABLET)) == []
    assert len(calls_s((2, ROBOT), (5, TABLET), on_task=["robot"])) == 1


def test_a_look_beside_the_robot_counts_only_if_the_gaze_is_accurate():
    beside = (15.0, AWAY[1])
    assert calls_s((5, ROBOT), (5, beside)) == []
    assert len(calls_s((5, ROBOT), (5, beside), error_deg=3.0)) == 1


def test_nobody_is_called_who_may_be_looking_at_the_robot():
    assert calls_s((5, ROBOT), (5, (-70.0, {"robot": 0.2, "elsewhere": 0.8}))) == []
