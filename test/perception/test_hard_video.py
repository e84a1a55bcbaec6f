"""The father and daughter of the stock clip, in changing light, across a cut and lying down."""

import itertools

import cv2
import numpy as np
import pytest

from vfoa_ros.core.camera import Camera
from vfoa_ros.core.frame import Frame
from vfoa_ros.core.scene import Scene
from vfoa_ros.core.settings import PerceptionSettings
from vfoa_ros.perception.detection import search
from vfoa_ros.perception.photo import tracks_in_photo
from vfoa_ros.perception.skeleton import SkeletonStage
from vfoa_ros.sources.opening import open_source

pytestmark = pytest.mark.usefixtures("weights")

BY_STATURE = {"child": {"stature": "shortest"}, "parent": {"stature": "tallest"}}
EVERY = 3


@pytest.fixture(scope="module")
def clip(data):
    with open_source(str(data / "video/father_daughter_toys.mp4"), Scene()) as source:
        frames = itertools.islice(source, 0, 120, EVERY)
        return [
            cv2.resize(frame.color, (640, 360), interpolation=cv2.INTER_AREA) for frame in frames
        ]


def frame_of(image, index=0):
    return Frame(index * EVERY * 40_000_000, image, Camera.from_hfov(*image.shape[1::-1]))


def run(images, **scene):
    stage = SkeletonStage(Scene(people=BY_STATURE, **scene), PerceptionSettings())
    return [stage.process(frame_of(image, index)) for index, image in enumerate(images)]


def is_child_left(tracks):
    child, parent = tracks.tracks
    return child.person.pixel[0] < parent.person.pixel[0]


def rolled(image, degrees):
    square = cv2.copyMakeBorder(image, 140, 140, 0, 0, cv2.BORDER_CONSTANT, value=(128,) * 3)
    turn = cv2.getRotationMatrix2D((320, 320), -degrees, 1)
    return cv2.warpAffine(square, turn, (640, 640), borderValue=(128,) * 3)


def test_both_keep_their_names_in_blue_light_after_a_dark_second(clip):
    blue = [np.uint8(image * (0.9, 0.65, 0.55)) for image in clip[33:]]
    results = run(clip[:25] + [np.zeros_like(clip[0])] * 8 + blue)
    assert all(map(is_child_left, results[:25] + results[34:]))


def test_names_go_with_the_people_when_a_cut_exchanges_their_places(clip):
    results = run(clip[:20] + [image[:, ::-1] for image in clip[20:28]])
    assert [is_child_left(tracks) for tracks in results] == [True] * 20 + [False] * 8


def test_a_face_on_the_screen_is_nobody(data, clip):
    face = cv2.resize(
        cv2.imread(str(data / "head_pose/person07146+0+0.jpg"))[50:220, 92:292], (132, 110)
    )
    images = [image.copy() for image in clip[:15]]
    for image in images:
        image[156:266, 16:148] = face
    results = run(
        images, targets={"screen": {"position": (-0.73, 0.09, 1.4), "size": (0.44, 0.37)}}
    )
    assert all(is_child_left(t) and t.tracks[0].person.pixel[0] > 200 for t in results)


def test_both_are_followed_while_they_roll_onto_their_side(clip):
    results = run([rolled(image, -min(3.6 * index, 90)) for index, image in enumerate(clip[:32])])
    assert all([t.person.pixel is not None for t in r.tracks] == [True, True] for r in results)
    assert all(abs(np.degrees(track.face.roll) + 90) < 31 for track in results[-1].tracks)


@pytest.mark.parametrize("degrees", [90, 180, -135])
def test_faces_are_found_at_any_roll(clip, degrees):
    tracks = tracks_in_photo(frame_of(rolled(clip[-1], degrees)), PerceptionSettings()).tracks
    assert len(tracks) == 2
    assert all(np.cos(track.face.roll - np.radians(degrees)) > 0.65 for track in tracks)


def test_hands_lie_below_each_face(clip):
    for track in run(clip[-2:])[-1].tracks:
        assert 0.05 < track.person.hands[1] - track.person.position[1] < 0.5


def test_without_the_head_detector_faces_are_still_found_and_the_result_says_so(clip, monkeypatch):
    monkeypatch.setattr(search, "optional_weights", lambda model: None)
    results = run(clip[:12])
    assert all(is_child_left(r) and r.alerts == (search.NO_HEAD_DETECTOR,) for r in results)
