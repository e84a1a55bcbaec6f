"""Frames from a webcam, stamped with the system clock."""

import time
from collections.abc import Generator

import cv2
import numpy as np

from vfoa_ros.core.camera import Camera
from vfoa_ros.core.errors import InputError
from vfoa_ros.core.frame import Frame
from vfoa_ros.sources.source import Source
from vfoa_ros.sources.stamps import RisingStamps

_RETRY_S = 0.5


class WebcamSource(Source):
    live = True

    def __init__(self, device: int | str, hfov_deg: float | None = None) -> None:
        super().__init__(f"Webcam {device}")
        self._device = device
        self._hfov_deg = hfov_deg
        self._capture = self._open()
        if not self._capture.isOpened():
            raise InputError(
                f"{self.name} cannot be opened. Check that it is plugged in, that no other "
                "program uses it, and that you may (on Linux, join the group 'video'). "
                "To try without a camera, use source:=sim or --source sim."
            )

    def _open(self) -> cv2.VideoCapture:
        # OpenCV otherwise prints a line for each back end that it tries.
        level = cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)
        backend = cv2.CAP_V4L2 if isinstance(self._device, str) else cv2.CAP_ANY
        capture = cv2.VideoCapture(self._device, backend)
        cv2.utils.logging.setLogLevel(level)
        # Over USB 2, most webcams reach 30 Hz at 720p only as MJPEG.
        capture.set(cv2.CAP_PROP_FOURCC, cv2.VideoWriter.fourcc(*"MJPG"))
        capture.set(cv2.CAP_PROP_FRAME_WIDTH, 1280)
        capture.set(cv2.CAP_PROP_FRAME_HEIGHT, 720)
        capture.set(cv2.CAP_PROP_FPS, 30)
        return capture

    def _frames(self) -> Generator[Frame, None, None]:
        stamps = RisingStamps()
        while True:
            if not self._capture.grab():
                self.warn(f"{self.name} stopped sending. It is used again as soon as it is back.")
                self._capture.release()
                if self._ahead.stopped.wait(_RETRY_S):
                    return
                self._capture = self._open()
                continue
            now_ns = time.time_ns()
            decoded, color = self._capture.retrieve()
            if decoded:
                camera = Camera.from_hfov(color.shape[1], color.shape[0], self._hfov_deg)
                yield Frame(stamps.next(now_ns, now_ns), np.asarray(color, np.uint8), camera)
            elif self._ahead.stopped.is_set():
                return

    def _release(self) -> None:
        self._capture.release()
