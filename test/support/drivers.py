"""Publishers that behave as camera drivers do."""

import cv2
import numpy as np
from sensor_msgs.msg import CameraInfo, Image
from std_msgs.msg import Header
from support.ros import wait_for

from vfoa_ros.nodes.runtime import qos
from vfoa_ros.nodes.runtime.convert import byte_array, image_message, time_message
from vfoa_ros.sources.presets import PRESETS

STAGE_TOPICS = ("/vfoa/skeletons", "/vfoa/head_poses", "/vfoa/room", "/vfoa/focus")


class Driver:
    """Sends rgb8 with padded rows and 32FC1 depth whose stamp is a little off, like an Orbbec."""

    frame_id = "camera_color_optical_frame"

    def __init__(self, lab, names=PRESETS["orbbec"], profile=qos.IMAGES):
        self.color, self.depth, self.info = publishers = [
            lab.node.create_publisher(kind, name, profile)
            for kind, name in ((Image, names.color), (Image, names.depth), (CameraInfo, names.info))
        ]
        wait_for(lambda: all(p.get_subscription_count() for p in publishers), "the skeleton node")

    def send(self, frame, stamp_ns, size=(640, 360), with_depth=True):
        header = Header(stamp=time_message(stamp_ns), frame_id=self.frame_id)
        width, height = size
        matrix = frame.camera.resized(width, height).matrix
        self.info.publish(CameraInfo(header=header, width=width, height=height, k=matrix.ravel()))
        if with_depth:
            depth = cv2.resize(frame.depth.values, size, interpolation=cv2.INTER_NEAREST)
            metres = np.where(depth > 0, depth * frame.depth.metres_per_unit, np.nan)
            late = Header(stamp=time_message(stamp_ns + 2_000_000), frame_id=self.frame_id)
            self.depth.publish(image_message(late, metres.astype(np.float32), "32FC1"))
        rgb = cv2.resize(frame.color, size, interpolation=cv2.INTER_AREA)[..., ::-1]
        rows = np.pad(rgb.reshape(height, -1), [(0, 0), (0, 16)])
        self.color.publish(
            Image(
                header=header,
                height=height,
                width=width,
                encoding="rgb8",
                step=rows.shape[1],
                data=byte_array(rows),
            )
        )
