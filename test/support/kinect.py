"""A made-up Azure Kinect: its calibration, and pyk4a with the device attached."""

import json
import time
from enum import IntEnum
from types import SimpleNamespace

import cv2
import numpy as np

TILT_DEG = 20
WALL_MM = 2000


def _pose(rotation, translation=(0, 0, 0)):
    return {"Rotation": np.ravel(rotation).tolist(), "Translation": list(translation)}


# The accelerometer's x points backward, y to the left and z down.
_ACCELEROMETER_FROM_DEPTH = np.array([[0, 0, -1], [-1, 0, 0], [0, 1, 0]])
UP = np.array([0, -np.cos(np.radians(TILT_DEG)), -np.sin(np.radians(TILT_DEG))])
ACCELERATION = tuple(_ACCELEROMETER_FROM_DEPTH @ UP * 9.81)
CALIBRATION = json.dumps(
    {
        "CalibrationInformation": {
            "Cameras": [
                {
                    "Location": "CALIBRATION_CameraLocationD0",
                    "Intrinsics": {"ModelParameters": [0.5, 0.5, 0.49, 0.49] + [0] * 10},
                },
                {
                    "Location": "CALIBRATION_CameraLocationPV0",
                    "Intrinsics": {"ModelParameters": [0.5, 0.5, 0.48, 0.64] + [0] * 10},
                    "Rt": _pose(np.eye(3), (-0.032, 0, 0.004)),
                    "SensorWidth": 4096,
                    "SensorHeight": 3072,
                },
            ],
            "InertialSensors": [
                {
                    "SensorType": "CALIBRATION_InertialSensorType_Accelerometer",
                    "Rt": _pose(_ACCELEROMETER_FROM_DEPTH),
                }
            ],
        }
    }
)


class K4AException(Exception):
    pass


class K4ATimeoutException(K4AException):
    pass


class Kinect:
    """As in libk4a, a handle that has seen an unplug fails for good, and the clock restarts."""

    def __init__(self):
        self.plugged = True
        self.sending = True
        self.host_clock = time.perf_counter_ns
        self.handles = []

    def unplug(self):
        self.plugged = False
        for handle in self.handles:
            handle.broken = True

    def pyk4a(self):
        """The part of pyk4a's interface that serves one device."""
        return SimpleNamespace(
            K4AException=K4AException,
            K4ATimeoutException=K4ATimeoutException,
            Config=SimpleNamespace,
            ColorResolution=IntEnum("ColorResolution", {"RES_720P": 1}),
            ImageFormat=IntEnum("ImageFormat", {"COLOR_MJPG": 0}),
            DepthMode=IntEnum("DepthMode", {"NFOV_UNBINNED": 2}),
            FPS=IntEnum("FPS", {"FPS_30": 2}),
            PyK4A=lambda config, device_id=0, thread_safe=True: _Handle(self),
        )


class _Handle:
    calibration_raw = CALIBRATION

    def __init__(self, kinect):
        self._kinect = kinect
        self.opened = self.is_running = self.broken = False
        self._captures = self._imu_samples = 0
        self._jpeg = cv2.imencode(".jpg", np.full((720, 1280, 3), 90, np.uint8))[1].ravel()

    def start(self):
        if not self._kinect.plugged or any(handle.opened for handle in self._kinect.handles):
            raise K4AException
        self._kinect.handles.append(self)
        self.opened = self.is_running = True
        self._start_ns = self._kinect.host_clock()

    def stop(self):
        self.opened = self.is_running = False

    close = stop

    def get_capture(self, timeout):
        self._check()
        # The SDK keeps half a second of captures.
        self._captures = max(self._captures, self._elapsed_ns() * 30 // 10**9 - 15)
        due_ns = self._captures * 10**9 // 30
        wait_s = max(0, due_ns - self._elapsed_ns()) / 1e9 if self._kinect.sending else np.inf
        time.sleep(min(wait_s, timeout / 1000))
        if wait_s > timeout / 1000:
            raise K4ATimeoutException
        self._captures += 1
        return SimpleNamespace(
            color=self._jpeg,
            depth=np.full((576, 640), WALL_MM, np.uint16),
            color_timestamp_usec=200_000 + due_ns // 1000,
            color_system_timestamp_nsec=self._start_ns + due_ns + self._captures % 3 * 2_000_000,
        )

    def get_imu_sample(self, timeout):
        self._check()
        if self._imu_samples > self._elapsed_ns() * 1600 // 10**9:
            raise K4ATimeoutException
        self._imu_samples += 1
        return {"acc_sample": ACCELERATION}

    def _elapsed_ns(self):
        return self._kinect.host_clock() - self._start_ns

    def _check(self):
        if self.broken or not self.opened:
            raise K4AException
