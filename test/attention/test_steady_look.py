import numpy as np
import pytest

from vfoa_ros.attention.steady_look import SteadyLookFinder
from vfoa_ros.core.geometry import direction_from
from vfoa_ros.core.records import Person, Snapshot, Target

ROOM = tuple(
    Target(name, direction_from([yaw_deg, 0.0]), (0.1, 0.1))
    for name, yaw_deg in (("robot", 0.0), ("tablet", 30.0))
)


def looks(yaws_deg, error_deg=None):
    finder, found = SteadyLookFinder("child", "robot"), []
    for frame, yaw_deg in enumerate(yaws_deg):
        gaze = None if yaw_deg is None else direction_from([yaw_deg, 0.0])
        child = Person("child", np.zeros(3), gaze, gaze_error_deg=error_deg)
        found.append(finder.step(Snapshot(frame * 40_000_000, (child,), ROOM), 0.25))
    return [look for look in found if look is not None]


def test_a_steady_look_near_the_target_tells_how_far_off_it_was():
    (look,) = looks([-14.0] * 16)
    assert look.is_plausible
    assert (look.error_deg, look.probability) == pytest.approx((14, 0.25))
    assert look.stamp_ns == 8 * 40_000_000


def test_a_gaze_that_sweeps_past_the_target_is_no_look():
    assert looks(np.linspace(-25, 25, 40)) == []


def test_a_blink_is_bridged_and_a_longer_gap_is_not():
    assert looks([0.0] * 6 + [None] * 4 + [0.0] * 6)
    assert not looks([0.0] * 6 + [None] * 10 + [0.0] * 6)


def test_a_far_look_is_plausible_only_where_the_gaze_is_known_to_be_poor():
    assert not looks([-35.0] * 16)[0].is_plausible
    assert looks([-35.0] * 16, error_deg=20.0)[0].is_plausible


def test_a_look_that_another_target_explains_much_better_names_it():
    (look,) = looks([28.0] * 16, error_deg=13.0)
    assert (look.is_plausible, look.rival) == (False, "tablet")
