"""One contract for both sides of the seam: our pairing, and ROS's message_filters."""

from importlib.util import find_spec

import pytest
from hypothesis import given
from hypothesis import strategies as st

from vfoa_ros.core.pairing import COLOR_DEPTH_TOLERANCE_NS as TOLERANCE
from vfoa_ros.core.pairing import DEPTH_REACH_NS, OptionalPairer, StampPairer
from vfoa_ros.nodes.runtime.synchronize import FilterPairer

PERIOD = 33_333_333
needs_filters = pytest.mark.skipif(
    not find_spec("message_filters"), reason="no package index has message_filters"
)
pytestmark = pytest.mark.parametrize(
    "make", [StampPairer, pytest.param(FilterPairer, marks=needs_filters)]
)


def collecting(factory, *arguments):
    pairs = []
    return factory(lambda first, second: pairs.append((first, second)), *arguments), pairs


@pytest.mark.parametrize(
    ("tolerance", "gap", "paired"),
    [(0, 0, True), (0, 1, False), (TOLERANCE, TOLERANCE, True), (TOLERANCE, TOLERANCE + 2, False)],
)
def test_the_tolerance_is_inclusive(make, tolerance, gap, paired):
    pairer, pairs = collecting(make, tolerance)
    pairer.add_first(10**18, "colour")
    pairer.add_second(10**18 + gap, "depth")
    assert pairs == [("colour", "depth")] * paired


@given(
    frames=st.lists(
        st.tuples(st.booleans(), st.booleans(), st.integers(-TOLERANCE, TOLERANCE)), max_size=40
    )
)
def test_every_colour_image_passes_in_order_and_only_with_its_own_depth(make, frames):
    pairer, pairs = collecting(OptionalPairer, TOLERANCE, make)
    for index, (has_depth, depth_first, skew) in enumerate(frames):
        stamp = 10**9 + index * PERIOD
        if has_depth and depth_first:
            pairer.add_second(stamp + skew, f"depth {index}")
        pairer.add_first(stamp, f"colour {index}")
        if has_depth and not depth_first:
            pairer.add_second(stamp + skew, f"depth {index}")
    pairer.flush()
    assert [colour for colour, _ in pairs] == [f"colour {i}" for i in range(len(frames))]
    for index, (_, depth) in enumerate(pairs):
        assert depth in (None, f"depth {index}")
        if frames[index][0] and any(frame[0] for frame in frames[max(0, index - 5) : index]):
            assert depth is not None


def test_nothing_waits_once_depth_has_stopped(make):
    pairer, pairs = collecting(OptionalPairer, TOLERANCE, make)
    for index in range(10):
        pairer.add_first(index * PERIOD, str(index))
    assert pairs == [(str(index), None) for index in range(10)]


def test_streams_that_are_out_of_step_borrow_depth_and_do_not_wait(make):
    pairer, pairs = collecting(OptionalPairer, TOLERANCE, make, 3, DEPTH_REACH_NS)
    for index in range(10):
        pairer.add_first(2 * index * PERIOD, index)
        pairer.add_second(2 * index * PERIOD + 20_000_000, index)
    assert [colour for colour, _ in pairs] == list(range(10))
    assert all(colour - depth in (0, 1) for colour, depth in pairs)


def test_pairing_goes_on_when_a_bag_loops(make):
    pairer, pairs = collecting(make, TOLERANCE)
    for index in range(20):
        pairer.add_first(10**12 + index * PERIOD, "unmatched")
    for index in range(3):
        pairer.add_first(10**9 + index * PERIOD, index)
        pairer.add_second(10**9 + index * PERIOD, index)
    assert pairs == [(0, 0), (1, 1), (2, 2)]
