import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from vfoa_ros.core.errors import InputError
from vfoa_ros.core.geometry import unit
from vfoa_ros.core.records import Person, Snapshot
from vfoa_ros.pages.scene.sight_lines import SightLine, meeting_point, sight_line

SPOTS = np.array([[-0.8, 0.0, 2.0], [0.8, -0.2, 2.0]])


def lines(directions, error_deg=5.0):
    return [SightLine(eyes, unit(d), error_deg) for eyes, d in zip(SPOTS, directions, strict=True)]


@given(st.tuples(st.floats(-1, 1), st.floats(-1, 1), st.floats(-1, 1)))
def test_exact_looks_meet_at_the_target(target):
    assert meeting_point(lines(target - SPOTS))[0] == pytest.approx(target, abs=1e-9)


def test_the_stated_error_is_the_scatter_of_noisy_looks():
    rng = np.random.default_rng(0)
    true = unit((0, 0.3, 0) - SPOTS)
    found = [meeting_point(lines(rng.normal(true, np.radians(2)), 2))[0] for _ in range(300)]
    worst = np.sqrt(np.linalg.eigvalsh(np.cov(np.transpose(found)))[-1])
    assert meeting_point(lines(true, 2))[1] == pytest.approx(worst, rel=0.15)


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
