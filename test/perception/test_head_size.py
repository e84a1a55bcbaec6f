import numpy as np
import pytest

from vfoa_ros.core.geometry import CAMERA_UP
from vfoa_ros.perception.head_size import HeadSizes

ADULT = np.array([0.3, -0.1, 2.5])


def size_of(position, true_share):
    as_adults = {"adult": ADULT, "other": np.array(position) / true_share}
    sizes = HeadSizes().update(as_adults, {}, as_adults, CAMERA_UP)
    assert sizes["adult"].share == 1
    return sizes["other"]


def test_a_small_child_stays_on_the_adults_mat():
    size = size_of((-0.3, 0.25, 2.5), 0.72)
    assert 2.5 * size.share / 0.72 == pytest.approx(2.5, abs=0.3)
    assert abs(np.log(size.share / 0.72)) < 2 * size.spread


@pytest.mark.parametrize("position", [(-0.5, -0.1, 2.5), (-0.5, -0.1, 3.5), (1.5, -0.1, 5.0)])
def test_an_adult_further_back_is_within_the_stated_spread(position):
    size = size_of(position, 1.0)
    assert abs(np.log(size.share)) < 1.5 * size.spread
