from dataclasses import replace

import cv2
import numpy as np
import pytest
from support.portraits import (
    DEFAULT,
    EYES_LEFT,
    EYES_RIGHT,
    FRAME_NS,
    head_photo,
    posed_track_of,
    track_of,
    with_crop,
)

from vfoa_ros.core.geometry import angle_deg
from vfoa_ros.core.records import Person
from vfoa_ros.core.tracks import TrackedPerson, Tracks
from vfoa_ros.perception.gaze.stage import GazeStage
from vfoa_ros.perception.head_pose.stage import HeadPoseStage


@pytest.fixture
def stage(weights):
    return GazeStage(DEFAULT)


def seen(stage, track, frame=0):
    return stage.process(Tracks(frame * FRAME_NS, (track,))).people[0]


def covered(track, cover, sides=(0, 1)):
    crop, eyes = track.face.crop.copy(), track.face.landmarks[:2]
    gap = np.linalg.norm(eyes[0] - eyes[1])
    for eye in eyes[list(sides)]:
        u, v = centre = np.rint(eye).astype(int).tolist()
        color = (25, 25, 25) if cover == "sunglasses" else crop[v + round(gap / 2), u].tolist()
        size = (0.3, 0.17) if cover == "lids" else (0.45, 0.3)
        cv2.ellipse(crop, centre, np.int32(gap * np.array(size)), 0, 0, 360, color, -1)
        if cover == "lids":
            lashes = np.int32([0.22 * gap, 0.05 * gap])
            cv2.ellipse(crop, centre, lashes, 0, 0, 180, (40, 40, 50), 1, cv2.LINE_AA)
    return with_crop(track, crop)


@pytest.mark.parametrize(
    ("cover", "sides"), [("lids", (0, 1)), ("hand", (0, 1)), ("hand", (1,)), ("sunglasses", (0, 1))]
)
def test_eyes_that_cannot_be_seen_give_way_to_the_head_at_once(data, stage, cover, sides):
    track = posed_track_of(data / EYES_RIGHT)
    before, hidden = seen(stage, track), seen(stage, covered(track, cover, sides), 2)
    assert angle_deg(before.gaze, before.head) > 15
    assert angle_deg(hidden.gaze, hidden.head) < 1
    assert hidden.gaze_error_deg > 2 * before.gaze_error_deg
    assert angle_deg(seen(stage, track, 4).gaze, before.gaze) < 1e-3


def test_in_profile_the_gaze_is_the_heads(data, stage):
    person = seen(stage, posed_track_of(head_photo(data, 2, -90)))
    assert angle_deg(person.gaze, person.head) < 1e-3
    assert person.gaze_error_deg > person.head_error_deg


def test_a_saccade_shows_within_two_frames(data, stage):
    left, right = (posed_track_of(data / name) for name in (EYES_LEFT, EYES_RIGHT))
    sideways = [seen(stage, t, frame).gaze[0] for frame, t in enumerate([left] * 4 + [right] * 2)]
    assert max(sideways[:4]) < -0.3
    assert sideways[5] > 0.3


def test_people_do_not_affect_each_other(data, stage):
    left, right = (posed_track_of(data / name) for name in (EYES_LEFT, EYES_RIGHT))
    other = replace(right, person=replace(right.person, name="other"))
    for frame in range(3):
        people = stage.process(
            Tracks(frame * FRAME_NS, (left, TrackedPerson(Person("away")), other))
        ).people
    assert [person.name for person in people] == [left.person.name, "away", "other"]
    assert people[0].gaze[0] < -0.3 < 0.3 < people[2].gaze[0]
    assert people[1].gaze is None


def test_the_default_is_the_same_live_and_offline(data, stage):
    live = GazeStage(DEFAULT, live=True)
    for frame, pan in enumerate([0, 0, 15, 15, 30, 45, 45, 75, 90, 0]):
        track = posed_track_of(head_photo(data, 2, pan))
        np.testing.assert_array_equal(seen(live, track, frame).gaze, seen(stage, track, frame).gaze)


def test_an_open_mouth_is_measured(data, stage):
    track = posed_track_of(data / EYES_RIGHT)
    corners = track.face.landmarks[3:]
    half_width = round(np.ptp(corners[:, 0]) / 2)
    centre, size = np.int32(corners.mean(axis=0)), (half_width - 2, half_width // 2)
    crop = cv2.ellipse(track.face.crop.copy(), centre, size, 0, 0, 360, (20, 20, 50), -1)
    shut, opened = seen(stage, track), seen(stage, with_crop(track, crop), 2)
    assert opened.mouth_opening > shut.mouth_opening + 0.08


@pytest.mark.parametrize("model_set", ["default", "mediapipe"])
def test_nonsense_gives_unknown_or_valid_directions(data, weights, model_set):
    settings = replace(DEFAULT, model_set=model_set)
    head_pose, gaze = HeadPoseStage(settings), GazeStage(settings)
    good = track_of(data / EYES_RIGHT)
    face, rng = good.face, np.random.default_rng(0)
    faces = [
        *({"crop": np.full_like(face.crop, level)} for level in (0, 255)),
        {"crop": rng.integers(0, 256, face.crop.shape, np.uint8)},
        *({"crop": crop} for crop in (face.crop[:0], face.crop[:2, :2], face.crop[..., 0])),
        *({"box": face.box * factor} for factor in (0, -1, np.nan, 1e9)),
        *({"landmarks": face.landmarks * factor} for factor in (0, np.nan, np.inf)),
        {"landmarks": face.landmarks[:2]},
        {"box": face.box[:1]},
        {"focal_px": np.nan},
    ]
    tracks = [replace(good, face=replace(face, **change)) for change in faces]
    for position in (None, np.zeros(3), np.full(3, np.nan), np.array([0.0, 1.0, 0.0])):
        tracks.append(replace(good, person=replace(good.person, position=position)))
    for frame, track in enumerate([*tracks, good]):
        person = gaze.process(head_pose.process(Tracks(frame * 3 * FRAME_NS, (track,)))).people[0]
        for direction in (person.head, person.gaze):
            assert direction is None or np.linalg.norm(direction) == pytest.approx(1)
    assert person.gaze[0] > 0.2
