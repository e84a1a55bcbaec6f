"""The camera model for each image of a topic, whatever its camera_info does."""

import re
from collections.abc import Callable
from typing import Any

from vfoa_ros.bags.image_messages import decode_camera
from vfoa_ros.core.camera import DEFAULT_HFOV_DEG, Camera
from vfoa_ros.core.errors import InputError


class Lens:
    """Follows camera_info, and falls back on the field of view while there is no valid one."""

    def __init__(
        self, color_topic: str, hfov_deg: float | None, warn: Callable[[str], None]
    ) -> None:
        self._rectified = is_rectified(color_topic)
        self._hfov_deg = hfov_deg
        self._warn = warn
        self._problem: str | None = "There is no camera_info."
        # By size, since camera_info may run ahead of the images when the resolution changes.
        self._cameras: dict[tuple[int, int], Camera] = {}
        self._newest: Camera | None = None

    def update(self, camera_info: Any) -> bool:
        """Whether the message was valid."""
        try:
            self._newest = decode_camera(camera_info, self._rectified)
        except InputError as error:
            self._problem = self._problem and str(error)
            return False
        self._cameras[self._newest.width, self._newest.height] = self._newest
        return True

    def camera(self, width: int, height: int) -> Camera:
        if self._newest is not None:
            return self._cameras.get((width, height)) or self._newest.resized(width, height)
        if self._problem and self._hfov_deg is None:
            self._warn(f"{self._problem} A field of view of {DEFAULT_HFOV_DEG:g}° is assumed.")
            self._problem = None
        return Camera.from_hfov(width, height, self._hfov_deg)


def is_rectified(color_topic: str) -> bool:
    """Whether image_pipeline's naming says that the lens's distortion is already undone."""
    return "rect" in re.split(r"[/_]", color_topic)
