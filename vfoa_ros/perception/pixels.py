"""Reading small parts of a large image, which may be any strided view, without copying it whole.

Pixel coordinates are the camera model's: (0, 0) is the centre of the top left pixel.
"""

import math
from typing import Any

import cv2
import numpy as np
from numpy.lib.stride_tricks import as_strided
from numpy.typing import NDArray

from vfoa_ros.core.geometry import Array

Image = NDArray[np.uint8]

_MIN_FINAL_SCALE = 0.9
_TO_BGR = {
    (False, 3): None,
    (False, 4): cv2.COLOR_BGRA2BGR,
    (True, 3): cv2.COLOR_RGB2BGR,
    (True, 4): cv2.COLOR_RGBA2BGR,
}


def cut_out(
    image: Image, centre: Array, scale: float, size: tuple[int, int], black: bool = False
) -> Image:
    """A picture of `size` (width, height) around `centre`, with `scale` image pixels per pixel.

    Past the image's edge it repeats the edge, or is black.
    """
    # Halving first is cheap, and keeps a shrunken picture free of aliasing.
    halvings = min(
        max(math.floor(math.log2(scale / _MIN_FINAL_SCALE)), 0),
        min(image.shape[:2]).bit_length() - 1,
    )
    block = 2**halvings
    left, top = centre[0] - scale * (size[0] - 1) / 2, centre[1] - scale * (size[1] - 1) / 2
    columns = _span(left, scale * (size[0] - 1), image.shape[1], block)
    rows = _span(top, scale * (size[1] - 1), image.shape[0], block)
    part = _halved(image[rows, columns], halvings)
    corner = [
        (first - span.start + 0.5) / block - 0.5 for first, span in ((left, columns), (top, rows))
    ]
    if halvings and scale == block and corner == [0, 0] and part.shape[1::-1] == size:
        return part
    picture = cv2.warpAffine(
        part,
        np.array([[scale / block, 0, corner[0]], [0, scale / block, corner[1]]]),
        size,
        flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
        borderMode=cv2.BORDER_CONSTANT if black else cv2.BORDER_REPLICATE,
    )
    return np.asarray(picture)


def cut_square(image: Image, centre: Array, scale: float, side: int, roll: float) -> Image:
    """Like `cut_out`, through a window that is turned clockwise by `roll` radians."""
    if not roll:
        return cut_out(image, centre, scale, (side, side))
    wide = side + 2 * math.ceil(side / 4)
    turn = turning(roll)
    offset = (wide - 1) / 2 - turn @ np.full(2, (side - 1) / 2)
    picture = cv2.warpAffine(
        cut_out(image, centre, scale, (wide, wide)),
        np.column_stack([turn, offset]),
        (side, side),
        flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
    )
    return np.asarray(picture)


def cut_whole_pixels(image: Image, centre: Array, side: float, max_px: int) -> tuple[Image, Array]:
    """A square near `centre`, and its left, top and side.

    It is only halved until it fits `max_px`, which takes a fraction of the time of `cut_out`.
    """
    halvings = max(math.ceil(math.log2(side / max_px)), 0)
    block, (height, width) = 2**halvings, image.shape[:2]
    count = math.ceil(side / block)
    side = count * block
    left, top = (round(at + 0.5 - side / 2) for at in centre.tolist())
    # The blocks that would lie past each edge.
    above, below, before, after = (
        max(math.ceil(past / block), 0)
        for past in (-top, top + side - height, -left, left + side - width)
    )
    window = np.array([left - 0.5, top - 0.5, side])
    if max(above + below, before + after) >= count:
        return cut_out(image, window[:2] + side / 2, block, (count, count)), window
    rows = slice(top + above * block, top + side - below * block)
    part = _halved(image[rows, left + before * block : left + side - after * block], halvings)
    square = cv2.copyMakeBorder(part, above, below, before, after, cv2.BORDER_REPLICATE)
    return np.asarray(square), window


def turning(roll: float) -> Array:
    """The matrix that turns an offset in the image clockwise."""
    cos, sin = math.cos(roll), math.sin(roll)
    return np.array([[cos, -sin], [sin, cos]])


def _span(start: float, length: float, limit: int, block: int) -> slice:
    """The whole blocks that samples from `start` on need, and at least one."""
    blocks = limit // block
    first = min(max(math.floor((start + 0.5) / block - 0.5), 0), blocks - 1)
    last = min(max(math.ceil((start + length + 0.5) / block - 0.5), first), blocks - 1)
    return slice(first * block, (last + 1) * block)


def _halved(part: Image, times: int) -> Image:
    """A BGR picture that OpenCV can read in place.

    OpenCV would copy a mirrored, RGB or BGRA view byte by byte, which costs more than all the
    networks. So the memory is shrunk as it lies, and only the small result is rearranged.
    """
    is_mirrored, is_rgb = part.strides[1] < 0, part.strides[2] < 0
    raw: NDArray[Any] = part[:, :: -1 if is_mirrored else 1, :: -1 if is_rgb else 1]
    # In an aligned pixel of four bytes, the fourth is there to be read.
    if raw.strides[1:] == (4, 1) and raw.ctypes.data % 4 == 0 and raw.strides[0] % 4 == 0:
        raw = as_strided(raw, (*raw.shape[:2], 4), writeable=False)
    for _ in range(times):
        raw = cv2.resize(raw, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    if conversion := _TO_BGR[is_rgb, raw.shape[2]]:
        raw = cv2.cvtColor(raw, conversion)
    return np.asarray(cv2.flip(raw, 1)) if is_mirrored else raw


def grid(columns: int, rows: int) -> Array:
    """Points (n, 2) spread evenly over a square of side one around the origin."""
    u, v = np.meshgrid((np.arange(columns) + 0.5) / columns, (np.arange(rows) + 0.5) / rows)
    return np.column_stack([u.ravel() - 0.5, v.ravel() - 0.5])


def is_inside(pixel: Array, image: Image) -> bool:
    return bool(0 <= pixel[0] <= image.shape[1] - 1 and 0 <= pixel[1] <= image.shape[0] - 1)


def values_at(image: NDArray[Any], pixels: Array) -> tuple[NDArray[Any], NDArray[np.bool_]]:
    """The values at those of the pixels (n, 2) that lie in the image, and which ones those are."""
    u, v = np.rint(pixels).astype(np.intp).T
    inside = (u >= 0) & (u < image.shape[1]) & (v >= 0) & (v < image.shape[0])
    return image[v[inside], u[inside]], inside
