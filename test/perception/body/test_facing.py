import numpy as np
import pytest

from vfoa_ros.core.camera import Camera
from vfoa_ros.core.frame import Depth, Frame
from vfoa_ros.core.geometry import CAMERA_UP, angle_deg, up_from_tilt
from vfoa_ros.perception.body.blazepose import SHOULDERS, BodyPose
from vfoa_ros.perception.body.facing import facing, shows_back, unflipped
from vfoa_ros.perception.body.torso import Torso
from vfoa_ros.perception.detection.face import FaceBox

CAMERA = Camera.from_hfov(640, 480, 90)
FRAME = Frame(0, np.zeros((480, 640, 3), np.uint8), CAMERA)
TOWARD, AWAY = np.array([0.0, 0, -1]), np.array([0.0, 0, 1])


def pose(yaw_deg, u=319.5):
    """Someone at 2 m, turned by `yaw_deg` from the camera toward image right."""
    across = np.array([np.cos(np.radians(yaw_deg)), 0, np.sin(np.radians(yaw_deg))]) * 0.18
    skeleton = np.zeros((33, 3))
    skeleton[SHOULDERS] = across, -across
    return BodyPose(skeleton * (160, 160, 0) + (u, 239.5, 1), skeleton, 1.0)


@pytest.mark.parametrize(("yaw", "expected"), [(0, TOWARD), (90, (1, 0, 0)), (180, AWAY)])
def test_the_chest_is_square_to_the_shoulders(yaw, expected):
    np.testing.assert_allclose(facing(pose(yaw), FRAME, CAMERA_UP), expected, atol=1e-9)


def test_the_networks_answer_is_relative_to_the_ray():
    assert angle_deg(facing(pose(0, u=600), FRAME, CAMERA_UP), -CAMERA.rays((600, 239.5))) < 0.01


def test_the_body_is_level_under_a_tilted_camera():
    up = up_from_tilt(25)
    assert facing(pose(30), FRAME, up) @ up == pytest.approx(0)


def test_depth_corrects_the_network():
    turned_wall = np.tile(
        2 / (1 - np.tan(np.radians(30)) * (np.arange(640) - 319.5) / 320), (480, 1)
    )
    frame = Frame(0, FRAME.color, CAMERA, Depth(turned_wall, 1.0))
    assert angle_deg(facing(pose(0), frame, CAMERA_UP), (0.5, 0, -0.866)) < 12


@pytest.mark.parametrize(("nose_u", "is_back"), [(0, False), (30, True)])
def test_a_back_under_a_frontal_face_is_a_chest(nose_u, is_back):
    face = FaceBox(np.zeros(2), np.array([80, 100]), np.full((5, 2), nose_u), 0.9)
    assert shows_back(unflipped(pose(170), face)) == is_back


def test_an_about_turn_must_be_seen_twice_and_old_news_expires():
    torso, history = Torso(), []
    for time_s, direction in enumerate([TOWARD, AWAY, TOWARD, AWAY, AWAY]):
        torso.update(time_s, pose(0), direction, np.zeros(2))
        history.append(torso.direction(time_s)[2])
    assert history == [-1, -1, -1, -1, 1]
    assert torso.direction(60) is None
