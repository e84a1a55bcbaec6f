"""An Azure Kinect's factory calibration, which the device and its recordings carry as JSON."""

import json
from dataclasses import dataclass
from typing import Any

import numpy as np

from vfoa_ros.core.camera import Camera
from vfoa_ros.core.errors import InputError
from vfoa_ros.core.geometry import Array, Vector

# By image size: the side of the (binned) square sensor, and where the image starts on it.
_DEPTH_MODES = {
    (320, 288): (512, 96, 90),
    (640, 576): (1024, 192, 180),
    (512, 512): (512, 0, 0),
    (1024, 1024): (1024, 0, 0),
}


@dataclass(frozen=True, eq=False)
class KinectCalibration:
    color_lens: Array
    """cx, cy, fx, fy as shares of the sensor's size, then k1 to k6, two zeros, p2 and p1."""
    color_aspect: float
    """Height over width of the part of the sensor that `color_lens` refers to."""
    depth_lens: Array
    color_from_depth: Array
    depth_origin_m: Vector
    """Where the depth camera is, in the colour camera's frame."""
    depth_from_accelerometer: Array

    @classmethod
    def from_json(cls, text: str | bytes) -> "KinectCalibration":
        try:
            # The device ends the text with a zero byte.
            text = text.decode() if isinstance(text, bytes) else text
            parts = json.loads(text.rstrip("\0"))["CalibrationInformation"]
            cameras = {camera["Location"]: camera for camera in parts["Cameras"]}
            sensors = {sensor["SensorType"]: sensor for sensor in parts["InertialSensors"]}
            color = cameras["CALIBRATION_CameraLocationPV0"]
            depth = cameras["CALIBRATION_CameraLocationD0"]
            accelerometer = sensors["CALIBRATION_InertialSensorType_Accelerometer"]
            return cls(
                _numbers(color["Intrinsics"]["ModelParameters"], 14),
                color["SensorHeight"] / color["SensorWidth"],
                _numbers(depth["Intrinsics"]["ModelParameters"], 14),
                _numbers(color["Rt"]["Rotation"], 9).reshape(3, 3),
                _numbers(color["Rt"]["Translation"], 3),
                _numbers(accelerometer["Rt"]["Rotation"], 9).reshape(3, 3).T,
            )
        except (ValueError, LookupError, TypeError, ArithmeticError, RecursionError):
            raise InputError(
                "The Kinect's calibration is damaged. Check the recording or the device with "
                "k4aviewer."
            ) from None

    def color_camera(self, width: int, height: int) -> Camera:
        """Every mode spans the sensor's width, and the 16:9 modes cut off its top and bottom."""
        sensor_height = width * self.color_aspect
        top = (sensor_height - height) / 2
        return _camera(self.color_lens, (width, height), (width, sensor_height), (0, top))

    def depth_camera(self, width: int, height: int) -> Camera:
        if (width, height) not in _DEPTH_MODES:
            raise InputError(f"No depth mode of the Azure Kinect has {width}x{height} pixels.")
        side, left, top = _DEPTH_MODES[width, height]
        return _camera(self.depth_lens, (width, height), (side, side), (left, top))

    def in_color_frame(self, acceleration: Vector) -> Vector:
        """An accelerometer's reading, which points up while the camera stands still."""
        return np.asarray(self.color_from_depth @ self.depth_from_accelerometer @ acceleration)


def _numbers(values: Any, count: int) -> Array:
    numbers = np.array(values, dtype=np.float64)
    if numbers.shape != (count,) or not (np.abs(numbers) < 1e4).all():
        raise ValueError
    return numbers


def _camera(
    lens: Array, size: tuple[int, int], sensor: tuple[float, float], start: tuple[float, float]
) -> Camera:
    # The calibration counts from a pixel's corner, and OpenCV from its centre.
    cx, cy = (lens[:2] * sensor - start - 0.5).tolist()
    fx, fy = (lens[2:4] * sensor).tolist()
    k1, k2, k3, k4, k5, k6, _, _, p2, p1 = lens[4:].tolist()
    return Camera(*size, fx, fy, cx, cy, (k1, k2, p1, p2, k3, k4, k5, k6))
