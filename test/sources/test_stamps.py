import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from vfoa_ros.sources.stamps import DeviceClock, RisingStamps

S = 10**9
TRUE_NS = 1000 * S + np.arange(60) * 40_000_000
LATE = np.arange(60) >= 30


def repaired(stamps, arrivals):
    clock = RisingStamps()
    return np.array([clock.next(int(s), int(a)) for s, a in zip(stamps, arrivals, strict=True)])


@given(st.lists(st.tuples(*[st.integers(0, 10) | st.integers(0, 2**62)] * 2)))
def test_stamps_always_rise(pairs):
    clock = RisingStamps()
    assert all(a < b for a, b in itertools.pairwise(clock.next(*pair) for pair in pairs))


def test_good_stamps_stay_through_a_gap_and_a_backlog():
    stamps = TRUE_NS + 5 * S * LATE
    arrivals = np.where(np.arange(60) >= 25, np.maximum(stamps, stamps[30]), stamps) + 7 * S
    assert np.array_equal(repaired(stamps, arrivals), stamps)


@pytest.mark.parametrize(
    "stamps",
    [
        TRUE_NS + 3600 * S * LATE,
        TRUE_NS - 500 * S * LATE,
        TRUE_NS + 100 * S * (np.arange(60) == 30),
        np.repeat(TRUE_NS[::2], 2),
        np.full(60, TRUE_NS[0]),
    ],
    ids=["forward", "backward", "outlier", "repeated", "frozen"],
)
def test_arrivals_restore_the_true_times(stamps):
    assert np.array_equal(repaired(stamps, TRUE_NS + S // 50), TRUE_NS)


@pytest.mark.parametrize("jump_s", [-900, 10**9])
def test_a_step_of_the_system_clock_costs_one_period(jump_s):
    stamps = TRUE_NS + jump_s * S * LATE
    assert repaired(stamps, stamps) - TRUE_NS == pytest.approx(0, abs=1e6)


@pytest.mark.parametrize("drift", [-1e-4, 1e-4])
def test_a_device_clock_loses_the_jitter_and_follows_drift(drift):
    true_ns = np.arange(30_000) * 33_333_333
    arrivals = true_ns + np.random.default_rng(0).exponential(5e6, len(true_ns)).astype(int)
    clock = DeviceClock()
    mapped = [
        clock.to_host(int(t * (1 + drift)) + 77, int(a))
        for t, a in zip(true_ns, arrivals, strict=True)
    ]
    assert (mapped <= arrivals).all()
    assert np.abs(mapped - true_ns)[100:].max() < 1.5e6
