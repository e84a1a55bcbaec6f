"""The colour camera's model: pixels to rays and back."""

import math
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import ArrayLike

from vfoa_ros.core.errors import InputError
from vfoa_ros.core.geometry import Array, unit

DEFAULT_HFOV_DEG = 70.0


@dataclass(frozen=True)
class Camera:
    """A pinhole with OpenCV's distortion coefficients (k1, k2, p1, p2, k3, k4, k5, k6)."""

    width: int
    height: int
    fx: float
    fy: float
    cx: float
    cy: float
    distortion: tuple[float, ...] = ()

    def __post_init__(self) -> None:
        numbers = (self.fx, self.fy, self.cx, self.cy, *self.distortion)
        if not all(map(math.isfinite, numbers)) or min(self.fx, self.fy) <= 0:
            raise InputError(
                f"The camera's intrinsics are invalid (fx={self.fx}, fy={self.fy}). "
                "Calibrate the camera, or give its horizontal field of view."
            )

    @classmethod
    def from_hfov(cls, width: int, height: int, hfov_deg: float | None = None) -> "Camera":
        hfov_deg = DEFAULT_HFOV_DEG if hfov_deg is None else hfov_deg
        if not 1 <= hfov_deg < 180:
            raise InputError(
                f"A horizontal field of view of {hfov_deg:g} is impossible. "
                "Give it in degrees, between 1 and 180."
            )
        focal = width / 2 / math.tan(math.radians(hfov_deg) / 2)
        return cls(width, height, focal, focal, (width - 1) / 2, (height - 1) / 2)

    @property
    def matrix(self) -> Array:
        return np.array([[self.fx, 0, self.cx], [0, self.fy, self.cy], [0, 0, 1]], dtype=np.float64)

    def unproject(self, pixels: ArrayLike) -> Array:
        """The points (..., 3) at a depth of one metre that pixels (..., 2) show."""
        uv = np.asarray(pixels, dtype=np.float64)
        if any(self.distortion) and uv.size:
            flat = cv2.undistortPoints(uv.reshape(-1, 1, 2), self.matrix, np.array(self.distortion))
            xy = flat.reshape(uv.shape)
        else:
            xy = (uv - (self.cx, self.cy)) / (self.fx, self.fy)
        return np.concatenate([xy, np.ones_like(uv[..., :1])], axis=-1)

    def rays(self, pixels: ArrayLike) -> Array:
        return unit(self.unproject(pixels))

    def project(self, points: ArrayLike) -> Array:
        """The pixels (..., 2) that show points (..., 3); NaN for points behind the camera."""
        xyz = np.asarray(points, dtype=np.float64)
        xyz = xyz / np.where(xyz[..., 2:] > 0, xyz[..., 2:], np.nan)
        if not (any(self.distortion) and xyz.size):
            return np.asarray(xyz[..., :2] * (self.fx, self.fy) + (self.cx, self.cy))
        still = np.zeros(3)
        pixels, _ = cv2.projectPoints(
            xyz.reshape(-1, 1, 3), still, still, self.matrix, np.array(self.distortion)
        )
        return np.asarray(pixels, dtype=np.float64).reshape(*xyz.shape[:-1], 2)

    def resized(self, width: int, height: int) -> "Camera":
        """The same lens, for an image scaled to another size."""
        sx, sy = width / self.width, height / self.height
        cx, cy = (self.cx + 0.5) * sx - 0.5, (self.cy + 0.5) * sy - 0.5
        return Camera(width, height, self.fx * sx, self.fy * sy, cx, cy, self.distortion)
