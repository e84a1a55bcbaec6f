"""Joins people, speech and targets into the room, and draws the five feature maps from it."""

from dataclasses import replace
from typing import Any

from rclpy.serialization import serialize_message
from sensor_msgs.msg import Image

from vfoa_ros import msg
from vfoa_ros.core.pairing import OptionalPairer
from vfoa_ros.core.records import Snapshot
from vfoa_ros.graph import topics
from vfoa_ros.inference.map_net.weights import SIDE
from vfoa_ros.inference.maps import maps_of_seen, render_maps
from vfoa_ros.nodes.control.live_targets import LiveTargets
from vfoa_ros.nodes.control.mark_relay import MarkRelay
from vfoa_ros.nodes.control.person_topics import PersonTopics
from vfoa_ros.nodes.runtime import qos
from vfoa_ros.nodes.runtime.base import StageNode
from vfoa_ros.nodes.runtime.convert import image_message, maps_message, snapshot_message
from vfoa_ros.nodes.runtime.synchronize import make_pairer
from vfoa_ros.sources.our_messages import read_snapshot
from vfoa_ros.sources.stamps import stamp_ns


class MapsNode(StageNode):
    uses = ("scene",)
    reads = topics.GAZES
    writes = (topics.ROOM, topics.ROOM_HISTORY)

    def start(self) -> None:
        self._targets = LiveTargets(self)
        self._marks = MarkRelay(self)
        self._personal = PersonTopics(self)
        self._pairer: OptionalPairer[Any, Any] = OptionalPairer(self._on_frame, 0, make_pairer)
        self._maps = self.create_publisher(msg.Maps, topics.MAPS, qos.FRAMES)
        self._output = self.create_publisher(msg.Snapshot, topics.ROOM, qos.FRAMES)
        self._history = self.create_publisher(msg.Snapshot, topics.ROOM_HISTORY, qos.HISTORY)
        self.subscribe(
            msg.Speakers, topics.SPEAKERS, lambda m: self._pairer.add_second(stamp_ns(m), m)
        )
        self.subscribe(msg.Snapshot, topics.GAZES, lambda m: self._pairer.add_first(stamp_ns(m), m))

    def tick(self) -> None:
        self._targets.tick()

    def each_second(self) -> None:
        self._personal.drop_unused()

    def _on_frame(self, gazes: Any, speakers: Any | None) -> None:
        snapshot = read_snapshot(gazes, self.stage_time(gazes))
        snapshot = replace(snapshot, targets=self._targets.place(snapshot, gazes.header.frame_id))
        if speakers is not None:
            status = dict.fromkeys(speakers.silent, False) | dict.fromkeys(speakers.speaking, True)
            snapshot = snapshot.with_speaking(status)
        room = serialize_message(snapshot_message(gazes.header, snapshot))
        self._output.publish(room)
        if self._maps.get_subscription_count():
            self._maps.publish(maps_message(gazes.header, maps_of_seen(snapshot, SIDE), SIDE))
        self._history.publish(room)
        self._marks.room = snapshot
        self.frame_done(gazes.header)
        for alert in snapshot.alerts:
            self.report_problem(f"alert/{alert}", alert)
        self._publish_pictures(gazes.header, snapshot)

    def _publish_pictures(self, header: Any, snapshot: Snapshot) -> None:
        for person in snapshot.people:
            topic = topics.person_topic(person.name, "maps")
            publisher = self._personal.publisher(topic, Image, qos.IMAGES)
            if publisher.get_subscription_count():
                maps = render_maps(snapshot, person.name)
                publisher.publish(image_message(header, maps.reshape(-1, maps.shape[-1]), "32FC1"))
