from dataclasses import replace

import cv2
import numpy as np
import pytest
from support.portraits import DEFAULT, FRAME_NS, head_photo, track_of

from vfoa_ros.core.camera import Camera
from vfoa_ros.core.frame import Depth, Frame
from vfoa_ros.core.geometry import angle_deg, unit
from vfoa_ros.core.records import Person
from vfoa_ros.core.scene import Scene
from vfoa_ros.core.tracks import HeadCrop, TrackedPerson, Tracks
from vfoa_ros.perception.head_pose.stage import HeadPoseStage
from vfoa_ros.perception.pipeline import perceive

AHEAD = np.array([0.0, 0.0, 2.0])


@pytest.fixture
def stage(weights):
    return HeadPoseStage(DEFAULT)


def posed(stage, track, frame=0):
    return stage.process(Tracks(frame * FRAME_NS, (track,))).tracks[0]


def test_a_turn_shows_within_two_frames(data, stage):
    before, after = (track_of(head_photo(data, 2, pan)) for pan in (15, 30))
    for frame in range(5):
        posed(stage, before, frame)
    posed(stage, after, 5)
    still = posed(HeadPoseStage(DEFAULT), after).person.head
    assert angle_deg(posed(stage, after, 6).person.head, still) < 1e-3


def test_the_rotation_holds_the_heads_roll(data, stage):
    track = track_of(head_photo(data, 2, 0))
    face = track.face
    clockwise = cv2.getRotationMatrix2D(np.full(2, len(face.crop) / 2), -20, 1)
    leaning = replace(face, crop=cv2.warpAffine(face.crop, clockwise, face.crop.shape[:2]))
    upright, leant = posed(stage, track), posed(stage, replace(track, face=leaning), 30)
    rolls = [np.degrees(np.arcsin(result.camera_from_head[1, 0])) for result in (upright, leant)]
    assert rolls[1] - rolls[0] == pytest.approx(20, abs=6)
    np.testing.assert_allclose(leant.camera_from_head @ (0, 0, -1), leant.person.head)


def faceless(body, nose=None):
    """A head of 50 px, whose nose is so many pixels from the point between its ears."""
    keypoints = None if nose is None else np.vstack([(*nose, 1), np.zeros((32, 3))])
    crop = HeadCrop(
        np.zeros((100, 100, 3), np.uint8), np.array([25, 25, 50, 50]), np.array([0, 0, 100]), 500
    )
    body = None if body is None else body * unit(AHEAD)
    return TrackedPerson(Person("child", AHEAD, body=body), keypoints=keypoints, head=crop)


@pytest.mark.parametrize(
    ("body", "nose", "direction"),
    [
        (None, None, (0, 0, 1)),
        (1, None, (0, 0, 1)),
        (1, (-14, 3), (-1, 0, 1)),
        (1, (20, 3), (1, 0, 0)),
        (-1, (0, 20), (0, 2, -1)),
    ],
    ids=["a head alone", "a back", "turned away", "profile", "bent over"],
)
def test_a_head_without_a_face_gets_a_coarse_direction(stage, body, nose, direction):
    person = posed(stage, faceless(body, nose)).person
    assert angle_deg(person.head, direction) < 10
    assert person.head_error_deg >= 35


@pytest.mark.parametrize("nose", [None, (1, 3), (np.nan, np.nan)])
def test_a_covered_face_gets_no_direction(stage, nose):
    assert posed(stage, faceless(-1, nose)).person.head is None


def test_a_lost_face_keeps_its_direction_for_a_moment(data, stage):
    track = track_of(head_photo(data, 2, 30))
    before = posed(stage, track).person
    lost = replace(faceless(None), person=track.person)
    just_lost, long_lost = (posed(stage, lost, frame).person for frame in (5, 30))
    assert angle_deg(just_lost.head, before.head) < 1e-3
    assert before.head_error_deg < just_lost.head_error_deg < long_lost.head_error_deg


def test_people_seen_from_behind_do_not_face_the_camera(data, weights):
    folder = data / "rgbd/five_from_behind"
    color = cv2.imread(str(folder / "color.png"))
    depth = Depth(cv2.imread(str(folder / "depth.png"), cv2.IMREAD_UNCHANGED), 0.001)
    camera = Camera(640, 480, 525, 525, 319.5, 239.5)
    frames = (Frame(index * 3 * FRAME_NS, color, camera, depth) for index in range(15))
    people = [p for *_, snapshot in perceive(frames, Scene(), DEFAULT) for p in snapshot.people]
    angles = [angle_deg(p.gaze, -p.position) for p in people if p.gaze is not None]
    assert min(angles) > 70
