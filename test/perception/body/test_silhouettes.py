import cv2
import numpy as np
import pytest

from vfoa_ros.perception.body.silhouettes import domes


def test_a_head_on_shoulders_is_found_but_no_ball_box_or_known_person():
    mask = np.zeros((144, 256), np.uint8)
    cv2.ellipse(mask, (50, 50), (12, 16), 0, 0, 360, 1, -1)
    cv2.ellipse(mask, (50, 120), (32, 56), 0, 0, 360, 1, -1)
    cv2.circle(mask, (120, 40), 12, 1, -1)
    mask[60:, 160:250] = 1
    ((centre, width),) = domes(mask > 0, np.zeros(mask.shape, bool))
    assert (*centre, width) == pytest.approx((50, 52, 24), abs=4)
    assert domes(mask > 0, mask > 0) == []
