"""Every launch argument. Each is also a parameter of the nodes that use it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

from vfoa_ros.core.errors import InputError, unknown_choice
from vfoa_ros.core.settings import PerceptionSettings

_TRUTH = {"true": True, "1": True, "yes": True, "false": False, "0": False, "no": False}


def _option(default: Any, description: str) -> Any:
    return field(default=default, metadata={"description": description})


@dataclass(frozen=True)
class GraphOptions:
    source: str = _option(
        "kinect",
        "kinect, sim, a webcam (0, /dev/video0), a video, a Kinect .mkv, a rosbag, or a running "
        "driver: azure_kinect, orbbec, realsense or kinect2.",
    )
    scene: str = _option("", "The scene file, which names people and places targets.")
    color_topic: str = _option("", "The colour topic of a driver or a bag, instead of the usual.")
    depth_topic: str = _option("", "The registered depth topic, or none.")
    info_topic: str = _option("", "The colour camera's camera_info topic.")
    hfov_deg: float = _option(
        0.0, "Horizontal field of view in degrees, without intrinsics. 0 takes the scene's, or 70."
    )
    frame_id: str = _option("vfoa_camera", "The optical frame's name in what capture publishes.")
    loop: bool = _option(False, "Play a file again and again, instead of stopping at its end.")
    seed: int = _option(0, "Chooses the simulated session.")
    response_rate: float = _option(
        0.8, "The share of prompts that the simulated child responds to."
    )
    response_delay_s: float = _option(1.0, "The simulated child's delay in responding, in seconds.")
    compress: bool = _option(False, "Let capture compress its images, for a slow network.")
    model_set: str = _option("default", "default, or mediapipe for Apache-2.0 weights only.")
    gaze_backend: str = _option("eye_patch", "eye_patch, gaze360, gazenet, l2cs or mobilegaze.")
    gaze_model: str = _option("", "Your own weights for the gaze back end.")
    provider: str = _option("cpu", "The onnxruntime provider: cpu, cuda or openvino.")
    estimator: str = _option("", "adaptive (the default), map_net, gaussian, aoi or cone.")
    fitted: str = _option("", "A file from `vfoa fit` or `vfoa train`.")
    record: str = _option("", "A new folder for a bag of features and results, and a report.")
    record_images: bool = _option(False, "Also record the camera's images.")
    record_video: bool = _option(False, "Also record a compact video, for `vfoa review`.")
    console: bool = _option(False, "Serve the operator's page on this machine.")
    console_port: int = _option(0, "The console's port. 0 takes a free one.")
    console_browser: bool = _option(True, "Open the console in a browser, or only print its link.")
    overlay: bool = _option(False, "Publish the camera's image with the results drawn on it.")
    network: str = _option("localhost", "localhost, or subnet to reach other machines.")
    namespace: str = _option("", "A prefix for every node and /vfoa topic.")
    nodes: str = _option(
        "all", "Which nodes run here: all, processing (all but capture), or names with commas."
    )
    single_process: bool = _option(False, "Run all nodes in one process, to save memory.")
    use_sim_time: bool = _option(False, "Follow /clock. Capture then keeps a bag's own stamps.")

    @property
    def perception(self) -> PerceptionSettings:
        weights = optional_path(self.gaze_model)
        return PerceptionSettings(self.model_set, self.gaze_backend, weights, self.provider)


DESCRIPTIONS = {option.name: str(option.metadata["description"]) for option in fields(GraphOptions)}


def parse_options(values: Mapping[str, object]) -> GraphOptions:
    """GraphOptions from text or typed values; those left out keep their defaults."""
    return GraphOptions(**{name: _parse(name, value) for name, value in values.items()})


def optional_path(text: str) -> Path | None:
    return Path(text).expanduser() if text else None


def _parse(name: str, value: object) -> Any:
    if name not in DESCRIPTIONS:
        raise unknown_choice("argument", name, DESCRIPTIONS)
    kind, text = type(getattr(GraphOptions, name)), "" if value is None else str(value)
    try:
        return _TRUTH[text.lower()] if kind is bool else kind(text)
    except (KeyError, ValueError):
        expected = {bool: "true or false", int: "a whole number", float: "a number"}[kind]
        raise InputError(f"'{name}' must be {expected}, not '{text}'.") from None
