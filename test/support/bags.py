"""Camera messages as drivers publish them, and bags of them."""

import struct

import cv2
import numpy as np
from rosbags import rosbag1
from rosbags.rosbag2 import CompressionFormat, StoragePlugin, Writer
from rosbags.typesys import Stores, get_typestore

STORE = get_typestore(Stores.ROS2_JAZZY)
START_NS = 1_700_000_000 * 10**9
PERIOD_NS = 33_333_333


def message(kind, *fields):
    package, name = kind.split("/")
    return STORE.types[f"{package}/msg/{name}"](*fields)


def header(stamp_ns=START_NS, frame="color"):
    stamp = message("builtin_interfaces/Time", *divmod(stamp_ns, 10**9))
    return message("std_msgs/Header", stamp, frame)


def image(pixels, encoding, padding=0, big_endian=False, **stamp):
    ordered = pixels.astype(pixels.dtype.newbyteorder(">" if big_endian else "<"))
    rows = np.pad(ordered.reshape(len(pixels), -1).view(np.uint8), [(0, 0), (0, padding)])
    height, width = pixels.shape[:2]
    fields = height, width, encoding, int(big_endian), rows.shape[1], rows.ravel()
    return message("sensor_msgs/Image", header(**stamp), *fields)


def compressed(data, form, **stamp):
    data = np.frombuffer(bytes(data), np.uint8)
    return message("sensor_msgs/CompressedImage", header(**stamp), form, data)


def png(pixels):
    return cv2.imencode(".png", pixels)[1].tobytes()


def compressed_depth(millimetres, **stamp):
    data = struct.pack("<iff", 0, 0, 0) + png(millimetres)
    return compressed(data, "16UC1; compressedDepth png", **stamp)


def camera_info(focal=50.0, size=(64, 48), distortion=(), model="plumb_bob", **stamp):
    k = np.array([[focal, 0, size[0] / 2], [0, focal, size[1] / 2], [0, 0, 1]])
    matrices = k.ravel(), np.eye(3).ravel(), np.c_[k, np.zeros(3)].ravel()
    roi = message("sensor_msgs/RegionOfInterest", 0, 0, 0, 0, False)
    lens = model, np.array(distortion, float), *matrices
    return message("sensor_msgs/CameraInfo", header(**stamp), size[1], size[0], *lens, 0, 0, roi)


def color(number, **stamp):
    """An image whose pixels all hold its number."""
    stamp.setdefault("stamp_ns", START_NS + number * PERIOD_NS)
    return image(np.full((48, 64, 3), number, np.uint8), "bgr8", **stamp)


def depth(number, **stamp):
    stamp.setdefault("stamp_ns", START_NS + number * PERIOD_NS)
    return image(np.full((48, 64), 1000 + number, np.uint16), "16UC1", **stamp)


def rgbd(count):
    """Entries for `write_bag`, under the Azure Kinect driver's names."""
    for number in range(count):
        log_ns = START_NS + number * PERIOD_NS
        yield "/rgb/camera_info", log_ns, camera_info()
        yield "/rgb/image_raw", log_ns, color(number)
        yield "/depth_to_rgb/image_raw", log_ns, depth(number)


def write_bag(folder, entries, storage="MCAP", compression=None):
    """Entries are topic, time of recording and message."""
    if storage == "ROS1":
        return _write_ros1_bag(folder.with_suffix(".bag"), entries)
    writer = Writer(folder, version=8, storage_plugin=StoragePlugin[storage])
    if compression:
        writer.set_compression(compression, CompressionFormat.ZSTD)
    with writer:
        connections = {}
        for topic, log_ns, content in entries:
            kind = content.__msgtype__
            if topic not in connections:
                connections[topic] = writer.add_connection(topic, kind, typestore=STORE)
            writer.write(connections[topic], log_ns, STORE.serialize_cdr(content, kind))
    return folder


def _write_ros1_bag(path, entries):
    store = get_typestore(Stores.ROS1_NOETIC)

    def as_ros1(value):
        if not hasattr(value, "__msgtype__"):
            return value
        kind = store.types[value.__msgtype__]
        names = [name for name, _ in store.fielddefs[value.__msgtype__][1]]
        return kind(*(as_ros1(getattr(value, name.lower(), 0)) for name in names))

    with rosbag1.Writer(path) as writer:
        connections = {}
        for topic, log_ns, content in entries:
            kind = content.__msgtype__
            if topic not in connections:
                connections[topic] = writer.add_connection(topic, kind, typestore=store)
            writer.write(connections[topic], log_ns, store.serialize_ros1(as_ros1(content), kind))
    return path
