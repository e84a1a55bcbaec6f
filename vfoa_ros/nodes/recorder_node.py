"""Writes features and results to a rosbag as they come."""

import os
import time
from collections import deque
from contextlib import suppress
from functools import partial
from typing import Any

from rclpy.serialization import deserialize_message, serialize_message
from rosbags.typesys import Stores, get_types_from_msg, get_typestore
from sensor_msgs.msg import CameraInfo, CompressedImage, Image

from vfoa_ros import msg
from vfoa_ros.bags.reader import Bag
from vfoa_ros.bags.writer import BagWriter
from vfoa_ros.core.errors import InputError
from vfoa_ros.core.scene_file import save_scene
from vfoa_ros.graph import topics
from vfoa_ros.graph.installation import share_folder
from vfoa_ros.graph.options import optional_path
from vfoa_ros.nodes.runtime import qos
from vfoa_ros.nodes.runtime.base import CAMERA_PARAMETERS, StageNode
from vfoa_ros.nodes.runtime.convert import time_message
from vfoa_ros.nodes.runtime.feed import Feed, type_name
from vfoa_ros.sources.stamps import stamp_ns

_RETRY_S = 2.0


class RecorderNode(StageNode):
    uses = ("scene", "record", "record_images", *CAMERA_PARAMETERS)
    linger_s = 0.7  # For the last words of the other nodes.

    def start(self) -> None:
        if (folder := optional_path(self.options.record)) is None:
            raise InputError("The recorder has no folder. Give record:=DIR.")
        self._folder = folder
        self._types = get_typestore(Stores.ROS2_JAZZY)
        for file in (share_folder() / "msg").glob("*.msg"):
            text = file.read_text(encoding="utf-8")
            self._types.register(get_types_from_msg(text, f"vfoa_ros/msg/{file.stem}"))
        self._definitions: dict[str, str] = {}
        self._writer: BagWriter | None = None
        self._failure, self._failed_s = "", 0.0
        self._saved_stamps = self._last_stamps()
        # Times of recording that no step of the system's clock upsets.
        self._epoch_ns = time.time_ns() - time.monotonic_ns()
        self.subscribe(msg.Mark, topics.MARKS, self._on_mark, qos.EVENTS)
        self._record(msg.AttentionArray, topics.ATTENTION)
        self._record(msg.Fixation, topics.FIXATIONS)
        self.subscribe(msg.Snapshot, topics.ROOM_HISTORY, self._on_room, qos.HISTORY)
        self._feeds = self._camera_feeds() if self.options.record_images else []

    def tick(self) -> None:
        for feed in self._feeds:
            feed.follow()
        if self._failure:
            text = f"Nothing is being recorded: {self._failure}. Free some space."
            self.report_problem("disk", text, is_error=True)

    def stop(self) -> None:
        self._close()

    def _last_stamps(self) -> set[int]:
        """After a restart the last seconds come again, and some of them are saved already."""
        room, count = self.resolve_topic_name(topics.ROOM), qos.HISTORY.depth
        stamps: set[int] = set()
        for part in sorted((self._folder / "bag").glob("*.mcap"), key=os.path.getmtime)[::-1]:
            with suppress(InputError), Bag(part) as bag:
                tail = deque((data for _, _, data in bag.messages([room])), count)
                stamps.update(stamp_ns(deserialize_message(bytes(d), msg.Snapshot)) for d in tail)
            if len(stamps) >= count:
                break
        return stamps

    def _open(self) -> BagWriter:
        """With the first message, so that a run which gets none leaves its folder free."""
        if not (self._folder / "scene.yaml").exists():
            save_scene(self.scene, self._folder / "scene.yaml")
        return BagWriter(self._folder / "bag", resume=True)

    def _record(self, message_type: Any, topic: str) -> None:
        self.subscribe(message_type, topic, partial(self._write, topic), qos.EVENTS)

    def _camera_feeds(self) -> list[Feed]:
        camera, types = topics.camera_topics(self.options), (Image, CompressedImage, CameraInfo)
        parts = (camera.info, ""), (camera.depth, "compressedDepth"), (camera.color, "compressed")
        return [
            Feed(self, name, types, partial(self._write_image, name, transport), transport)
            for name, transport in parts
            if name
        ]

    def _write_image(self, topic: str, transport: str, message: Any) -> None:
        is_compressed = isinstance(message, CompressedImage) and not topic.endswith(transport)
        self._write(f"{topic}/{transport}" if is_compressed else topic, message)

    def _on_room(self, message: Any) -> None:
        if stamp_ns(message) in self._saved_stamps:
            return
        self._saved_stamps.clear()
        self.stage_time(message)
        self._write(topics.ROOM, message)
        self.frame_done(message.header)

    def _on_mark(self, message: Any) -> None:
        if message.kind.strip().lower() not in (msg.Mark.PHASE, msg.Mark.PROMPT):
            raise ValueError(f"its kind is '{message.kind}'. Use phase or prompt.")
        if not stamp_ns(message) and (now_ns := self.stage_now()) is not None:
            message.header.stamp = time_message(now_ns - self.stage_offset_ns)
        self._write(topics.MARKS, message)

    def _write(self, topic: str, message: Any) -> None:
        kind = type_name(type(message))
        if kind not in self._definitions:
            self._definitions[kind] = self._types.generate_msgdef(kind, ros_version=2)[0]
        if self._failure and time.monotonic() - self._failed_s < _RETRY_S:
            return
        try:
            self._writer = self._writer or self._open()
            self._writer.write(
                self.resolve_topic_name(topic),
                kind,
                self._definitions[kind],
                self._epoch_ns + time.monotonic_ns(),
                serialize_message(message),
            )
            self._failure = ""
        except OSError as error:
            self._close()
            self._failure, self._failed_s = str(error), time.monotonic()

    def _close(self) -> None:
        writer, self._writer = self._writer, None
        try:
            if writer is not None:
                writer.close()
        except OSError as error:
            self.report_problem("disk", f"The recording lacks its end: {error}.", is_error=True)
