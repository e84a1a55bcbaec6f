from dataclasses import replace

import cv2
import numpy as np
import pytest
from support.portraits import (
    DEFAULT,
    EYES_LEFT,
    EYES_RIGHT,
    FRAME_NS,
    GAZENET,
    MOBILEGAZE,
    head_photo,
    posed_track_of,
    save_binned,
    save_head_echo,
    save_network,
    with_crop,
)

from vfoa_ros.core.errors import InputError
from vfoa_ros.core.geometry import angle_deg, unit
from vfoa_ros.core.tracks import Tracks
from vfoa_ros.perception.face.angles import facing, turn_and_lift_deg
from vfoa_ros.perception.gaze.gazenet import normalised_eye
from vfoa_ros.perception.gaze.mesh import MeshNetwork
from vfoa_ros.perception.gaze.registry import create_backend
from vfoa_ros.perception.gaze.stage import GazeStage, face_view

pytestmark = pytest.mark.usefixtures("weights")


def settings(name, path):
    return replace(DEFAULT, gaze_backend=name, gaze_model=path)


def view_and_mesh(path, position=None):
    track = posed_track_of(path)
    if position is not None:
        track = replace(track, person=replace(track.person, position=np.array(position)))
    return face_view(track, 0), MeshNetwork().read(track.face, mirrored=False)


@pytest.mark.parametrize("names", [("yaw", "pitch"), ("pitch", "yaw")])
@pytest.mark.parametrize(
    ("bins", "chosen", "angles"), [(90, (50, 48), (-20, 12)), (28, (4, 9), (30, -15))]
)
def test_the_first_output_is_toward_the_left_and_the_second_up(
    data, tmp_path, names, bins, chosen, angles
):
    path = save_binned(tmp_path / "net.onnx", *chosen, bins, names)
    reading = create_backend(settings("l2cs", path)).read_face(view_and_mesh(data / EYES_LEFT)[0])
    assert turn_and_lift_deg(reading.direction) == pytest.approx(angles, abs=0.01)


def test_binned_networks_see_normalised_rgb(data, tmp_path):
    # Each channel votes for its own bin, as strongly as it is bright.
    votes = np.zeros((3, 90))
    votes[[0, 1, 2], [50, 40, 30]] = 1
    nodes = [("GlobalAveragePool", ["input"], "mean"), ("Flatten", ["mean"], "rgb")]
    nodes += [("MatMul", ["rgb", "votes"], name) for name in "ab"]
    path = save_network(
        tmp_path / "net.onnx",
        nodes,
        {"input": [1, 3, "h", "w"]},
        {"a": None, "b": None},
        votes=votes,
    )
    track = posed_track_of(data / EYES_LEFT)
    red = with_crop(track, np.full_like(track.face.crop, (0, 0, 255)))
    reading = create_backend(settings("mobilegaze", path)).read_face(face_view(red, 0))

    odds = np.exp(np.array([(1 - 0.485) / 0.229, -0.456 / 0.224, -0.406 / 0.225]) @ votes)
    expected = odds @ (np.arange(90) * 4 - 180) / odds.sum()
    assert turn_and_lift_deg(reading.direction) == pytest.approx((-expected, expected), abs=0.01)
    assert reading.error_deg > 25


def test_real_weights_state_an_error_like_their_own(data, weights):
    backend = create_backend(settings("mobilegaze", weights / "for_tests" / MOBILEGAZE))
    readings = [
        backend.read_face(view_and_mesh(head_photo(data, n, 30, -15))[0]) for n in (2, 3, 4)
    ]
    missed_deg = np.mean([angle_deg(reading.direction, facing(-30, -15)) for reading in readings])
    assert missed_deg < np.mean([reading.error_deg for reading in readings]) < 25


def test_gazenet_gives_way_to_a_head_that_is_turned_beyond_its_range(data, weights):
    stage = GazeStage(settings("gazenet", weights / "for_tests" / GAZENET))
    person = stage.process(Tracks(0, (posed_track_of(head_photo(data, 2, 60)),))).people[0]
    assert person.eye_weight == 0
    assert angle_deg(person.gaze, facing(-60, 0)) < 25


def test_a_face_back_end_is_used_in_profile_and_turned_by_the_ray(data, tmp_path):
    stage = GazeStage(settings("l2cs", save_binned(tmp_path / "net.onnx", 45, 45)))
    track = posed_track_of(head_photo(data, 2, -90))
    person = stage.process(Tracks(0, (track,))).people[0]
    assert angle_deg(person.gaze, -person.position) < 0.01


def test_live_a_face_back_end_starts_from_the_head(data, tmp_path):
    stage = GazeStage(settings("l2cs", save_binned(tmp_path / "net.onnx", 45, 45)), live=True)
    person = stage.process(Tracks(FRAME_NS, (posed_track_of(data / EYES_LEFT),))).people[0]
    assert person.eye_weight == 0
    assert angle_deg(person.gaze, person.head) < 5


def test_a_network_that_answers_nan_gives_way_to_the_head(data, tmp_path):
    stage = GazeStage(
        settings("gazenet", save_head_echo(tmp_path / "n.onnx", np.full((2, 2), np.nan)))
    )
    person = stage.process(Tracks(0, (posed_track_of(data / EYES_LEFT),))).people[0]
    assert person.eye_weight == 0
    assert angle_deg(person.gaze, person.head) < 5


@pytest.mark.parametrize("channels", [1, 3])
def test_gazenet_takes_and_gives_angles_in_one_convention(data, tmp_path, channels):
    backend = create_backend(
        settings("gazenet", save_head_echo(tmp_path / "n.onnx", channels=channels))
    )
    view, mesh = view_and_mesh(head_photo(data, 2, 30, -15), position=(0.8, -0.4, 1.5))
    assert angle_deg(backend.read_eyes(view, mesh).direction, view.head) < 0.01


def test_gazenet_yaw_is_toward_the_left_of_the_patch(data, tmp_path):
    # Brightness on the right of the patch means an iris on its left.
    weights = np.zeros((36, 60, 2))
    weights[12:24, 12:48, 1] = np.linspace(-1, 1, 36) / 100
    nodes = [("Flatten", ["eye"], "flat"), ("MatMul", ["flat", "w"], "gaze")]
    path = save_network(
        tmp_path / "n.onnx",
        nodes,
        {"eye": [1, 1, 36, 60]},
        {"gaze": [1, 2]},
        w=weights.reshape(-1, 2),
    )
    backend = create_backend(settings("gazenet", path))
    left, right = (
        backend.read_eyes(*view_and_mesh(data / name)) for name in (EYES_LEFT, EYES_RIGHT)
    )
    assert left.direction[0] < -0.1 < 0.1 < right.direction[0]


@pytest.mark.parametrize("side", [0, 1])
def test_a_normalised_eye_is_centred_and_seen_from_60_cm(data, side):
    view, mesh = view_and_mesh(data / EYES_LEFT, position=(0.0, 0.0, 1.0))
    dot = np.zeros_like(view.face.crop)
    radius_px = 0.005 / 0.063 * mesh.eye_distance
    centre = np.int32(mesh.eye_centres[side, :2] * 16)
    cv2.circle(dot, centre, round(radius_px * 16), (255,) * 3, -1, cv2.LINE_AA, shift=4)

    patch, rotation = normalised_eye(replace(view, face=replace(view.face, crop=dot)), mesh, side)

    moments = cv2.moments(patch)
    assert patch.shape == (36, 60)
    assert np.divide((moments["m10"], moments["m01"]), moments["m00"]) == pytest.approx(
        (29.5, 17.5), abs=1
    )
    assert np.sqrt(moments["m00"] / 255 / np.pi) == pytest.approx(960 * 0.005 / 0.6, rel=0.3)
    head_across = unit(rotation @ view.camera_from_ray @ view.ray_from_head[:, 0])
    assert head_across[1] == pytest.approx(0, abs=1e-9)


@pytest.mark.parametrize(
    ("name", "file_name", "message"),
    [
        ("l2sc", None, "Did you mean 'l2cs'"),
        ("l2cs", None, "--gaze-model"),
        ("l2cs", "absent.onnx", "does not exist"),
        ("l2cs", "text.onnx", "cannot be loaded as ONNX"),
        ("l2cs", "eye.onnx", "two sets of 90 or 28"),
        ("mobilegaze", "66.onnx", "two sets of 90 or 28"),
        ("gazenet", "66.onnx", "GazeNet takes"),
        ("gaze360", "eye.onnx", "vfoa models export gaze360"),
        ("eye_patch", "eye.onnx", "would ignore"),
    ],
)
def test_a_wrong_choice_names_its_remedy(tmp_path, name, file_name, message):
    (tmp_path / "text.onnx").write_text("<html>")
    save_head_echo(tmp_path / "eye.onnx")
    save_binned(tmp_path / "66.onnx", 0, 0, bins=66)
    with pytest.raises(InputError, match=message):
        create_backend(settings(name, file_name and tmp_path / file_name))
