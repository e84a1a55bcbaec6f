import array
import struct
from contextlib import suppress
from dataclasses import replace
from itertools import groupby

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from support.bags import camera_info, compressed, compressed_depth, image, message, png

from vfoa_ros.bags.image_messages import decode_camera, decode_color, decode_depth
from vfoa_ros.core.errors import InputError
from vfoa_ros.sources.rosbag.lens import Lens

BGR = np.full((8, 12, 3), (40, 120, 200), np.uint8)
MILLIMETRES = np.arange(0, 9600, 100, np.uint16).reshape(8, 12)
DEPTH_HEADER = struct.pack("<iff", 0, 0, 0)


def with_alpha(pixels):
    return np.dstack([pixels, np.full(pixels.shape[:2], 9, pixels.dtype)])


def mosaic(pattern):
    cell = np.array([BGR[0, 0, "bgr".index(letter)] for letter in pattern]).reshape(2, 2)
    return np.tile(cell, (4, 6))


def yuv(order):
    planes = cv2.cvtColor(BGR, cv2.COLOR_BGR2YUV_I420).ravel()
    values = {"y": planes[0], "u": planes[96], "v": planes[-1]}
    return np.array([values[letter] for letter in order])


def rvl(pixels):
    """Wilson's encoder, one number at a time."""
    numbers, previous = [], 0
    runs = [list(run) for _, run in groupby(pixels.ravel().tolist(), key=bool)]
    runs = [[], *runs] if runs[0][0] else runs
    for holes, values in zip(runs[::2], [*runs[1::2], []], strict=False):
        numbers += [len(holes), len(values)]
        for value in values:
            numbers.append(
                2 * (value - previous) if value >= previous else 2 * (previous - value) - 1
            )
            previous = value
    digits = ""
    for number in numbers:
        octal = [int(digit) for digit in reversed(f"{number:o}")]
        digits += "".join(f"{digit + 8:x}" for digit in octal[:-1]) + str(octal[-1])
    words = [int(digits[at : at + 8].ljust(8, "0"), 16) for at in range(0, len(digits), 8)]
    return struct.pack(f"<II{len(words)}I", *pixels.shape[::-1], *words)


@pytest.mark.parametrize("padding", [0, 5])
@pytest.mark.parametrize(
    ("encoding", "pixels"),
    {
        "bgr8": BGR,
        "8UC3": BGR,
        "rgb8": BGR[..., ::-1],
        "bgra8": with_alpha(BGR),
        "rgba8": with_alpha(BGR[..., ::-1]),
        "rgb16": BGR[..., ::-1].astype(np.uint16) * 257,
        "yuv422": np.tile(yuv("uyvy"), (8, 6)).reshape(8, 12, 2),
        "yuv422_yuy2": np.tile(yuv("yuyv"), (8, 6)).reshape(8, 12, 2),
        **{f"bayer_{pattern}8": mosaic(pattern) for pattern in ("rggb", "bggr", "gbrg", "grbg")},
    }.items(),
)
def test_every_encoding_gives_the_same_colour(encoding, pixels, padding):
    decoded = decode_color(image(pixels, encoding, padding))
    assert decoded.dtype == np.uint8
    assert np.abs(decoded.astype(int) - BGR).max() <= 2


@pytest.mark.parametrize(("encoding", "order"), [("nv12", "uv"), ("nv21", "vu")])
def test_planar_yuv(encoding, order):
    planes = np.vstack([np.tile(yuv("y"), (8, 12)), np.tile(yuv(order), (4, 6))])
    decoded = decode_color(replace(image(planes, encoding), height=8))
    assert np.abs(decoded.astype(int) - BGR).max() <= 2


@pytest.mark.parametrize(
    ("form", "data"),
    [
        ("rgb8; jpeg compressed bgr8", cv2.imencode(".jpg", BGR)[1]),
        ("jpeg", cv2.imencode(".jpg", BGR)[1]),
        ("rgb8; tiff compressed ", cv2.imencode(".tiff", BGR[..., ::-1])[1]),
        ("bayer_rggb8; png compressed ", png(mosaic("rggb"))),
    ],
)
def test_compressed_colour(form, data):
    assert np.abs(decode_color(compressed(data, form)).astype(int) - BGR).max() <= 2


def test_an_rclpy_image_is_not_copied():
    sensor_msgs = pytest.importorskip("sensor_msgs.msg")
    data = array.array("B", BGR[..., ::-1].tobytes())
    ros_image = sensor_msgs.Image(height=8, width=12, step=36, encoding="rgb8", data=data)
    assert np.array_equal(decode_color(ros_image), BGR)
    assert np.shares_memory(decode_color(ros_image), np.asarray(ros_image.data))


@pytest.mark.parametrize(
    "depth_message",
    [
        image(MILLIMETRES, "16UC1", padding=3),
        image(MILLIMETRES, "mono16", big_endian=True),
        image(MILLIMETRES.astype("f4") / 1000, "32FC1", padding=4, big_endian=True),
        compressed_depth(MILLIMETRES),
        compressed(DEPTH_HEADER + png(MILLIMETRES), "16UC1; compressedDepth"),
        compressed(png(MILLIMETRES), "16UC1; png compressed "),
        compressed(DEPTH_HEADER + rvl(MILLIMETRES), "16UC1; compressedDepth rvl"),
    ],
)
def test_every_form_of_depth_gives_the_same_metres(depth_message):
    depth = decode_depth(depth_message)
    assert depth.values * depth.metres_per_unit == pytest.approx(MILLIMETRES / 1000)


@pytest.mark.parametrize(("codec", "encode"), [("png", png), ("rvl", rvl)])
def test_inverse_depth(codec, encode):
    metres, a = np.array([[0.5, 1.8, 4.0, np.inf]]), 100 * 101
    b = 1 - a / 10
    inverse = np.where(metres < 10, a / metres + b, 0).astype(np.uint16)
    data = struct.pack("<iff", 0, a, b) + encode(inverse)
    depth = decode_depth(compressed(data, f"32FC1; compressedDepth {codec}"))
    assert depth.values[0] * depth.metres_per_unit == pytest.approx([0.5, 1.8, 4.0, 0], abs=0.002)


@given(
    arrays(
        np.uint16, array_shapes(min_dims=2, max_dims=2), elements=st.just(0) | st.integers(0, 65535)
    )
)
def test_rvl_is_lossless(pixels):
    packed = compressed(DEPTH_HEADER + rvl(pixels), "16UC1; compressedDepth rvl")
    assert np.array_equal(decode_depth(packed).values, pixels)


@given(st.integers(0, 9), st.integers(0, 9), st.binary(max_size=60))
def test_any_rvl_stream_gives_an_image_or_a_message(width, height, stream):
    data = DEPTH_HEADER + struct.pack("<II", width, height) + stream
    with suppress(InputError):
        depth = decode_depth(compressed(data, "16UC1; compressedDepth rvl"))
        assert depth.values.shape == (height, width)


@given(
    st.sampled_from(["bgr8", "mono8", "mono16", "yuv422", "nv21", "bayer_rggb8", "32FC1", "?"]),
    *[st.integers(0, 13)] * 3,
)
def test_any_claimed_size_gives_an_image_or_a_message(encoding, width, height, step):
    claimed = replace(image(BGR, encoding), width=width, height=height, step=3 * step)
    with suppress(InputError):
        assert decode_color(claimed).shape == (height, width, 3)
    with suppress(InputError):
        assert decode_depth(claimed).values.shape == (height, width)


def test_depth_that_went_through_jpeg_is_refused():
    lossy = compressed(cv2.imencode(".jpg", BGR[..., 0])[1], "16UC1; jpeg compressed mono8")
    with pytest.raises(InputError, match="compressedDepth"):
        decode_depth(lossy)


@pytest.mark.parametrize("focal", [0, -5, np.nan, np.inf, 1])
def test_invalid_intrinsics_fall_back_with_one_warning(focal):
    warnings = []
    lens = Lens("/image", None, warnings.append)
    for _ in range(3):
        assert not lens.update(camera_info(focal))
        assert lens.camera(64, 48).fx == pytest.approx(32 / np.tan(np.radians(35)))
    assert len(warnings) == 1
    assert lens.update(camera_info(50))
    assert lens.camera(128, 96).fx == 100


def test_a_rectified_image_has_the_projection_matrix_and_no_distortion():
    info = camera_info(distortion=[0.1, 0, 0, 0, 0])
    info.p[0] = 44
    raw, rectified = Lens("/rgb/image_raw", None, print), Lens("/qhd/image_color_rect", None, print)
    for lens in (raw, rectified):
        lens.update(info)
    assert (raw.camera(64, 48).fx, raw.camera(64, 48).distortion[0]) == (50, 0.1)
    assert (rectified.camera(64, 48).fx, rectified.camera(64, 48).distortion) == (44, ())


def test_a_region_of_interest_moves_the_centre():
    roi = message("sensor_msgs/RegionOfInterest", 10, 4, 20, 30, False)
    camera = decode_camera(replace(camera_info(), roi=roi))
    assert (camera.width, camera.height, camera.cx, camera.cy) == (30, 20, 22, 20)


@pytest.mark.parametrize("coefficients", [[0.0] * 4, [-0.02, 0.01, -0.004, 0.0005]])
def test_a_fisheye_projects_as_opencvs_does(coefficients):
    camera = decode_camera(camera_info(500, (1280, 720), coefficients, "equidistant"))
    points, still = np.array([[[0.1, 0.2, 1], [-1.0, 0.4, 1], [1.5, 0.8, 1]]]), np.zeros(3)
    expected, _ = cv2.fisheye.projectPoints(
        points, still, still, camera.matrix, np.array(coefficients)
    )
    assert camera.project(points) == pytest.approx(expected, abs=0.5)
