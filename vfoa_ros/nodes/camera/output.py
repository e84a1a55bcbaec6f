"""Frames as the topics of a camera driver."""

import struct
from typing import Any

import cv2
import numpy as np
from geometry_msgs.msg import Vector3Stamped
from sensor_msgs.msg import CameraInfo, CompressedImage, Image
from std_msgs.msg import Header

from vfoa_ros.core.camera import Camera
from vfoa_ros.core.frame import Depth, Frame
from vfoa_ros.graph import topics
from vfoa_ros.nodes.runtime import qos
from vfoa_ros.nodes.runtime.base import StageNode
from vfoa_ros.nodes.runtime.convert import byte_array, image_message, vector_message

_JPEG_QUALITY = 92
# compressed_depth_image_transport's header, which is empty for 16-bit depth.
_DEPTH_HEADER = np.frombuffer(struct.pack("<iff", 0, 0, 0), np.uint8)


class CameraOutput:
    def __init__(self, node: StageNode, first: Frame) -> None:
        self._node = node
        self._compress = node.options.compress
        self._info = node.create_publisher(CameraInfo, topics.CAPTURE.info, qos.LATCHED)
        self._up = node.create_publisher(Vector3Stamped, topics.CAMERA_UP, qos.LATCHED)
        # Ahead of the first image, which would otherwise be measured with a guessed lens.
        self._publish_lens(Header(frame_id=node.options.frame_id), first)
        self._depth = None if first.depth is None else self._depth_publisher()
        self._color = self._image_publisher(topics.CAPTURE.color, "compressed")

    @property
    def is_heard(self) -> bool:
        publishers = (self._color, self._depth, self._info)
        return all(publisher.get_subscription_count() for publisher in publishers if publisher)

    def publish(self, header: Any, frame: Frame) -> None:
        self._publish_lens(header, frame)
        if frame.depth is not None:
            self._depth = self._depth or self._depth_publisher()
            self._depth.publish(self._depth_message(header, frame.depth))
        if self._compress:
            jpeg = cv2.imencode(".jpg", frame.color, [cv2.IMWRITE_JPEG_QUALITY, _JPEG_QUALITY])[1]
            self._color.publish(_compressed(header, "bgr8; jpeg compressed bgr8", jpeg))
        else:
            self._color.publish(image_message(header, frame.color, "bgr8"))

    def _publish_lens(self, header: Any, frame: Frame) -> None:
        self._info.publish(_camera_info(header, frame.camera))
        if frame.up is not None:
            self._up.publish(Vector3Stamped(header=header, vector=vector_message(frame.up)))

    def _depth_message(self, header: Any, depth: Depth) -> Any:
        is_millimetres = depth.values.dtype == np.uint16 and depth.metres_per_unit == 0.001
        if not (is_millimetres or self._compress):
            metres = (depth.values * depth.metres_per_unit).astype(np.float32)
            return image_message(header, metres, "32FC1")
        millimetres = depth.values
        if not is_millimetres:
            scaled = np.nan_to_num(depth.values * (1000 * depth.metres_per_unit), posinf=0)
            millimetres = scaled.clip(0, 65535).round().astype(np.uint16)
        if not self._compress:
            return image_message(header, millimetres, "16UC1")
        packed = np.concatenate([_DEPTH_HEADER, cv2.imencode(".png", millimetres)[1].ravel()])
        return _compressed(header, "16UC1; compressedDepth png", packed)

    def _depth_publisher(self) -> Any:
        return self._image_publisher(topics.CAPTURE.depth, "compressedDepth")

    def _image_publisher(self, topic: str, transport: str) -> Any:
        if self._compress:
            return self._node.create_publisher(CompressedImage, f"{topic}/{transport}", qos.IMAGES)
        return self._node.create_publisher(Image, topic, qos.IMAGES)


def _compressed(header: Any, form: str, data: Any) -> Any:
    return CompressedImage(header=header, format=form, data=byte_array(data))


def _camera_info(header: Any, camera: Camera) -> Any:
    model, length = ("rational_polynomial", 8) if len(camera.distortion) > 5 else ("plumb_bob", 5)
    if camera.fisheye:
        model, length = "equidistant", 4
    return CameraInfo(
        header=header,
        width=camera.width,
        height=camera.height,
        distortion_model=model,
        d=[*map(float, camera.distortion), *[0.0] * 8][:length],
        k=camera.matrix.ravel(),
        r=np.eye(3).ravel(),
        p=np.c_[camera.matrix, np.zeros(3)].ravel(),
    )
