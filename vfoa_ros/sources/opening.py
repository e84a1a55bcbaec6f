"""From what the user typed to a source of frames."""

import re
from pathlib import Path

from vfoa_ros.bags.records import BAG_SUFFIXES
from vfoa_ros.core.camera import DEFAULT_HFOV_DEG, Camera
from vfoa_ros.core.errors import InputError
from vfoa_ros.core.scene import Scene
from vfoa_ros.sources.presets import PRESETS, CameraTopics
from vfoa_ros.sources.source import Source

# One slash is enough, because a Path drops the second. One letter is a Windows drive.
_URL = re.compile(r"[a-z][a-z0-9+.-]+:[/\\]", re.IGNORECASE)


def open_source(
    spec: str | Path,
    scene: Scene | None = None,
    hfov_deg: float | None = None,
    topics: CameraTopics | None = None,
) -> Source:
    """Open a video, a Kinect .mkv, a bag, a recording folder's bag, a webcam or `kinect`.

    `hfov_deg`, or else the scene's, serves input without intrinsics. `topics` chooses in a bag.
    """
    if hfov_deg is None and scene is not None:
        hfov_deg = scene.camera.hfov_deg
    if hfov_deg is None and scene is not None and scene.camera.calibration:
        hfov_deg = DEFAULT_HFOV_DEG  # The calibration takes its place, so nothing is assumed.
    Camera.from_hfov(1, 1, hfov_deg)  # Refuses an impossible angle before anything is opened.
    # Each branch imports its own libraries, so that a node carries only those that it uses.
    if spec == "kinect":
        from vfoa_ros.sources.kinect.device import KinectSource

        return KinectSource()
    if (device := _webcam_device(str(spec))) is not None:
        from vfoa_ros.sources.webcam import WebcamSource

        return WebcamSource(device, hfov_deg)
    return _open_file(_local_path(str(spec)), hfov_deg, topics)


def _webcam_device(spec: str) -> int | str | None:
    if spec == "webcam":
        return 0
    if re.fullmatch(r"\d{1,2}", spec) and not Path(spec).exists():
        return int(spec)
    return spec if re.fullmatch(r"/dev/(video\d+|v4l/.+)", spec) else None


def _local_path(spec: str) -> Path:
    if _URL.match(spec):
        raise InputError(
            "The source is a URL, and nothing is read over the network. Give a file on this "
            "machine, or publish the camera as a ROS topic."
        )
    path = Path(spec).expanduser() if spec.startswith("~/") else Path(spec)
    if not (spec and path.exists()):
        raise InputError(
            f"{spec or 'The source'} does not exist. Give a video, a Kinect .mkv, a rosbag, "
            f"a webcam (0, /dev/video0) or kinect; live, also sim or {', '.join(PRESETS)}."
        )
    return path


def _open_file(path: Path, hfov_deg: float | None, topics: CameraTopics | None) -> Source:
    if path.suffix.lower() in (".jpg", ".jpeg", ".png"):
        raise InputError(f"{path} is a photo, not a recording. Use `vfoa faces` on it.")
    if path.name == "metadata.yaml":
        path = path.parent
    if path.is_dir() or path.suffix.lower() in BAG_SUFFIXES:
        from vfoa_ros.sources.rosbag.images import ImageBagSource

        return ImageBagSource(path / "bag" if (path / "bag").is_dir() else path, hfov_deg, topics)
    from vfoa_ros.sources.chaptered_video import ChapteredVideoSource
    from vfoa_ros.sources.chapters import timed_chapters
    from vfoa_ros.sources.kinect.recording import KinectRecordingSource, is_kinect_recording
    from vfoa_ros.sources.media_file import open_media
    from vfoa_ros.sources.video import VideoSource

    if len(chapters := timed_chapters(path)) > 1:
        return ChapteredVideoSource(chapters, hfov_deg)
    container = open_media(path)
    if is_kinect_recording(container):
        return KinectRecordingSource(path, container)
    return VideoSource(path, container, hfov_deg)
