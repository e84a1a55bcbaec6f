"""sensor_msgs images and intrinsics as arrays, from rclpy's messages and rosbags' alike."""

import re
import struct
from contextlib import suppress
from dataclasses import replace
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from vfoa_ros.bags.rvl import decode_rvl
from vfoa_ros.core.camera import Camera
from vfoa_ros.core.errors import InputError
from vfoa_ros.core.frame import Depth
from vfoa_ros.core.limits import check_image_size
from vfoa_ros.core.pictures import decode_picture

# Encoding: bytes per channel, channels, and OpenCV's conversion to BGR.
_COLOR_ENCODINGS: dict[str, tuple[int, int, int | None]] = {
    "8uc1": (1, 1, cv2.COLOR_GRAY2BGR),
    "8uc3": (1, 3, None),
    "8uc4": (1, 4, cv2.COLOR_BGRA2BGR),
    "yuv422": (1, 2, cv2.COLOR_YUV2BGR_UYVY),
    "uyvy": (1, 2, cv2.COLOR_YUV2BGR_UYVY),
    "yuv422_yuy2": (1, 2, cv2.COLOR_YUV2BGR_YUY2),
    "yuyv": (1, 2, cv2.COLOR_YUV2BGR_YUY2),
    "nv12": (1, 1, cv2.COLOR_YUV2BGR_NV12),
    "nv21": (1, 1, cv2.COLOR_YUV2BGR_NV21),
} | {
    f"{layout}{8 * size}": (size, channels, conversion)
    for size in (1, 2)
    for layout, channels, conversion in [
        ("bgr", 3, None),
        ("rgb", 3, cv2.COLOR_RGB2BGR),
        ("bgra", 4, cv2.COLOR_BGRA2BGR),
        ("rgba", 4, cv2.COLOR_RGBA2BGR),
        ("mono", 1, cv2.COLOR_GRAY2BGR),
        # OpenCV names a Bayer pattern by its second row and column.
        ("bayer_rggb", 1, cv2.COLOR_BayerBG2BGR),
        ("bayer_bggr", 1, cv2.COLOR_BayerRG2BGR),
        ("bayer_gbrg", 1, cv2.COLOR_BayerGR2BGR),
        ("bayer_grbg", 1, cv2.COLOR_BayerGB2BGR),
    ]
}
# Encoding: element type, and metres per unit as REP 118 sets them.
_DEPTH_ENCODINGS = {
    "16uc1": ("u2", 0.001),
    "mono16": ("u2", 0.001),
    "32fc1": ("f4", 1.0),
    "64fc1": ("f8", 1.0),
}
# compressedDepth starts with a format number and the two constants of its inverse depth.
_DEPTH_HEADER = struct.Struct("<iff")
# Two calibrations of one lens differ by less than this share.
_SAME_VIEW = 0.04
_REGISTERED = re.compile(r"depth_to_(rgb|color)|aligned_depth_to_color|depth_registered")


def encoding_of(message: Any) -> str:
    """The pixel encoding of an Image, or of a CompressedImage before compression; lower case."""
    text = message.format.split(";")[0] if _is_compressed(message) else message.encoding
    return str(text).strip().lower()


def is_depth(message: Any) -> bool:
    """Whether the encoding is one that depth comes in. Infrared shares those."""
    return encoding_of(message) in _DEPTH_ENCODINGS


def is_registered(
    depth_topic: str, depth: Any, color: Any, depth_info: Any = None, color_info: Any = None
) -> bool:
    """Drivers say so in the topic's name, or publish it in the colour camera's frame.

    Some recorders give every stream the same frame, so the two lenses must agree as well.
    """
    if _REGISTERED.search(depth_topic):
        return True
    frames = depth.header.frame_id.lstrip("/"), color.header.frame_id.lstrip("/")
    if all(frames) and frames[0] != frames[1]:
        return False
    views = _view(depth, depth_info), _view(color, color_info)
    return not (np.abs(np.log(views[0] / views[1])) > _SAME_VIEW).any()


def _view(image: Any, info: Any) -> NDArray[np.float64]:
    """The image's shape, and its focal length in widths. NaN is unknown."""
    shape = focal = np.nan
    if info is not None:
        with suppress(InputError):
            camera = decode_camera(info)
            shape, focal = camera.width / camera.height, camera.fx / camera.width
    if not _is_compressed(image) and image.width and image.height:
        shape = image.width / image.height
    return np.array([shape, focal])


def decode_color(message: Any) -> NDArray[np.uint8]:
    """BGR pixels of an Image or CompressedImage. Raw bgr8, rgb8 and their alpha forms are views."""
    if _is_compressed(message):
        return _decompress_color(message)
    encoding = encoding_of(message)
    if encoding not in _COLOR_ENCODINGS:
        raise InputError(
            f"The colour image's encoding '{message.encoding}' is not supported. Check that this "
            "is the colour topic, or have the driver publish rgb8 or bgr8."
        )
    size, channels, conversion = _COLOR_ENCODINGS[encoding]
    rows = message.height * 3 // 2 if encoding.startswith("nv") else message.height
    pixels = _pixels(message, f"u{size}", channels, rows)
    if size == 2:
        pixels = (pixels >> 8).astype(np.uint8)
    if channels >= 3:
        return pixels[..., 2::-1] if encoding.startswith("rgb") else pixels[..., :3]
    return _converted(pixels, conversion)


def decode_depth(message: Any) -> Depth:
    """The depth in an Image or CompressedImage. A raw image is a view."""
    if _is_compressed(message):
        return _decompress_depth(message)
    if not is_depth(message):
        raise InputError(
            f"The depth image's encoding is '{message.encoding}', not 16UC1 (millimetres) or "
            "32FC1 (metres). Check that this is the depth topic."
        )
    element, metres_per_unit = _DEPTH_ENCODINGS[encoding_of(message)]
    return Depth(_pixels(message, element, 1, message.height)[..., 0], metres_per_unit)


def decode_camera(message: Any, rectified: bool = False) -> Camera:
    """The lens in a CameraInfo, for the raw image or for the rectified one."""
    # ROS 1 names these fields in capitals.
    k, p, d = (getattr(message, n if hasattr(message, n) else n.upper()) for n in "kpd")
    matrix = np.reshape(p, (3, 4)) if rectified and p[0] > 0 else np.reshape(k, (3, 3))
    distortion = ([], "") if rectified else (list(d), message.distortion_model)
    try:
        camera = Camera.calibrated(int(message.width), int(message.height), matrix, *distortion)
    except ValueError as error:
        raise InputError(
            f"camera_info is invalid ({error}). Calibrate the camera, or give its horizontal field "
            "of view."
        ) from None
    roi = message.roi
    if not (roi.width and roi.height):
        return camera
    cx, cy = camera.cx - roi.x_offset, camera.cy - roi.y_offset
    return replace(camera, width=int(roi.width), height=int(roi.height), cx=cx, cy=cy)


def _is_compressed(message: Any) -> bool:
    return hasattr(message, "format")


def _pixels(message: Any, element: str, channels: int, rows: int) -> NDArray[Any]:
    """A (rows, width, channels) view that leaves out each row's padding."""
    check_image_size("The image", message.width, message.height)
    dtype = np.dtype(element).newbyteorder(">" if message.is_bigendian else "<")
    data = memoryview(message.data)
    row_bytes = message.width * channels * dtype.itemsize
    step = message.step or row_bytes
    if not (rows and 0 < row_bytes <= step and step * (rows - 1) + row_bytes <= data.nbytes):
        raise InputError(
            f"A {message.width}x{message.height} {message.encoding} image with step {message.step} "
            f"does not fit its {data.nbytes} bytes. Check the node that publishes it."
        )
    strides = (step, channels * dtype.itemsize, dtype.itemsize)
    pixels: NDArray[Any] = np.ndarray((rows, message.width, channels), dtype, data, 0, strides)
    return pixels if dtype.isnative else pixels.astype(dtype.newbyteorder("="))


def _converted(pixels: NDArray[Any], conversion: int | None) -> NDArray[np.uint8]:
    try:
        return np.asarray(pixels if conversion is None else cv2.cvtColor(pixels, conversion))
    except cv2.error:
        raise InputError(
            f"An image of {pixels.shape[1]}x{pixels.shape[0]} pixels does not suit its encoding. "
            "Check the node that publishes it."
        ) from None


def _decompress_color(message: Any) -> NDArray[np.uint8]:
    data, encoding = memoryview(message.data), encoding_of(message)
    # Intrinsics describe the sensor's rows, so a JPEG's own orientation must not turn them.
    if encoding.startswith("bayer") and encoding in _COLOR_ENCODINGS:
        flags = cv2.IMREAD_GRAYSCALE | cv2.IMREAD_IGNORE_ORIENTATION
        mosaic = decode_picture(data, flags, "A compressed image")
        return _converted(mosaic, _COLOR_ENCODINGS[encoding][2])
    flags = cv2.IMREAD_COLOR | cv2.IMREAD_IGNORE_ORIENTATION
    color = decode_picture(data, flags, "A compressed image")
    # The transport converts to BGR first, except in its TIFF mode and its oldest releases.
    unconverted = encoding.startswith("rgb") and "tiff" in message.format
    return color[..., ::-1] if unconverted or "compressed rgb" in message.format else color


def _decompress_depth(message: Any) -> Depth:
    data, form = memoryview(message.data), message.format.lower()
    numerator = shift = 0.0
    if "compresseddepth" in form and data.nbytes > _DEPTH_HEADER.size:
        _, numerator, shift = _DEPTH_HEADER.unpack_from(data)
        data = data[_DEPTH_HEADER.size :]
    if "rvl" in form:
        values = decode_rvl(data)
    else:
        values = decode_picture(data, cv2.IMREAD_UNCHANGED, "A compressed depth image")
    if values.ndim != 2 or values.dtype not in (np.uint16, np.float32):
        raise InputError(
            f"The depth image is compressed as '{message.format}', which loses the distances. "
            "Use the raw or the compressedDepth topic."
        )
    if values.dtype == np.float32:
        return Depth(values, 1.0)
    if encoding_of(message) != "32fc1":
        return Depth(values, 0.001)
    with np.errstate(all="ignore"):
        metres = np.float32(numerator) / (values - np.float32(shift))
    metres[values == 0] = 0
    return Depth(metres, 1.0)
