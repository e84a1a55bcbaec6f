"""Reading small parts of a large image, which may be any strided view, without copying it whole.

Pixel coordinates are the camera model's: (0, 0) is the centre of the top left pixel.
"""

import math
from dataclasses import replace
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from vfoa_ros.core.frame import Frame
from vfoa_ros.core.geometry import Array

Image = NDArray[np.uint8]


def cut_out(
    image: Image, centre: Array, scale: float, size: tuple[int, int], black: bool = False
) -> Image:
    """A picture of `size` (width, height) around `centre`, with `scale` image pixels per pixel.

    Past the image's edge it repeats the edge, or is black.
    """
    # Sampling more finely and then averaging keeps a shrunken picture free of aliasing.
    fineness = 1 if scale < 1.6 else 2 if scale < 8 else 4
    width, height = size[0] * fineness, size[1] * fineness
    step = scale / fineness
    left, top = centre[0] - step * (width - 1) / 2, centre[1] - step * (height - 1) / 2
    columns = _span(left, step * width, image.shape[1])
    rows = _span(top, step * height, image.shape[0])
    part = image[rows, columns]
    if part.strides[0] < 0 or part.strides[1:] != (3, 1):
        # Plane by plane is several times faster than the copy that OpenCV would make.
        part = np.stack([part[..., 0], part[..., 1], part[..., 2]], axis=-1)
    fine = cv2.warpAffine(
        part,
        np.array([[step, 0, left - columns.start], [0, step, top - rows.start]]),
        (width, height),
        flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
        borderMode=cv2.BORDER_CONSTANT if black else cv2.BORDER_REPLICATE,
    )
    return np.asarray(
        fine if fineness == 1 else cv2.resize(fine, size, interpolation=cv2.INTER_AREA)
    )


def _span(start: float, length: float, limit: int) -> slice:
    first = min(max(math.floor(start), 0), limit - 1)
    return slice(first, max(math.ceil(start + length) + 1, first + 1))


def grid(columns: int, rows: int) -> Array:
    """Points (n, 2) spread evenly over a square of side one around the origin."""
    u, v = np.meshgrid((np.arange(columns) + 0.5) / columns, (np.arange(rows) + 0.5) / rows)
    return np.stack([u.ravel(), v.ravel()], axis=-1) - 0.5


def values_at(image: NDArray[Any], pixels: Array) -> tuple[NDArray[Any], NDArray[np.bool_]]:
    """The values at those of the pixels (n, 2) that lie in the image, and which ones those are."""
    u, v = np.rint(pixels).astype(np.intp).T
    inside = (u >= 0) & (u < image.shape[1]) & (v >= 0) & (v < image.shape[0])
    return image[v[inside], u[inside]], inside


def unmirrored(frame: Frame) -> Frame:
    """A mirrored camera's frame as the room really is. No pixel is copied."""
    camera, depth = frame.camera, frame.depth
    # Of the distortion coefficients, only p2 is odd in x.
    distortion = tuple(-k if index == 3 else k for index, k in enumerate(camera.distortion))
    return replace(
        frame,
        color=frame.color[:, ::-1],
        camera=replace(camera, cx=camera.width - 1 - camera.cx, distortion=distortion),
        depth=depth and replace(depth, values=depth.values[:, ::-1]),
    )
