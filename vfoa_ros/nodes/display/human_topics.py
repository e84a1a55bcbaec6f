"""REP-155's /humans topics. Imported only where hri_msgs is installed."""

import time
from typing import Any

from hri_msgs.msg import Gaze, IdsList, NormalizedRegionOfInterest2D
from sensor_msgs.msg import Image
from std_msgs.msg import Bool, Float32, String

from vfoa_ros import msg
from vfoa_ros.core.records import Person, Snapshot
from vfoa_ros.graph import topics
from vfoa_ros.graph.topics import token
from vfoa_ros.nodes.control.person_topics import PersonTopics
from vfoa_ros.nodes.runtime import qos
from vfoa_ros.nodes.runtime.base import STALLED_S, StageNode
from vfoa_ros.nodes.runtime.convert import image_message, read_face

_CROP_SIDE = 128


class HumanTopics:
    def __init__(self, node: StageNode) -> None:
        self._node = node
        self._topics = PersonTopics(node)
        self._last: tuple[float, Any, Snapshot] | None = None
        self._gazing = node.create_publisher(Gaze, "humans/interactions/gazing", qos.FRAMES)
        node.subscribe(msg.Tracks, topics.SKELETONS, self._on_tracks)

    def publish(self, header: Any, snapshot: Snapshot, fixations: dict[str, str]) -> None:
        self._last = time.monotonic(), header, snapshot
        scene = self._node.scene
        faces = [
            token(p.name)
            for p in snapshot.people
            if p.position is not None and not (p.head is None and p.gaze is None)
        ]
        known = [token(person.name) for person in snapshot.people]
        for topic, ids in (
            ("faces/tracked", faces),
            ("persons/tracked", faces),
            ("persons/known", known),
        ):
            self._topics.publisher(f"humans/{topic}", IdsList).publish(
                IdsList(header=header, ids=ids)
            )
        for person, identifier in zip(snapshot.people, known, strict=True):
            prefix, is_tracked = f"humans/persons/{identifier}", identifier in faces
            self._topics.latch(f"{prefix}/anonymous", Bool, person.name not in scene.people)
            self._topics.latch(f"{prefix}/face_id", String, identifier if is_tracked else "")
            # In every frame, since libhri subscribes late and asks for no latched value.
            confidence = self._topics.publisher(
                f"{prefix}/location_confidence", Float32, qos.LATCHED
            )
            confidence.publish(Float32(data=float(is_tracked)))
            fixation = fixations.get(person.name)
            if fixation in fixations:
                self._gazing.publish(
                    Gaze(header=header, sender=identifier, receiver=token(fixation))
                )
            elif fixation is not None and fixation == scene.robot:
                self._gazing.publish(Gaze(header=header, sender=identifier, receiver=""))
        self._topics.drop_unused()

    def tick(self) -> None:
        """Nobody stays tracked once results have stopped."""
        if self._last is not None and time.monotonic() - self._last[0] > STALLED_S:
            _, header, snapshot = self._last
            gone = tuple(Person(person.name) for person in snapshot.people)
            self.publish(header, Snapshot(snapshot.stamp_ns, gone), {})
            self._last = None

    def _on_tracks(self, message: Any) -> None:
        for track in message.tracks:
            if track.face and message.image_width and message.image_height:
                self._publish_face(
                    message, f"humans/faces/{token(track.person.name)}", track.face[0]
                )

    def _publish_face(self, tracks: Any, prefix: str, face_message: Any) -> None:
        face = read_face(face_message)
        scale = face.window[2] / len(face.crop)
        corner = face.window[:2] + scale * face.box[:2]
        size = tracks.image_width, tracks.image_height
        xmin, ymin = (corner / size).clip(0, 1).tolist()
        xmax, ymax = ((corner + scale * face.box[2:]) / size).clip(0, 1).tolist()
        region = NormalizedRegionOfInterest2D(
            header=tracks.header, xmin=xmin, ymin=ymin, xmax=xmax, ymax=ymax, c=face.score
        )
        self._topics.publisher(f"{prefix}/roi", NormalizedRegionOfInterest2D).publish(region)
        cropped = self._topics.publisher(f"{prefix}/cropped", Image, qos.IMAGES)
        if cropped.get_subscription_count():
            import cv2

            margin = max(0, round((len(face.crop) - face.box[2:].max()) / 2))
            inside = slice(margin, len(face.crop) - margin)
            pixels = cv2.resize(face.crop[inside, inside], (_CROP_SIDE, _CROP_SIDE))
            cropped.publish(image_message(tracks.header, pixels, "bgr8"))
