"""The colour camera's model: pixels to rays and back."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import cv2
import numpy as np
from numpy.typing import ArrayLike

from vfoa_ros.core.errors import InputError
from vfoa_ros.core.geometry import Array, unit

DEFAULT_HFOV_DEG = 70.0
FISHEYE_MODELS = ("equidistant", "fisheye", "kannala_brandt")
# A point at a depth of one metre cannot stand for a ray that is square to the axis.
_MAX_ANGLE_DEG = 85.0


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
    fisheye: bool = False
    """`distortion` is k1 to k4 of the equidistant model (Kannala and Brandt, 2006)."""
    turn: tuple[float, float, float] | None = None
    """The rotation vector of a camera that was bumped. Points and rays stay in the frame that it
    had at the start; a depth is along its present axis."""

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

    @classmethod
    def calibrated(
        cls, width: int, height: int, matrix: Array, coefficients: Sequence[float], model: str
    ) -> "Camera":
        """From a camera matrix and a distortion model, as camera_info names them."""
        fx, fy, cx, cy = (float(matrix[at]) for at in [(0, 0), (1, 1), (0, 2), (1, 2)])
        if not (0 < cx < width and 0 < cy < height and min(fx, fy) > width / 50):
            raise ValueError(f"fx={fx:g}, centre {cx:g}, {cy:g} in {width}x{height}")
        if not all(abs(value) < 1e6 for value in coefficients):
            raise ValueError("invalid distortion")
        fisheye = model.lower() in FISHEYE_MODELS
        padded = (*map(float, coefficients), *[0.0] * 8)[: 4 if fisheye else 8]
        return cls(width, height, fx, fy, cx, cy, padded if fisheye or any(padded) else (), fisheye)

    @property
    def matrix(self) -> Array:
        return np.array([[self.fx, 0, self.cx], [0, self.fy, self.cy], [0, 0, 1]], dtype=np.float64)

    @property
    def is_distorted(self) -> bool:
        return self.fisheye or any(self.distortion)

    @property
    def is_nominal(self) -> bool:
        """Whether it was made from a field of view, as no measured lens is exactly centred."""
        centred = (self.cx, self.cy) == ((self.width - 1) / 2, (self.height - 1) / 2)
        return centred and self.fx == self.fy and not self.is_distorted

    @cached_property
    def start_from_camera(self) -> Array | None:
        return None if self.turn is None else np.asarray(cv2.Rodrigues(np.array(self.turn))[0])

    def unproject(self, pixels: ArrayLike) -> Array:
        """The points (..., 3) at a depth of one metre that pixels (..., 2) show."""
        xy = (np.asarray(pixels, dtype=np.float64) - (self.cx, self.cy)) / (self.fx, self.fy)
        if self.is_distorted:
            xy = self._undistorted(xy)
        points = np.concatenate([xy, np.ones_like(xy[..., :1])], axis=-1)
        return points if self.start_from_camera is None else points @ self.start_from_camera.T

    def rays(self, pixels: ArrayLike) -> Array:
        return unit(self.unproject(pixels))

    def project(self, points: ArrayLike) -> Array:
        """The pixels (..., 2) that show points (..., 3); NaN for points behind the camera."""
        xyz = np.asarray(points, dtype=np.float64)
        if self.start_from_camera is not None:
            xyz = xyz @ self.start_from_camera
        xy = xyz[..., :2] / np.where(xyz[..., 2:] > 0, xyz[..., 2:], np.nan)
        if self.is_distorted:
            xy = self._distorted(xy)
        return np.asarray(xy * (self.fx, self.fy) + (self.cx, self.cy))

    def resized(self, width: int, height: int) -> "Camera":
        """The same lens, for an image scaled to another size."""
        sx, sy = width / self.width, height / self.height
        cx, cy = (self.cx + 0.5) * sx - 0.5, (self.cy + 0.5) * sy - 0.5
        return replace(
            self, width=width, height=height, fx=self.fx * sx, fy=self.fy * sy, cx=cx, cy=cy
        )

    def mirrored(self) -> "Camera":
        """The same lens, for the image flipped from left to right."""
        p1, p2 = self._tangential
        return replace(self, cx=self.width - 1 - self.cx, distortion=self._with_tangential(p1, -p2))

    def turned(self) -> "Camera":
        """The same lens, for the image turned clockwise by 90°."""
        p1, p2 = self._tangential
        lens = self.fy, self.fx, self.height - 1 - self.cy, self.cx, self._with_tangential(p2, -p1)
        return Camera(self.height, self.width, *lens, self.fisheye)

    @property
    def _tangential(self) -> tuple[float, ...]:
        return (0.0, 0.0) if self.fisheye or not self.distortion else self.distortion[2:4]

    def _with_tangential(self, p1: float, p2: float) -> tuple[float, ...]:
        if self.fisheye or not self.distortion:
            return self.distortion
        return (*self.distortion[:2], p1, p2, *self.distortion[4:])

    def _tangential_shift(self, xy: Array) -> Array:
        p1, p2 = self._tangential
        x, y = xy[..., :1], xy[..., 1:]
        return np.asarray(xy * 2 * (p1 * y + p2 * x) + (x * x + y * y) * (p2, p1))

    def _distorted(self, xy: Array) -> Array:
        scale = _radial_scale(self.distortion, self.fisheye, np.hypot(xy[..., :1], xy[..., 1:]))
        return np.asarray(xy * scale + self._tangential_shift(xy))

    def _undistorted(self, bent: Array) -> Array:
        """By a table, since OpenCV's few iterations fall short on wide lenses."""
        bent_radii, scales = _radial_table(self.distortion, self.fisheye)

        def straightened(xy: Array) -> Array:
            return np.asarray(
                xy / np.interp(np.hypot(xy[..., :1], xy[..., 1:]), bent_radii, scales)
            )

        xy = straightened(bent)
        for _ in range(2 * any(self._tangential)):
            xy = straightened(bent - self._tangential_shift(xy))
        return xy


def _radial_scale(distortion: tuple[float, ...], fisheye: bool, radius: Array) -> Array:
    """How far the lens moves a point from the axis, as a factor."""
    if fisheye:
        radius = np.maximum(radius, 1e-9)
        angle = np.arctan(radius)
        return np.asarray(angle / radius * np.polyval([*distortion[::-1], 1], angle**2))
    k1, k2, _, _, k3, k4, k5, k6 = (*distortion, 0, 0, 0, 0)[:8]
    r2 = radius**2
    return np.asarray((1 + r2 * (k1 + r2 * (k2 + r2 * k3))) / (1 + r2 * (k4 + r2 * (k5 + r2 * k6))))


@lru_cache(maxsize=8)
def _radial_table(distortion: tuple[float, ...], fisheye: bool) -> tuple[Array, Array]:
    """Distorted radii and their factors, out to where the polynomial folds back."""
    radii = np.tan(np.radians(np.linspace(0, _MAX_ANGLE_DEG, 2000)))
    scales = _radial_scale(distortion, fisheye, radii)
    count = 1 + np.logical_and.accumulate(np.diff(radii * scales) > 0).sum()
    return (radii * scales)[:count], scales[:count]
