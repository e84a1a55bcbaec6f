"""Inputs of a chosen size for the speed benchmark, made once in its work folder."""

import shutil
from itertools import islice
from pathlib import Path

import av
import cv2
import numpy as np
from rosbags.rosbag2 import StoragePlugin, Writer
from rosbags.typesys import Stores, get_typestore

from vfoa_ros.inference.registry import create_estimator
from vfoa_ros.simulation.session import therapy_session
from vfoa_ros.sources.opening import open_source
from vfoa_ros.study.analysis import analyze_timeline
from vfoa_ros.study.annotation.labels import Labels, read_labels, write_labels
from vfoa_ros.study.results.writer import write_results

_BAG_FRAMES = 60


def repeated_video(clip: Path, seconds: float, work: Path) -> tuple[Path, int]:
    """The clip over and over, not encoded again, and its number of frames."""
    path, frames = work / f"{clip.stem}_{seconds:g}s.mp4", 0
    with av.open(path, "w") as output:
        stream, offset, time_base = None, 0, 0
        while offset * time_base < seconds:
            with av.open(clip) as source:
                video = source.streams.video[0]
                stream, time_base = (
                    stream or output.add_stream_from_template(video),
                    video.time_base,
                )
                for packet in (p for p in source.demux(video) if p.dts is not None):
                    packet.pts, packet.dts = packet.pts + offset, packet.dts + offset
                    packet.stream = stream
                    output.mux(packet)
                    frames += 1
                offset += video.duration
    return path, frames


def raw_bag(clip: Path, height: int, work: Path) -> Path:
    """4 s of uncompressed RGB-D at 30 Hz: the clip forward and back, so that it loops smoothly."""
    path, width = work / f"{clip.stem}_{height}p.mcap", height * 16 // 9
    if path.exists():
        return path
    with open_source(clip) as source:
        images = [cv2.resize(frame.color, (width, height)) for frame in islice(source, _BAG_FRAMES)]
    depth = np.full((height, width), 1500, np.uint16)
    store = get_typestore(Stores.ROS2_JAZZY)
    image_type = "sensor_msgs/msg/Image"
    with Writer(work / "bag", version=8, storage_plugin=StoragePlugin.MCAP) as bag:
        color_topic, depth_topic = (
            bag.add_connection(name, image_type, typestore=store)
            for name in ("/rgb/image_raw", "/depth_to_rgb/image_raw")
        )
        for index, color in enumerate(images + images[::-1]):
            stamp_ns = 10**9 + index * 10**9 // 30
            stamp = store.types["builtin_interfaces/msg/Time"](*divmod(stamp_ns, 10**9))
            header = store.types["std_msgs/msg/Header"](stamp, "camera")
            for topic, pixels, encoding in (
                (depth_topic, depth, "16UC1"),
                (color_topic, color, "bgr8"),
            ):
                data = pixels.view(np.uint8).ravel()
                message = store.types[image_type](
                    header, height, width, encoding, 0, data.size // height, data
                )
                bag.write(topic, stamp_ns, store.serialize_cdr(message, image_type))
    next((work / "bag").glob("*.mcap")).rename(path)
    shutil.rmtree(work / "bag")
    return path


def simulated_recording(minutes: float, work: Path, seed: int = 0) -> Path:
    """A labelled recording folder of two people at 30 Hz."""
    folder = work / f"session{seed}_{minutes:g}min"
    if not (folder / "labels.csv").exists():
        session = therapy_session(60 * minutes, seed)
        estimator = create_estimator("cone")
        write_results(analyze_timeline(session.timeline, session.scene, estimator), folder)
        labels = Labels.from_frames(session.timeline.time_s, session.truth)
        write_labels(labels, folder / "labels.csv")
    return folder


def some_answers(folder: Path, count: int) -> Path:
    """True answers about the child of a simulated recording, evenly spread."""
    looks = read_labels(folder / "labels.csv").table.query("person == 'child'")
    looks = looks.iloc[np.linspace(0, len(looks) - 1, count).astype(int)]
    path = folder.with_name(f"{folder.name}_answers.csv")
    answers = looks.assign(time_s=(looks.start_s + looks.end_s) / 2)
    answers[["time_s", "person", "target"]].to_csv(path, index=False)
    return path
