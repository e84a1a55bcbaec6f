"""Finding a camera's colour, depth and intrinsics among the topics of a bag."""

import re
from collections.abc import Callable, Mapping
from itertools import takewhile
from typing import Any

from vfoa_ros.bags.image_messages import encoding_of, is_depth, is_registered
from vfoa_ros.bags.reader import Bag
from vfoa_ros.core.errors import InputError, suggestion
from vfoa_ros.sources.presets import CameraTopics
from vfoa_ros.sources.rosbag.lens import is_rectified

IMAGE_TYPES = ("sensor_msgs/msg/Image", "sensor_msgs/msg/CompressedImage")
_INFO_TYPE = "sensor_msgs/msg/CameraInfo"
_INFRARED = re.compile(r"(^|[/_])(ir|infra|infrared)\d?($|[/_])", re.IGNORECASE)
# Views that drivers derive from the colour image.
_DERIVED = re.compile(r"(rgb|color)_to_depth|/sd/")
_OUR_DRAWINGS = re.compile(r"/vfoa/(overlay|\w+/maps)$")
_TRANSPORT = re.compile(r"/compressed(Depth)?$")
_VARIANT_WORDS = ("image", "raw", "color", "rect", "compressed", "hd", "qhd")
NO_DEPTH = "none"


def find_camera_topics(bag: Bag, chosen: CameraTopics) -> tuple[CameraTopics, list[str]]:
    """The topics to read, with those that the user chose kept, and warnings about the rest."""
    samples = _first_messages(bag)
    images = {name: m for name, m in samples.items() if bag.topics[name].type != _INFO_TYPE}
    infos = {name: m for name, m in samples.items() if name not in images}
    if not images:
        listed = ", ".join(bag.topics) or "none with messages"
        raise InputError(
            f"{bag.path} has no image topic. Its topics are: {listed}. Record the camera's "
            "sensor_msgs/Image or CompressedImage topic."
        )
    color = _existing(chosen.color, images) if chosen.color else _find_color(bag, images)
    info = _existing(chosen.info, infos) if chosen.info else _find_info(color, images[color], infos)
    if chosen.depth:
        depth = "" if chosen.depth == NO_DEPTH else _existing(chosen.depth, images)
        return CameraTopics(color, depth, info), []
    depths = [name for name, m in images.items() if _is_depth_topic(name, m) and name != color]
    registered = [
        name
        for name in depths
        if is_registered(
            name, images[name], images[color], infos.get(_own_info(name, infos)), infos.get(info)
        )
    ]
    if depths and not registered:
        warning = (
            f"Depth was not used, because {depths[0]} is not registered to the colour image. "
            "Distances come from face size. If it is registered, choose it with --depth-topic."
        )
        return CameraTopics(color, "", info), [warning]
    depth = max(
        registered,
        key=lambda name: (_shared_path(name, color), bag.topics[name].messages, -len(name)),
        default="",
    )
    return CameraTopics(color, depth, info), []


def _first_messages(bag: Bag) -> dict[str, Any]:
    wanted = [
        name
        for name, t in bag.topics.items()
        if t.type in (*IMAGE_TYPES, _INFO_TYPE) and not _OUR_DRAWINGS.search(name)
    ]
    first: dict[str, Any] = {}
    for topic, _, message in bag.decoded(wanted):
        first.setdefault(topic, message)
        if len(first) == len(wanted):
            break
    return first


def _existing(topic: str, available: Mapping[str, Any]) -> str:
    """The topic as the bag has it: a camera's raw topic is often recorded compressed."""
    name = "/" + topic.lstrip("/")
    for candidate in (topic, name, f"{name}/compressedDepth", f"{name}/compressed"):
        if candidate in available:
            return candidate
    choices = suggestion(name, available) if available else "It has none of that type."
    raise InputError(f"The bag has no topic {topic} of the right type. {choices}")


def _find_color(bag: Bag, images: Mapping[str, Any]) -> str:
    names = [name for name, message in images.items() if not _is_depth_topic(name, message)]
    if not names:
        raise InputError(
            f"{bag.path} has only depth images ({', '.join(images)}). Record the colour topic too."
        )
    names = _prefer(names, lambda name: not _INFRARED.search(name))
    names = _prefer(names, lambda name: not _DERIVED.search(name))
    names = _prefer(names, lambda name: "depth" not in name.lower())
    names = _prefer(names, lambda name: not encoding_of(images[name]).startswith("mono"))
    # One camera may be there raw and compressed, rectified, or in several sizes.
    if len({(_camera_name(name), images[name].header.frame_id) for name in names}) > 1:
        raise InputError(
            f"{bag.path} has several cameras: {', '.join(names)}. Choose one with --color-topic."
        )
    most = max(bag.topics[name].messages for name in names)
    names = _prefer(names, lambda name: bag.topics[name].messages > 0.95 * most)
    return min(_prefer(names, is_rectified), key=len)


def _own_info(image_topic: str, infos: Mapping[str, Any]) -> str:
    """Where image_transport puts an image's camera_info, or RealSense Viewer does."""
    folder = _folder(image_topic)
    names = f"{folder}/camera_info", f"{folder.removesuffix('/image')}/info/camera_info"
    return next((name for name in names if name in infos), "")


def _find_info(color: str, image: Any, infos: Mapping[str, Any]) -> str:
    if own := _own_info(color, infos):
        return own
    names = [name for name, info in infos.items() if info.header.frame_id == image.header.frame_id]
    names = _prefer(names, lambda name: "depth" not in name)
    return max(names, key=lambda name: _shared_path(name, color), default="")


def _is_depth_topic(name: str, message: Any) -> bool:
    if _INFRARED.search(name) or re.search("disparity|confidence", name):
        return False
    # Of the depth encodings, only mono16 is also a camera's picture.
    if encoding_of(message) in ("mono16", "png", "tiff"):
        return "depth" in name.lower()
    return is_depth(message) and "jpeg" not in getattr(message, "format", "")


def _prefer(names: list[str], test: Callable[[str], bool]) -> list[str]:
    return [name for name in names if test(name)] or names


def _camera_name(topic: str) -> tuple[str, ...]:
    return tuple(word for word in re.split(r"[/_]", topic) if word not in _VARIANT_WORDS)


def _folder(image_topic: str) -> str:
    return _TRANSPORT.sub("", image_topic).rpartition("/")[0]


def _shared_path(a: str, b: str) -> int:
    pairs = zip(a.split("/"), b.split("/"), strict=False)
    return len(list(takewhile(lambda pair: pair[0] == pair[1], pairs)))
