"""Sizes past which input is refused. Each is far above real use."""

from statistics import median
from typing import TYPE_CHECKING

from vfoa_ros.core.errors import InputError

if TYPE_CHECKING:
    from vfoa_ros.core.geometry import Array

MAX_IMAGE_PIXELS = 64_000_000
MAX_PEOPLE_AT_ONCE = 50
MAX_PEOPLE_PER_RECORDING = 2000
MAX_TARGETS = 200
MAX_DURATION_S = 24 * 3600
MAX_LABEL_NAMES = 250
# Phones film at up to 240. More means timestamps that count frames, or are in another unit.
MAX_FRAME_RATE_HZ = 300
MAX_SCENE_BYTES = 1_000_000
MAX_ANSWER_BYTES = 20_000_000
MAX_WORKBOOK_BYTES = 100_000_000  # Unpacked.
MAX_TABLE_BYTES = 2_000_000_000
# No room is this large, so a larger coordinate is in millimetres or centimetres.
MAX_DISTANCE_M = 30.0


def check_frame_rate(name: object, time_s: "Array") -> None:
    """Over stretches of frames, since a driver may deliver a few at once."""
    stretch = 10
    spans_s = (time_s[stretch::stretch] - time_s[:-stretch:stretch]).tolist()
    if len(spans_s) > 2 and (rate_hz := stretch / max(median(spans_s), 1e-9)) > MAX_FRAME_RATE_HZ:
        raise InputError(
            f"The timestamps of {name} give {rate_hz:.0f} frames a second, more than the limit of "
            f"{MAX_FRAME_RATE_HZ}. Make them seconds of real time: divide each frame's number by "
            "the camera's rate, or convert the video to a constant frame rate."
        )


def check_image_size(name: str, width: int, height: int) -> None:
    if width * height > MAX_IMAGE_PIXELS:
        raise InputError(
            f"{name} is {width}x{height} pixels, more than the limit of "
            f"{MAX_IMAGE_PIXELS / 1e6:g} megapixels. Scale it down."
        )
