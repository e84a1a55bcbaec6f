import cv2
import numpy as np
import pytest
import yaml

from vfoa_ros.core.calibration_file import read_calibration
from vfoa_ros.core.camera import Camera
from vfoa_ros.core.errors import InputError
from vfoa_ros.core.frame import Depth, Frame
from vfoa_ros.core.mounting import Mounting
from vfoa_ros.core.scene import CameraSpec

MATRIX = np.array([[300.0, 0, 322], [0, 302, 178], [0, 0, 1]])
BARREL = [-0.28, 0.07, 0.002, -0.001, -0.005]
FISHEYE = [-0.02, 0.01, -0.004, 0.0005]
LENSES = [
    Camera.calibrated(640, 360, MATRIX, BARREL, "plumb_bob"),
    Camera.calibrated(640, 360, MATRIX, FISHEYE, "equidistant"),
]
POINTS = np.array([[0.0, 0, 1], [0.1, 0.2, 2], [-1.0, 0.4, 1], [0.9, -0.5, 1]])


def ros_yaml(path, coefficients, model):
    content = {
        "image_width": 640,
        "image_height": 360,
        "camera_matrix": {"rows": 3, "cols": 3, "data": MATRIX.ravel().tolist()},
        "distortion_model": model,
        "distortion_coefficients": {"rows": 1, "cols": len(coefficients), "data": coefficients},
    }
    path.write_text(yaml.dump(content))
    return path


def test_distortion_is_opencvs():
    expected, _ = cv2.projectPoints(POINTS, np.zeros(3), np.zeros(3), MATRIX, np.array(BARREL))
    assert LENSES[0].project(POINTS) == pytest.approx(expected[:, 0])


@pytest.mark.parametrize("lens", LENSES)
def test_unprojecting_undoes_projecting_far_from_the_axis(lens):
    assert lens.unproject(lens.project(POINTS)) == pytest.approx(POINTS / POINTS[:, 2:], abs=1e-3)


@pytest.mark.parametrize("lens", LENSES)
@pytest.mark.parametrize("rotation_deg", [0, 90, 180, 270])
@pytest.mark.parametrize("mirrored", [False, True])
def test_picture_depth_lens_and_up_turn_together(lens, rotation_deg, mirrored):
    color, depth = np.zeros((360, 640, 3), np.uint8), np.zeros((360, 640))
    color[50, 100] = depth[50, 100] = 1
    raw = Frame(0, color, lens, Depth(depth, 1), np.array([0.0, -1, 0]))
    frame = Mounting(CameraSpec(rotation_deg=rotation_deg, mirrored=mirrored)).upright(raw)
    turn = cv2.Rodrigues(np.array([0, 0, np.radians(rotation_deg)]))[0]
    point = turn @ lens.unproject([100, 50]) * (-1 if mirrored else 1, 1, 1)
    u, v = np.rint(frame.camera.project(point)).astype(int)
    assert frame.color[v, u, 0] == frame.depth.values[v, u] == 1
    assert frame.up == pytest.approx(turn @ raw.up)


def test_a_field_of_view_is_that_of_the_upright_picture():
    raw = Frame(0, np.zeros((640, 360, 3), np.uint8), Camera.from_hfov(360, 640, 90))
    assert Mounting(CameraSpec(rotation_deg=90)).upright(raw).camera.fx == pytest.approx(320)


def test_ros_calibration_files(tmp_path):
    assert read_calibration(ros_yaml(tmp_path / "a.yaml", BARREL, "plumb_bob")) == LENSES[0]
    assert read_calibration(ros_yaml(tmp_path / "b.yaml", FISHEYE, "equidistant")) == LENSES[1]


@pytest.mark.parametrize("suffix", ["yml", "xml", "json"])
@pytest.mark.parametrize(
    ("coefficients", "lens"), list(zip([BARREL, FISHEYE], LENSES, strict=True))
)
def test_files_that_opencv_wrote(tmp_path, suffix, coefficients, lens):
    storage = cv2.FileStorage(str(tmp_path / f"lens.{suffix}"), cv2.FILE_STORAGE_WRITE)
    storage.write("image_width", 640)
    storage.write("image_height", 360)
    storage.write("camera_matrix", MATRIX)
    storage.write("distortion_coefficients", np.array([coefficients]))
    storage.release()
    assert read_calibration(tmp_path / f"lens.{suffix}") == lens


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("plumb_bob", "omni", "'omni' is none of"),
        ("image_width", "wide", "no image_width"),
        ("camera_matrix", "matrix", "no camera_matrix"),
        ("322.0", "9000", "centre 9000"),
        ("rows: 3", "]", "not YAML"),
    ],
)
def test_a_faulty_calibration_names_the_cause(tmp_path, old, new, cause):
    path = ros_yaml(tmp_path / "lens.yaml", BARREL, "plumb_bob")
    path.write_text(path.read_text().replace(old, new))
    with pytest.raises(InputError, match=cause):
        read_calibration(path)


def test_a_calibration_serves_another_size_but_not_another_shape(tmp_path):
    mounting = Mounting(CameraSpec(calibration=ros_yaml(tmp_path / "a.yaml", FISHEYE, "fisheye")))

    def upright(width, height):
        color = np.zeros((height, width, 3), np.uint8)
        return mounting.upright(Frame(0, color, Camera.from_hfov(width, height)))

    assert upright(1280, 720).camera == LENSES[1].resized(1280, 720)
    with pytest.raises(InputError, match="another shape"):
        upright(640, 480)
