"""The topics that camera drivers publish with their default launch files."""

from dataclasses import dataclass


@dataclass(frozen=True)
class CameraTopics:
    """An empty name is a topic that does not exist, or that is left to be found."""

    color: str = ""
    depth: str = ""
    """Registered to the colour image."""
    info: str = ""
    """The colour camera's."""


PRESETS = {
    "azure_kinect": CameraTopics("/rgb/image_raw", "/depth_to_rgb/image_raw", "/rgb/camera_info"),
    "orbbec": CameraTopics(
        "/camera/color/image_raw", "/camera/depth/image_raw", "/camera/color/camera_info"
    ),
    "realsense": CameraTopics(
        "/camera/camera/color/image_raw",
        "/camera/camera/aligned_depth_to_color/image_raw",
        "/camera/camera/color/camera_info",
    ),
    "kinect2": CameraTopics(
        "/kinect2/qhd/image_color_rect", "/kinect2/qhd/image_depth_rect", "/kinect2/qhd/camera_info"
    ),
}
