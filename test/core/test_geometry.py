import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from vfoa_ros.core import geometry as g
from vfoa_ros.core.camera import Camera
from vfoa_ros.core.errors import InputError

angles = st.tuples(st.floats(-179, 179), st.floats(-80, 80))
directions = angles.map(g.direction_from)
MIRROR = np.diag([-1.0, 1.0, 1.0])


def assert_rotation(matrix):
    np.testing.assert_allclose(matrix @ matrix.T, np.eye(3), atol=1e-9)
    assert np.linalg.det(matrix) == pytest.approx(1)


@given(angles)
def test_angles_and_directions_are_inverses(pair):
    np.testing.assert_allclose(g.yaw_elevation_deg(g.direction_from(pair)), pair, atol=1e-7)


@given(directions, directions)
def test_cross_agrees_with_numpy(a, b):
    np.testing.assert_allclose(g.cross(a, b), np.cross(a, b), atol=1e-12)


@given(directions)
def test_looking_back_along_the_ray_is_looking_at_the_camera(ray):
    rotation = g.camera_from_ray(ray)
    assert_rotation(rotation)
    np.testing.assert_allclose(rotation @ [0, 0, -1], -ray, atol=1e-9)
    assert rotation[1, 0] == pytest.approx(0), "it adds no roll"
    np.testing.assert_allclose(
        g.camera_from_ray(MIRROR @ ray), MIRROR @ rotation @ MIRROR, atol=1e-9
    )


@given(st.tuples(st.floats(-179, 179), st.floats(-40, 40)), st.floats(-40, 40))
def test_the_body_frame_is_upright_and_faces_ahead(facing_deg, tilt_deg):
    facing, up = g.direction_from(facing_deg), g.up_from_tilt(tilt_deg)
    rotation = g.body_from_camera(facing, up)
    assert_rotation(rotation)
    np.testing.assert_allclose(rotation @ up, [0, -1, 0], atol=1e-9)
    assert g.yaw_elevation_deg(g.rotate(rotation, facing))[0] == pytest.approx(0, abs=1e-6)


def test_image_left_is_the_right_of_someone_who_faces_the_camera():
    assert (g.body_from_camera([0, 0, -1]) @ [-1, 0, 0])[0] == 1


def test_a_camera_that_looks_down_has_the_ceiling_behind_it():
    assert g.angle_deg(g.up_from_tilt(30), [0, 0, 1]) == pytest.approx(120)


def test_a_zero_vector_has_no_direction():
    assert np.isnan(g.unit([0, 0, 0])).all()


@given(
    st.tuples(st.floats(0, 1279), st.floats(0, 719)),
    st.sampled_from([(), (0.08, -0.05, 0.001, -0.001, 0.01)]),
)
def test_projection_undoes_unprojection(pixel, distortion):
    camera = Camera(1280, 720, 900, 905, 636, 365, distortion)
    np.testing.assert_allclose(camera.project(2.5 * camera.unproject(pixel)), pixel, atol=0.05)


def test_the_image_spans_the_field_of_view_at_any_size():
    for camera in (
        Camera.from_hfov(1280, 720, 90),
        Camera.from_hfov(1280, 720, 90).resized(64, 36),
    ):
        left, right = camera.rays([[-0.5, camera.cy], [camera.width - 0.5, camera.cy]])
        assert g.angle_deg(left, right) == pytest.approx(90)


def test_impossible_lenses_are_refused():
    with pytest.raises(InputError, match="intrinsics"):
        Camera(640, 480, 0, 0, 320, 240)
    with pytest.raises(InputError, match="degrees"):
        Camera.from_hfov(640, 480, 180)
