"""Applying what the scene says of its camera: the lens, the turn and the mirror."""

from dataclasses import replace
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from vfoa_ros.core.calibration_file import read_calibration
from vfoa_ros.core.camera import Camera
from vfoa_ros.core.errors import InputError
from vfoa_ros.core.frame import Frame
from vfoa_ros.core.scene import CameraSpec

_TURNS = {90: cv2.ROTATE_90_CLOCKWISE, 180: cv2.ROTATE_180, 270: cv2.ROTATE_90_COUNTERCLOCKWISE}


class Mounting:
    """Sources, topics and recordings carry raw frames, so that this is applied exactly once."""

    def __init__(self, spec: CameraSpec) -> None:
        self.rotation_deg: int = spec.rotation_deg or 0
        self._spec = spec
        self._lens = read_calibration(spec.calibration) if spec.calibration else None

    def upright(self, frame: Frame) -> Frame:
        """The frame as the room really is. Scene boxes and people's pixels refer to it."""
        height, width = frame.color.shape[:2]
        camera = self._lens or frame.camera
        if (camera.width, camera.height) != (width, height):
            if self._lens:
                self._check_shape(self._lens, width, height)
            camera = camera.resized(width, height)
        if camera is not frame.camera:
            frame = replace(frame, camera=camera)
        if self.rotation_deg:
            frame = _turned(frame, self.rotation_deg)
        return _unmirrored(frame) if self._spec.mirrored else frame

    def _check_shape(self, lens: Camera, width: int, height: int) -> None:
        if abs(lens.width / lens.height * height / width - 1) > 0.02:
            raise InputError(
                f"{self._spec.calibration} is for {lens.width}x{lens.height} pixels, and the "
                f"picture has another shape ({width}x{height}). Calibrate the camera in the mode "
                "that it records in."
            )


def turned_picture(picture: NDArray[Any], clockwise_deg: int) -> NDArray[Any]:
    return np.asarray(cv2.rotate(picture, _TURNS[clockwise_deg])) if clockwise_deg else picture


def _turned(frame: Frame, clockwise_deg: int) -> Frame:
    camera, depth, up = frame.camera, frame.depth, frame.up
    for _ in range(clockwise_deg // 90):
        camera = camera.turned()
        up = None if up is None else np.array([-up[1], up[0], up[2]])
    if frame.camera.is_nominal:  # A field of view is that of the upright picture.
        focal = camera.fx * camera.width / frame.camera.width
        camera = replace(camera, fx=focal, fy=focal)
    depth = depth and replace(depth, values=np.rot90(depth.values, -clockwise_deg // 90))
    return Frame(frame.stamp_ns, turned_picture(frame.color, clockwise_deg), camera, depth, up)


def _unmirrored(frame: Frame) -> Frame:
    """No pixel is copied."""
    depth = frame.depth and replace(frame.depth, values=frame.depth.values[:, ::-1])
    return replace(frame, color=frame.color[:, ::-1], camera=frame.camera.mirrored(), depth=depth)
