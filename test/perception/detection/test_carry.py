import cv2
import numpy as np
import pytest

from vfoa_ros.perception.detection.carry import CarriedFace
from vfoa_ros.perception.detection.face import FaceBox

NOISE = np.random.default_rng(0).normal(size=(300, 400, 3))
IMAGE = np.uint8(np.clip(128 + 1200 * cv2.GaussianBlur(NOISE, (0, 0), 8), 0, 255))


def face_at(u, v, height=100.0):
    centre = np.array([u, v], float)
    return FaceBox(centre, np.array([0.8, 1]) * height, np.tile(centre, (5, 1)), 0.9)


@pytest.mark.parametrize(
    "face",
    [face_at(200, 150), face_at(200, 150, 24), face_at(45, 55)],
    ids=["large", "small", "corner"],
)
def test_a_face_moves_with_its_pixels(face):
    found = CarriedFace(IMAGE[:-1, 2:], face, 0).find(IMAGE[1:, :-2], 0.1)
    np.testing.assert_allclose(found.centre - face.centre, (2, -1), atol=0.6)
    np.testing.assert_allclose(found.landmarks - face.landmarks, [found.centre - face.centre] * 5)


def half_covered():
    image = IMAGE.copy()
    image[150:] = 128
    return image


@pytest.mark.parametrize(
    "image",
    [half_covered(), np.zeros_like(IMAGE), np.roll(IMAGE, 30, axis=1), IMAGE[:120]],
    ids=["covered", "dark", "far", "resized"],
)
def test_any_other_change_calls_for_the_detector(image):
    assert CarriedFace(IMAGE, face_at(200, 150), 0).find(image, 0.03) is None


def test_a_measurement_expires():
    assert CarriedFace(IMAGE, face_at(200, 150), 0).find(IMAGE, 0.2) is None
