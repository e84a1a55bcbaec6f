"""Writes features and results to a rosbag as they come, and on request a video."""

import os
import time
from collections import deque
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

from rclpy.serialization import deserialize_message, serialize_message
from sensor_msgs.msg import CameraInfo, CompressedImage, Image
from std_msgs.msg import Header

from vfoa_ros import msg
from vfoa_ros.bags.reader import Bag
from vfoa_ros.core.errors import InputError
from vfoa_ros.core.records import Person
from vfoa_ros.graph import topics
from vfoa_ros.graph.options import optional_path
from vfoa_ros.nodes.recording.folder import RecordingFolder
from vfoa_ros.nodes.runtime import qos
from vfoa_ros.nodes.runtime.base import CAMERA_PARAMETERS, StageNode
from vfoa_ros.nodes.runtime.convert import header_of, snapshot_message, time_message, time_ns
from vfoa_ros.nodes.runtime.feed import Feed
from vfoa_ros.sources.our_messages import read_snapshot
from vfoa_ros.sources.stamps import stamp_ns

_RECORDED_S = "recorded_s"
_START_WAIT_S = 3.0
# Readers take a step of over a second between frames that arrive together for a step of the clock.
_FILLER_SPACING_NS = 500_000_000
# A first frame any later than this is on another clock, or the recorder joined a running graph.
_LONGEST_LEAD_NS = 120_000_000_000


class RecorderNode(StageNode):
    uses = ("scene", "record", "record_images", "record_video", *CAMERA_PARAMETERS)
    reads = topics.ROOM_HISTORY
    linger_s = 0.3  # For messages that are still on their way.

    def start(self) -> None:
        if (folder := optional_path(self.options.record)) is None:
            raise InputError("The recorder has no folder. Give record:=DIR.")
        self._folder = RecordingFolder(self, folder)
        self._saved = self._last_saved()
        self._recorded_s = float(self.state.read(_RECORDED_S) or 0)
        self._written_rooms = 0
        # A new recording waits to learn when the source's first frame was.
        self._held: list[tuple[str, Any, bytes]] | None = None if self._saved else []
        self._first_room: tuple[float, bytes] | None = None
        self._start_ns: int | None = None
        self._video = None
        if self.options.record_video:
            from vfoa_ros.nodes.recording.video import RecordedVideo

            self._video = RecordedVideo(self, self._folder)
        self.health.values["video"] = str(self.options.record_video).lower()
        self.subscribe(Header, topics.START, self._on_start, qos.LATCHED)
        self._record(msg.AttentionArray, topics.ATTENTION, topics.ATTENTION, qos.EVENTS)
        self._record(msg.Fixation, topics.FIXATIONS, topics.FIXATIONS, qos.EVENTS)
        self._record(msg.Mark, topics.MARKS_HISTORY, topics.MARKS, qos.HISTORY)
        self._record(msg.Snapshot, topics.ROOM_HISTORY, topics.ROOM, qos.HISTORY)
        self._feeds = self._camera_feeds() if self.options.record_images else []

    def tick(self) -> None:
        for feed in self._feeds:
            feed.follow()
        if self._video is not None:
            self._video.camera.tick()
        self._folder.watch()
        if self._first_room and time.monotonic() - self._first_room[0] > _START_WAIT_S:
            self._release()

    def each_second(self) -> None:
        self._folder.watch_space()
        self._recorded_s += bool(self._written_rooms)
        self._written_rooms = 0
        self.health.values["recorded_s"] = f"{self._recorded_s:.0f}"
        self.remember(_RECORDED_S, str(self._recorded_s))

    def stop(self) -> None:
        self._release()
        self._folder.watch()
        if self._video is not None:
            self._video.close()
        self._folder.close()

    def _last_saved(self) -> set[bytes]:
        """After a restart the histories come again, and some of their messages are saved."""
        room, marks = map(self.resolve_topic_name, (topics.ROOM, topics.MARKS))
        saved: set[bytes] = set()
        wanted = {room, marks}
        for part in sorted((self._folder.path / "bag").glob("*.mcap"), key=os.path.getmtime)[::-1]:
            tails = {topic: deque[bytes](maxlen=qos.HISTORY.depth) for topic in wanted}
            with suppress(InputError), Bag(part) as bag:
                for topic, _, data in bag.messages(wanted):
                    tails[topic].append(bytes(data))
            saved.update(*tails.values())
            wanted -= {topic for topic, tail in tails.items() if len(tail) == tail.maxlen}
        return saved

    def _record(self, message_type: Any, source: str, topic: str, profile: Any) -> None:
        """The bytes go to the bag as they came."""
        on_data = partial(self._on_data, self.resolve_topic_name(topic), message_type)
        self.subscribe(message_type, source, on_data, profile, raw=True)

    def _on_data(self, topic: str, message_type: Any, data: bytes) -> None:
        if data in self._saved:
            return
        if self._held is not None:
            self._held.append((topic, message_type, data))
            if message_type is msg.Snapshot:
                self._first_room = self._first_room or (time.monotonic(), data)
                if self._start_ns is not None:
                    self._release()
        elif self._folder.write(topic, message_type, data) and message_type is msg.Snapshot:
            self._written_rooms += 1
            self.frame_done(header_of(data))

    def _on_start(self, header: Any) -> None:
        self._start_ns = time_ns(header.stamp)

    def _release(self) -> None:
        """Write what was held back, the rooms first, since a reader counts time from those."""
        held, self._held = self._held or [], None
        if self._first_room is not None and self._start_ns is not None:
            self._fill_lead(deserialize_message(self._first_room[1], msg.Snapshot), self._start_ns)
        self._first_room = None
        for entry in sorted(held, key=lambda entry: entry[1] is not msg.Snapshot):
            self._on_data(*entry)

    def _fill_lead(self, first: Any, start_ns: int) -> None:
        """Frames in which everyone is unseen stand for those dropped before the first."""
        if stamp_ns(first) - start_ns > _LONGEST_LEAD_NS:
            return
        room = read_snapshot(first, 0)
        room = replace(room, people=tuple(Person(name) for name in self.scene.people), alerts=())
        for at_ns in range(start_ns, stamp_ns(first), _FILLER_SPACING_NS):
            header = Header(stamp=time_message(at_ns), frame_id=first.header.frame_id)
            data = serialize_message(snapshot_message(header, room))
            self._folder.write(self.resolve_topic_name(topics.ROOM), msg.Snapshot, data)

    def _camera_feeds(self) -> list[Feed]:
        camera, types = topics.camera_topics(self.options), (Image, CompressedImage, CameraInfo)
        parts = [(camera.info, ""), (camera.depth, "compressedDepth"), (camera.color, "compressed")]
        return [
            Feed(self, name, types, partial(self._on_image, name, transport), transport)
            for name, transport in parts
            if name
        ]

    def _on_image(self, topic: str, transport: str, message: Any) -> None:
        is_compressed = isinstance(message, CompressedImage) and not topic.endswith(transport)
        name = self.resolve_topic_name(f"{topic}/{transport}" if is_compressed else topic)
        self._folder.write(name, type(message), serialize_message(message))
