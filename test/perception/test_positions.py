import numpy as np
import pytest

from vfoa_ros.core.camera import Camera
from vfoa_ros.core.frame import Depth, Frame
from vfoa_ros.perception.positions import depth_at, head_depth, metres_per_depth

CAMERA = Camera(200, 100, 200, 200, 99.5, 49.5)
CENTRE = np.array([100.0, 50.0])


def frame_with(values, metres_per_unit=0.001, camera=CAMERA):
    return Frame(0, np.zeros((100, 200, 3), np.uint8), camera, Depth(values, metres_per_unit))


@pytest.mark.parametrize(("edge", "expected"), [(97, 1.5), (103, 4.0)])
def test_an_edge_gives_one_of_its_sides(edge, expected):
    values = np.full((100, 200), 1500, np.uint16)
    values[:, :edge] = 4000
    assert depth_at(frame_with(values), CENTRE, 10) == expected


@pytest.mark.parametrize("hole", [0, np.nan, np.inf, -np.inf])
def test_holes_are_skipped_in_coarser_depth_in_metres(hole):
    values = np.full((50, 100), hole, np.float32)
    assert depth_at(frame_with(values, 1.0), CENTRE, 10) is None
    values[22:30, 51:56] = 2.0
    assert depth_at(frame_with(values, 1.0), CENTRE, 10) == 2.0


def test_depth_at_which_a_face_would_be_giant_is_not_believed():
    frame = frame_with(np.full((100, 200), 6000, np.uint16))
    assert head_depth(frame, CENTRE, 6) == 6.0
    assert head_depth(frame, CENTRE, 40) is None


def test_size_is_measured_through_the_lens_distortion():
    camera = Camera(200, 100, 200, 200, 99.5, 49.5, (-0.3, 0, 0, 0, 0))
    top, bottom = camera.project([(0.45, -0.05, 1), (0.45, 0.05, 1)])
    frame = frame_with(np.zeros((1, 1)), camera=camera)
    assert metres_per_depth(frame, (top + bottom) / 2, bottom[1] - top[1]) == pytest.approx(
        0.1, rel=0.01
    )
