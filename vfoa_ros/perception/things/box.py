"""A rectangle in a picture."""

import math
from typing import NamedTuple

import numpy as np

from vfoa_ros.core.camera import Camera
from vfoa_ros.core.geometry import Array, Vector
from vfoa_ros.core.scene import PixelBox

_CROSS = np.array([[0, 0], [-0.5, 0], [0.5, 0], [0, -0.5], [0, 0.5]])


class ImageBox(NamedTuple):
    centre: Array
    size: Array
    """Width and height."""

    @classmethod
    def of(cls, box: PixelBox) -> "ImageBox":
        first, last = np.array([box.left, box.top]), np.array([box.right, box.bottom])
        return cls((first + last) / 2, last - first)

    def shows_in(self, camera: Camera) -> bool:
        return bool(((self.centre >= 0) & (self.centre < (camera.width, camera.height))).all())

    def seen_by(self, camera: Camera, before: Camera) -> "ImageBox":
        """Where the box is after the camera has zoomed or turned."""
        centre = camera.project(before.unproject(self.centre))
        return ImageBox(np.nan_to_num(centre), self.size * camera.fy / before.fy)

    def at_one_metre(self, camera: Camera) -> tuple[Vector, Array]:
        """The centre and the size of what fills the box at a depth of one metre."""
        centre, left, right, top, bottom = camera.unproject(self.centre + _CROSS * self.size)
        return centre, np.array([math.dist(left, right), math.dist(top, bottom)])
