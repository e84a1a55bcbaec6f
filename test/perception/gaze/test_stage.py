import math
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

from vfoa_ros.core.geometry import angle_deg, up_from_tilt
from vfoa_ros.core.records import Person, Target
from vfoa_ros.core.tracks import TrackedPerson, Tracks
from vfoa_ros.perception.face.angles import turn_and_lift_deg
from vfoa_ros.perception.gaze.stage import GazeStage
from vfoa_ros.perception.head_pose.stage import HeadPoseStage
from vfoa_ros.perception.photo import tracks_in_photo
from vfoa_ros.sources.photo import read_photo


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
        cv2.ellipse(crop, centre, np.int32(gap * np.array([0.45, 0.3])), 0, 0, 360, color, -1)
    return with_crop(track, crop)


@pytest.mark.parametrize(
    ("cover", "sides"), [("hand", (0, 1)), ("hand", (1,)), ("sunglasses", (0, 1))]
)
def test_eyes_that_cannot_be_seen_give_way_to_the_head_at_once(data, stage, cover, sides):
    track = posed_track_of(data / EYES_RIGHT)
    before, hidden = seen(stage, track), seen(stage, covered(track, cover, sides), 2)
    assert angle_deg(before.gaze, before.head) > 15
    assert angle_deg(hidden.gaze, hidden.head) < 5
    assert (before.eye_weight, hidden.eye_weight) == (1, 0)
    assert hidden.gaze_error_deg > 2 * before.gaze_error_deg
    assert angle_deg(seen(stage, track, 4).gaze, before.gaze) < 1e-3


def wild_track(data, file, pixel):
    photo = read_photo(data / "in_the_wild/groups" / file)
    tracks = HeadPoseStage(DEFAULT).process(tracks_in_photo(photo, DEFAULT, bodies=False)).tracks
    with_faces = [track for track in tracks if track.face is not None]
    return min(
        with_faces,
        key=lambda track: math.dist(track.face.window[:2] + track.face.window[2] / 2, pixel),
    )


def test_lowered_lids_are_a_look_down_once_they_outlast_a_blink(data, stage):
    down = wild_track(data, "103.jpg", (947, 186))
    assert turn_and_lift_deg(down.person.head)[1] > -20
    level = replace(posed_track_of(data / EYES_RIGHT), person=down.person)
    frames = [level] * 3 + [down] * 4 + [level] * 3 + [down] * 10
    lifts = [turn_and_lift_deg(seen(stage, t, frame).gaze)[1] for frame, t in enumerate(frames)]
    assert min(lifts[:14]) > -15
    assert lifts[-1] < -35


@pytest.mark.parametrize(("tilt_deg", "lead_deg"), [(0, 20), (60, 0)])
def test_unseen_eyes_lead_a_head_that_is_bowed_below_the_horizon(data, stage, tilt_deg, lead_deg):
    track = covered(posed_track_of(head_photo(data, 2, 0, -30)), "sunglasses")
    person = stage.process(Tracks(0, (track,), up_from_tilt(tilt_deg))).people[0]
    head_lift, gaze_lift = (turn_and_lift_deg(v)[1] for v in (person.head, person.gaze))
    assert head_lift - gaze_lift == pytest.approx(lead_deg, abs=6)


def test_in_profile_the_gaze_rests_on_the_head(data, stage):
    person = seen(stage, posed_track_of(head_photo(data, 2, -90)))
    assert person.eye_weight < 0.5
    assert angle_deg(person.gaze, person.head) < 12
    assert person.gaze_error_deg > person.head_error_deg


def test_things_and_alerts_pass_through(weights, stage):
    toy = Target("toy", np.ones(3), (0.1, 0.1))
    tracks = Tracks(0, targets=(toy,), alerts=("The camera moved.",))
    snapshot = stage.process(HeadPoseStage(DEFAULT).process(tracks))
    assert (snapshot.targets, snapshot.alerts) == (tracks.targets, tracks.alerts)


def test_a_rolled_crop_rolls_the_directions_back(data, stage):
    track = track_of(data / EYES_RIGHT)
    lying = replace(track, face=replace(track.face, roll=math.pi / 2))
    gaze = stage.process(HeadPoseStage(DEFAULT).process(Tracks(0, (lying,)))).people[0].gaze
    assert gaze[1] > 0.3 > 0.1 > abs(gaze[0])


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
