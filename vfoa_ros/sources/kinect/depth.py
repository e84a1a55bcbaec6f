"""Registering an Azure Kinect's depth to its colour image on the CPU, and its up direction."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from vfoa_ros.core.camera import Camera
from vfoa_ros.core.frame import Depth
from vfoa_ros.core.geometry import Array, Vector, unit
from vfoa_ros.sources.kinect.calibration import KinectCalibration

# Tangents of the angle from the axis: where the depth lens's calibration ends, and just past the
# corner of the widest colour image.
_DEPTH_REACH = 1.74
_COLOR_REACH = 1.5
# Pixel shift is taken as linear in inverse depth, and is exact at these two depths.
_NEAR_MM, _FAR_MM = 600.0, 3000.0
_NO_READING = np.iinfo(np.uint16).max
_GRAVITY = 9.81


class DepthRegistration:
    """Moves each depth reading to the colour pixel that shows it; the nearest reading wins.

    The result is 640 pixels wide, or 320 in the binned modes: coarser than the readings, so that
    they leave few gaps. All lens mathematics goes into tables, once.
    """

    def __init__(
        self, calibration: KinectCalibration, depth_size: tuple[int, int], color: Camera
    ) -> None:
        depth = calibration.depth_camera(*depth_size)
        width = 640 if depth.fx > 375 else 320
        self.camera = color.resized(width, max(1, round(width * color.height / color.width)))
        with np.errstate(all="ignore"):
            rays = _rays(depth) @ calibration.color_from_depth.T
            origin_mm = 1000 * calibration.depth_origin_m
            near, far = (_project(self.camera, rays * mm + origin_mm) for mm in (_NEAR_MM, _FAR_MM))
            slope = (near - far) / (1 / _NEAR_MM - 1 / _FAR_MM)
            # Half a pixel makes truncation round, and one more is the border that takes strays.
            at_infinity = far - slope / _FAR_MM + 1.5
        size, margin = np.array([self.camera.width, self.camera.height]), width / 16
        usable = ((far > -margin) & (far < size + margin) & (np.abs(slope) < 1e6)).all(axis=1)
        self._pixels = np.flatnonzero(usable)
        self._at_infinity = at_infinity[usable].T.astype(np.float32, order="C")
        self._slope = slope[usable].T.astype(np.float32, order="C")
        self._z_per_mm = rays[usable, 2].astype(np.float32)
        self._z_origin = np.float32(origin_mm[2] + 0.5)

    def register(self, depth_mm: NDArray[Any]) -> Depth:
        width, height = self.camera.width + 2, self.camera.height + 2
        readings = depth_mm.ravel().take(self._pixels)
        holes = readings == 0
        millimetres = np.maximum(readings, 1).astype(np.float32)
        column, row = self._slope / millimetres + self._at_infinity
        cells = row.clip(0, height - 1).astype(np.int32) * width
        cells += column.clip(0, width - 1).astype(np.int32)
        cells[holes] = 0
        z = (millimetres * self._z_per_mm + self._z_origin).clip(0, _NO_READING)
        nearest = np.full(width * height, _NO_READING, np.uint16)
        np.minimum.at(nearest, cells, z.astype(np.uint16))
        values = nearest.reshape(height, width)[1:-1, 1:-1].copy()
        values[values == _NO_READING] = 0
        return Depth(values, 0.001)


class Level:
    """The room's up direction, from an accelerometer."""

    # Readings come at about 1.6 kHz, so this averages over about half a second.
    _WEIGHT = 1 / 800

    def __init__(self, calibration: KinectCalibration) -> None:
        self._calibration = calibration
        self._mean: Vector | None = None

    def add(self, accelerations: ArrayLike) -> None:
        """Readings (n, 3) in m/s². Those of a knock or a fall are left out."""
        readings = np.asarray(accelerations, dtype=np.float64).reshape(-1, 3)
        readings = readings[np.abs(np.linalg.norm(readings, axis=1) - _GRAVITY) < 1.5]
        if len(readings):
            mean, kept = readings.mean(axis=0), (1 - self._WEIGHT) ** len(readings)
            self._mean = mean if self._mean is None else kept * self._mean + (1 - kept) * mean

    @property
    def up(self) -> Vector | None:
        return None if self._mean is None else unit(self._calibration.in_color_frame(self._mean))


def _project(camera: Camera, points: Array) -> Array:
    """NaN past the picture's corner, where the lens's polynomial may fold back into it."""
    is_beyond = np.hypot(points[:, 0], points[:, 1]) > _COLOR_REACH * points[:, 2]
    return camera.project(np.where(is_beyond[:, None], np.nan, points))


def _rays(camera: Camera) -> Array:
    """Each pixel's point at a depth of one."""
    rows, columns = np.divmod(np.arange(camera.width * camera.height), camera.width)
    points = camera.unproject(np.column_stack([columns, rows]))
    points[np.hypot(points[:, 0], points[:, 1]) > _DEPTH_REACH] = np.nan
    return points
