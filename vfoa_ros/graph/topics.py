"""The names of our topics. They are relative, so that a namespace applies to them."""

import re
import unicodedata
from dataclasses import replace
from functools import cache, lru_cache
from pathlib import Path

from vfoa_ros.core.errors import InputError
from vfoa_ros.graph.options import GraphOptions
from vfoa_ros.sources.presets import PRESETS, CameraTopics

CAPTURE = CameraTopics("vfoa/camera/color", "vfoa/camera/depth", "vfoa/camera/camera_info")
CAMERA_UP = "vfoa/camera/up"
SOUND = "vfoa/camera/sound"
SKELETONS = "vfoa/skeletons"
HEAD_POSES = "vfoa/head_poses"
GAZES = "vfoa/gazes"
SPEAKERS = "vfoa/speakers"
ROOM = "vfoa/room"
ROOM_HISTORY = "vfoa/room_history"
MAPS = "vfoa/maps"
FOCUS = "vfoa/focus"
CALIBRATION = "vfoa/calibration"
ATTENTION = "vfoa/attention"
FIXATIONS = "vfoa/fixations"
MUTUAL_GAZE = "vfoa/mutual_gaze"
JOINT_ATTENTION = "vfoa/joint_attention"
ALIVE = "vfoa/alive"
MARKS = "vfoa/marks"
MARKS_HISTORY = "vfoa/marks_history"
START = "vfoa/start"
MARKERS = "vfoa/markers"
OVERLAY = "vfoa/overlay"


@lru_cache(maxsize=1024)  # Asked for every person in every frame.
def token(name: str) -> str:
    """A name as ROS allows it in a topic: `Zoë B.` becomes `Zoe_B`."""
    plain = "".join(c for c in unicodedata.normalize("NFKD", name) if not unicodedata.combining(c))
    spelt = "".join(f"u{ord(c):x}" if c.isalnum() and not c.isascii() else c for c in plain)
    words = "_".join(re.findall(r"[A-Za-z0-9]+", spelt))
    return words if words[:1].isalpha() else f"n{words}"


def person_topic(name: str, leaf: str) -> str:
    return f"vfoa/{token(name)}/{leaf}"


def reads_a_driver(options: GraphOptions) -> bool:
    """Whether images come from someone else's node. A colour topic replaces the default source."""
    return options.source in PRESETS or (options.source == "kinect" and bool(options.color_topic))


@cache  # It opens the bag.
def replays_features(options: GraphOptions) -> bool:
    """Whether the source is a recording of ours. A colour topic chooses its images instead."""
    path = Path(options.source).expanduser()
    if options.source == "sim" or options.color_topic or not path.exists():
        return False
    from vfoa_ros.sources.rosbag.features import is_feature_bag

    return is_feature_bag(path)


def has_images(options: GraphOptions) -> bool:
    return options.source != "sim" and not replays_features(options)


def chosen_topics(options: GraphOptions) -> CameraTopics:
    return CameraTopics(options.color_topic, options.depth_topic, options.info_topic)


def camera_topics(options: GraphOptions) -> CameraTopics:
    """Where the images are."""
    if not reads_a_driver(options):
        return CAPTURE
    # image_transport keeps camera_info beside the image.
    folder = options.color_topic.removesuffix("/compressed").rpartition("/")[0]
    usual = PRESETS.get(options.source, CameraTopics(info=f"{folder}/camera_info"))
    chosen = {key: name for key, name in vars(chosen_topics(options)).items() if name}
    topics = replace(usual, **chosen)
    return replace(topics, depth="") if topics.depth == "none" else topics


def check_name(key: str, name: str) -> None:
    if name and not re.fullmatch(r"/?[A-Za-z_]\w*(/[A-Za-z_]\w*)*", name, re.ASCII):
        raise InputError(
            f"{key} '{name}' is not a ROS name. Use letters, digits and underscores, "
            "with slashes between the parts, and start no part with a digit."
        )
