"""Frames from an Azure Kinect, through pyk4a."""

import importlib
import time
from collections.abc import Generator, Iterator
from contextlib import suppress
from typing import Any

import cv2

from vfoa_ros.core.errors import InputError
from vfoa_ros.core.frame import Frame
from vfoa_ros.sources.kinect.calibration import KinectCalibration
from vfoa_ros.sources.kinect.depth import DepthRegistration, Level
from vfoa_ros.sources.source import TRY_SIMULATOR, Source
from vfoa_ros.sources.stamps import DeviceClock, RisingStamps

_COLOR_SIZE, _DEPTH_SIZE = (1280, 720), (640, 576)
_WAIT_MS = 200
# The first capture takes about a second. A device that is silent for longer is started anew.
_SILENCE_MS = 3000


class KinectSource(Source):
    """720p colour with narrow, unbinned depth at 30 Hz, stamped on the system clock."""

    live = True

    def __init__(self) -> None:
        super().__init__("The Azure Kinect")
        try:
            self._k4a = importlib.import_module("pyk4a")
        except ImportError as error:
            raise InputError(
                f"The Azure Kinect needs its SDK and pyk4a ({error}). Install the SDK (libk4a1.4 "
                f"and libk4a1.4-dev), then run: pip install pyk4a. {TRY_SIMULATOR}"
            ) from None
        self._device: Any = None
        if not self._connect():
            raise InputError(
                "No Azure Kinect could be started. Check its power and its USB 3 cable, that no "
                "other program uses it, and that the SDK's udev rules (99-k4a.rules) are "
                f"installed; k4aviewer tests all that. {TRY_SIMULATOR}"
            )

    def _connect(self) -> bool:
        k4a = self._k4a
        config = k4a.Config(
            color_resolution=k4a.ColorResolution.RES_720P,
            # What the camera sends. The SDK would decode it into four channels.
            color_format=k4a.ImageFormat.COLOR_MJPG,
            depth_mode=k4a.DepthMode.NFOV_UNBINNED,
            camera_fps=k4a.FPS.FPS_30,
            synchronized_images_only=True,
        )
        # With thread_safe, pyk4a holds Python's global lock while it waits for a capture.
        self._device = k4a.PyK4A(config, thread_safe=False)
        try:
            self._device.start()
            self._calibration = KinectCalibration.from_json(self._device.calibration_raw)
        except (k4a.K4AException, InputError):
            self._release()
            return False
        return True

    def _frames(self) -> Generator[Frame, None, None]:
        stamps = RisingStamps()
        while True:
            with suppress(self._k4a.K4AException):
                yield from self._frames_while_connected(stamps)
            self._release()
            if not self._wait_to_reconnect(self._connect):
                return

    def _frames_while_connected(self, stamps: RisingStamps) -> Iterator[Frame]:
        # Another Kinect may have been plugged in, and the device's clock starts again.
        camera = self._calibration.color_camera(*_COLOR_SIZE)
        registration = DepthRegistration(self._calibration, _DEPTH_SIZE, camera)
        level, clock = Level(self._calibration), DeviceClock()
        while (capture := self._next_capture()) is not None:
            level.add([sample["acc_sample"] for sample in self._imu_samples()])
            jpeg = capture.color
            color: Any = None if jpeg is None else cv2.imdecode(jpeg, cv2.IMREAD_COLOR)
            if color is None:
                continue
            # Microsoft's SDK notes arrivals on perf_counter's clock, and Orbbec's on the wall's.
            arrival_ns, wall_ns = capture.color_system_timestamp_nsec, time.time_ns()
            now_ns = min(time.perf_counter_ns(), wall_ns, key=lambda now: abs(now - arrival_ns))
            stamp_ns = clock.to_host(capture.color_timestamp_usec * 1000, arrival_ns)
            stamp_ns += wall_ns - now_ns
            depth = None if capture.depth is None else registration.register(capture.depth)
            yield Frame(stamps.next(stamp_ns, stamp_ns), color, camera, depth, level.up)

    def _next_capture(self) -> Any:
        """The newest of those that the SDK has queued, or None if it has fallen silent."""
        capture, waits = None, 0
        while capture is None and waits * _WAIT_MS < _SILENCE_MS and not self._closing:
            waits += 1
            with suppress(self._k4a.K4ATimeoutException):
                capture = self._device.get_capture(_WAIT_MS)
                while True:
                    capture = self._device.get_capture(0)
        return capture

    def _imu_samples(self) -> Iterator[dict[str, Any]]:
        with suppress(self._k4a.K4ATimeoutException):
            while True:
                yield self._device.get_imu_sample(0)

    def _release(self) -> None:
        device, self._device = self._device, None
        if device is not None and device.opened:
            with suppress(self._k4a.K4AException):
                device.stop() if device.is_running else device.close()
