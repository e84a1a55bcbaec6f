import cv2
import numpy as np
import pytest

from vfoa_ros.perception.face.change import ChangeWatch

MS = 1_000_000


def eyes(iris=0.0, shift=0.0, gain=1.0):
    picture = np.full((240, 240), 170, np.uint8)
    for x in (60, 180):
        cv2.ellipse(picture, (round(x + shift), 120), (45, 70), 0, 0, 360, 230, -1)
        cv2.ellipse(picture, (round(x + shift + iris), 120), (18, 60), 0, 0, 360, 30, -1)
    return np.uint8(cv2.resize(picture, (24, 24), interpolation=cv2.INTER_AREA) * gain)


@pytest.fixture
def watch():
    watch = ChangeWatch(0.25)
    assert watch.is_due(eyes(), 1000 * MS)
    return watch


def test_jitter_and_exposure_are_no_change(watch):
    assert not watch.is_due(eyes(shift=4, gain=0.7), 1100 * MS)


def test_moving_eyes_are_a_change_once(watch):
    assert watch.is_due(eyes(iris=14), 1066 * MS)
    assert not watch.is_due(eyes(iris=14), 1200 * MS)


def test_a_slight_change_waits_a_little_only_after_another_change(watch):
    assert watch.is_due(eyes(iris=8), 1066 * MS)
    assert not watch.is_due(eyes(), 1133 * MS)
    assert watch.is_due(eyes(), 1233 * MS)
    assert watch.is_due(eyes(iris=20), 1300 * MS)


@pytest.mark.parametrize("stamp_ms", [1300, 1000, 900], ids=["old", "same", "earlier"])
def test_a_look_expires(watch, stamp_ms):
    assert watch.is_due(eyes(), stamp_ms * MS)


@pytest.mark.parametrize("level", [0, 255])
def test_a_blank_picture_can_be_compared(watch, level):
    blank = np.full((24, 24), level, np.uint8)
    watch.remember(blank, 1000 * MS)
    assert not watch.is_due(blank, 1100 * MS)
    assert watch.is_due(eyes(), 1100 * MS)
