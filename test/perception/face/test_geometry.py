import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from vfoa_ros.perception.face.angles import MIRROR, facing, head_rotation, turn_and_lift_deg
from vfoa_ros.perception.face.patches import crop_from_patch, cut_patch
from vfoa_ros.perception.head_pose.correction import CORRECTIONS

turns, lifts = st.floats(-179, 179), st.floats(-70, 70)
corrections = st.sampled_from(list(CORRECTIONS.values()))


def test_turn_is_toward_the_images_right_and_lift_is_up():
    np.testing.assert_allclose(facing(0, 0), (0, 0, -1))
    np.testing.assert_allclose(facing(90, 0), (1, 0, 0), atol=1e-12)
    np.testing.assert_allclose(facing(0, 90), (0, -1, 0), atol=1e-12)


@given(turns, lifts)
def test_angles_round_trip(turn, lift):
    assert turn_and_lift_deg(facing(turn, lift)) == pytest.approx((turn, lift), abs=1e-6)


@given(turns, lifts)
def test_a_head_rotation_is_proper_and_faces_forward(turn, lift):
    rotation = head_rotation(facing(turn, lift), np.array([0.1, 1.0, 0.0]))
    np.testing.assert_allclose(rotation @ rotation.T, np.eye(3), atol=1e-9)
    assert np.linalg.det(rotation) == pytest.approx(1)
    np.testing.assert_allclose(rotation @ (0, 0, -1), facing(turn, lift), atol=1e-9)
    assert rotation[1, 1] > 0


@given(corrections, turns, lifts)
def test_a_correction_is_symmetric_and_keeps_order(correction, turn, lift):
    corrected = correction.apply(facing(turn, lift))
    np.testing.assert_allclose(correction.apply(facing(-turn, lift)), corrected * MIRROR, atol=1e-9)
    further = turn_and_lift_deg(correction.apply(facing(turn + 0.5, lift + 0.5)))
    step = np.subtract(further, turn_and_lift_deg(corrected))
    assert ((step > 0) & (step < 1.2)).all()


@given(corrections)
def test_a_full_profile_stays_a_profile(correction):
    assert 90 <= turn_and_lift_deg(correction.apply(facing(90, 0)))[0] <= 96


@given(st.floats(-3, 3), st.floats(30, 90), st.floats(30, 90))
def test_a_patch_shows_each_point_where_its_map_says(roll, width, height):
    crop = cv2.GaussianBlur(
        cv2.circle(np.zeros((99, 99, 3), np.uint8), (53, 45), 3, (255,) * 3, -1), None, 2
    )
    region = np.array([50.3, 48.1]), np.array([width, height]), 40, roll
    moments = cv2.moments(cut_patch(crop, *region)[..., 0])
    spot = np.array([moments["m10"], moments["m01"], moments["m00"]]) / moments["m00"]
    np.testing.assert_allclose(crop_from_patch(*region) @ spot, (53, 45), atol=0.2)
