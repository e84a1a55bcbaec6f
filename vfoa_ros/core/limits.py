"""Sizes past which input is refused. Each is far above real use."""

from vfoa_ros.core.errors import InputError

MAX_IMAGE_PIXELS = 64_000_000
MAX_PEOPLE_AT_ONCE = 50
MAX_PEOPLE_PER_RECORDING = 2000
MAX_TARGETS = 200
MAX_DURATION_S = 24 * 3600
MAX_SCENE_BYTES = 1_000_000
MAX_ANSWER_BYTES = 20_000_000
MAX_TABLE_BYTES = 2_000_000_000
# No room is this large, so a larger coordinate is in millimetres or centimetres.
MAX_DISTANCE_M = 30.0


def check_image_size(name: str, width: int, height: int) -> None:
    if width * height > MAX_IMAGE_PIXELS:
        raise InputError(
            f"{name} is {width}x{height} pixels, more than the limit of "
            f"{MAX_IMAGE_PIXELS / 1e6:g} megapixels. Scale it down."
        )
