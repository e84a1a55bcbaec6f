import numpy as np
import pytest

from vfoa_ros.inference.adaptive.smoothing import LeakySum, Stretch


@pytest.mark.parametrize("count", [1, 2, 3, 8, 37])
def test_a_leaky_sum_is_the_sum_of_faded_values(count):
    rng = np.random.default_rng(count)
    time_s, values = rng.random(count).cumsum(), rng.random((count, 2))
    age_s = time_s[:, None] - time_s
    expected = np.tril(np.exp(-np.abs(age_s) / 0.7)) @ values
    found = LeakySum().feed(Stretch(("a", "b"), time_s, values, np.full((count, 1), 0.7)))
    np.testing.assert_allclose(found, expected)
