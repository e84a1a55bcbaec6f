"""One still picture as a frame."""

from pathlib import Path

import cv2

from vfoa_ros.core.camera import Camera
from vfoa_ros.core.files import require_file
from vfoa_ros.core.frame import Frame
from vfoa_ros.core.limits import MAX_IMAGE_PIXELS
from vfoa_ros.core.pictures import decode_picture

PHOTO_SUFFIXES = (".jpg", ".jpeg", ".png", ".bmp", ".webp", ".tif", ".tiff", ".ppm", ".pgm")


def read_photo(path: Path, hfov_deg: float | None = None) -> Frame:
    """The photo, turned upright as its EXIF orientation says."""
    require_file(path, max_bytes=8 * MAX_IMAGE_PIXELS)
    color = decode_picture(path.read_bytes(), cv2.IMREAD_COLOR, str(path))
    return Frame(0, color, Camera.from_hfov(color.shape[1], color.shape[0], hfov_deg))
