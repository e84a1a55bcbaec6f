"""Decoding one compressed picture, after checking the size that it claims."""

import io
import warnings
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from vfoa_ros.core.errors import InputError
from vfoa_ros.core.limits import MAX_IMAGE_PIXELS, check_image_size

_FORMATS = ("JPEG", "PNG", "BMP", "WEBP", "TIFF", "PPM")

# Pillow only reads headers here, and the project's own, lower limit gives the clearer message.
warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)


def decode_picture(data: bytes | memoryview, flags: int, name: str) -> NDArray[Any]:
    """`cv2.imdecode`, which cannot tell a picture's size before it allocates the pixels."""
    try:
        with Image.open(io.BytesIO(data), formats=_FORMATS) as header:
            size = header.size
    except (Image.DecompressionBombError, Image.DecompressionBombWarning):
        raise InputError(
            f"{name} has more than the limit of {MAX_IMAGE_PIXELS / 1e6:g} megapixels. "
            "Scale it down."
        ) from None
    except (OSError, ValueError):
        raise _unreadable(name) from None
    check_image_size(name, *size)
    try:
        pixels = cv2.imdecode(np.frombuffer(data, np.uint8), flags)
    except cv2.error:
        pixels = None
    if pixels is None:
        raise _unreadable(name)
    return np.asarray(pixels)


def _unreadable(name: str) -> InputError:
    return InputError(f"{name} is damaged or not a picture. Use JPEG, PNG, BMP, WebP or TIFF.")
