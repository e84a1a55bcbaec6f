import cv2
import numpy as np
import pytest

from vfoa_ros.perception.detection.carry import Patch, find_head
from vfoa_ros.perception.detection.face import Place

NOISE = np.random.default_rng(0).normal(size=(300, 400, 3))
IMAGE = np.uint8(np.clip(128 + 1200 * cv2.GaussianBlur(NOISE, (0, 0), 8), 0, 255))


def face_at(u, v, height=100.0):
    return Place(np.array([u, v], float), height)


@pytest.mark.parametrize(
    "face",
    [face_at(200, 150), face_at(200, 150, 24), face_at(45, 55)],
    ids=["large", "small", "corner"],
)
def test_a_face_moves_with_its_pixels(face):
    np.testing.assert_allclose(Patch(IMAGE[:-1, 2:], face).shift(IMAGE[1:, :-2]), (2, -1), atol=0.6)


def half_covered():
    image = IMAGE.copy()
    image[150:] = 128
    return image


@pytest.mark.parametrize(
    "image",
    [half_covered(), np.zeros_like(IMAGE), np.roll(IMAGE, 30, axis=1)],
    ids=["covered", "dark", "far"],
)
def test_any_other_change_calls_for_the_detector(image):
    assert Patch(IMAGE, face_at(200, 150)).shift(image) is None


def test_a_head_that_moves_further_is_found_by_correlation():
    centre = np.array([200.0, 150.0])
    found = find_head(IMAGE, centre, np.roll(IMAGE, 30, axis=1), centre, 100)
    np.testing.assert_allclose(found, (230, 150), atol=2)
    assert find_head(IMAGE, centre, IMAGE[::-1], centre + 40, 100) is None
