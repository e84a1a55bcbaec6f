from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from vfoa_ros.core.errors import InputError
from vfoa_ros.core.geometry import angle_deg, unit
from vfoa_ros.core.records import Person, Snapshot
from vfoa_ros.pages.scene.sight_lines import SightLine, meeting_point, scatter_m, sight_line

SPOTS = np.array([[-0.8, 0.0, 2.0], [0.8, -0.2, 2.0]])


def lines(directions, error_deg=5.0, spots=SPOTS, spread=0.0):
    return [
        SightLine(eyes=eyes, direction=unit(d), error_deg=error_deg, distance_spread=spread)
        for eyes, d in zip(spots, directions, strict=True)
    ]


@given(st.tuples(st.floats(-1, 1), st.floats(-1, 1), st.floats(-1, 1)))
def test_exact_looks_meet_at_the_target(target):
    assert meeting_point(lines(target - SPOTS))[0] == pytest.approx(target, abs=1e-9)


@pytest.mark.parametrize(("sigma_deg", "spread"), [(2, 0), (7, 0), (3, 0.15)])
def test_the_scatter_of_noisy_looks_holds_the_target_nine_times_in_ten(sigma_deg, spread):
    rng, target = np.random.default_rng(0), np.array([0, 0.3, 0.5])
    true = np.broadcast_to(unit(target - SPOTS), (150, 2, 3))
    looks = rng.normal(true, np.radians(sigma_deg))
    error_deg, held = angle_deg(looks, true).mean(), []
    for directions in looks:
        spots = SPOTS * np.exp(rng.normal(0, spread, (2, 1)))
        with suppress(InputError):
            seen = lines(directions, error_deg, spots, spread)
            held.append(np.linalg.norm(meeting_point(seen)[0] - target) <= scatter_m(seen))
    assert 0.84 < np.mean(held) < 0.96


@pytest.mark.parametrize(
    ("directions", "cause"),
    [
        ([(0, 0, -1), (0.1, 0, -1)], "parallel"),
        (SPOTS[::-1] - SPOTS, "parallel"),
        ([(-1, 0, -1), (1, 0, -1)], "do not meet"),
        ([(1, -1, -1), (-1, 1, -1)], "do not meet"),
    ],
)
def test_looks_that_place_nothing_are_refused(directions, cause):
    with pytest.raises(InputError, match=cause):
        meeting_point(lines(directions))


def test_a_look_is_the_median_of_the_clicked_person():
    gazes = unit([(0, 0, -1), (1, 0, 0), (0, 0, -1)])
    other = Person("b", SPOTS[1], gazes[1])
    snapshots = [Snapshot(0, (other, Person("a", SPOTS[0], gaze))) for gaze in (*gazes, None)]
    assert sight_line(snapshots, 1.1 * SPOTS[0]).direction == pytest.approx((0, 0, -1))
    with pytest.raises(InputError, match="cannot be read"):
        sight_line(snapshots[-1:], SPOTS[0])
