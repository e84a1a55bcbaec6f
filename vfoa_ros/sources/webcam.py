"""Frames from a webcam, stamped with the system clock."""

import time
from collections.abc import Generator

import cv2
import numpy as np

from vfoa_ros.core.camera import Camera
from vfoa_ros.core.errors import InputError
from vfoa_ros.core.frame import Frame
from vfoa_ros.sources.source import TRY_SIMULATOR, Source
from vfoa_ros.sources.stamps import RisingStamps

# OpenCV 4 has it at the top.
_set_log_level = getattr(cv2.utils, "logging", cv2).setLogLevel


class WebcamSource(Source):
    live = True

    def __init__(self, device: int | str, hfov_deg: float | None = None) -> None:
        super().__init__(f"Webcam {device}")
        self._device = device
        self._hfov_deg = hfov_deg
        if not self._connect():
            raise InputError(
                f"{self.name} cannot be opened. Check that it is plugged in, that no other "
                f"program uses it, and that you may (on Linux, the group 'video'). {TRY_SIMULATOR}"
            )

    def _connect(self) -> bool:
        # OpenCV otherwise prints a line for each back end that it tries.
        level = _set_log_level(0)
        backend = cv2.CAP_V4L2 if isinstance(self._device, str) else cv2.CAP_ANY
        self._capture = cv2.VideoCapture(self._device, backend)
        _set_log_level(level)
        # Over USB 2, most webcams reach 30 Hz at 720p only as MJPEG.
        self._capture.set(cv2.CAP_PROP_FOURCC, cv2.VideoWriter.fourcc(*"MJPG"))
        self._capture.set(cv2.CAP_PROP_FRAME_WIDTH, 1280)
        self._capture.set(cv2.CAP_PROP_FRAME_HEIGHT, 720)
        self._capture.set(cv2.CAP_PROP_FPS, 30)
        return self._capture.isOpened()

    def _frames(self) -> Generator[Frame, None, None]:
        stamps = RisingStamps()
        while True:
            while not self._closing and self._capture.grab():
                now_ns = time.time_ns()
                decoded, color = self._capture.retrieve()
                if decoded:
                    camera = Camera.from_hfov(color.shape[1], color.shape[0], self._hfov_deg)
                    yield Frame(stamps.next(now_ns, now_ns), np.asarray(color, np.uint8), camera)
            self._release()
            if not self._wait_to_reconnect(self._connect):
                return

    def _release(self) -> None:
        self._capture.release()
