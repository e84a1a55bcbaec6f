"""Records to messages, and back for those that bags never hold."""

import math
from array import array
from collections.abc import Mapping
from typing import Any

import numpy as np
from builtin_interfaces.msg import Time
from geometry_msgs.msg import Point, Vector3
from numpy.typing import NDArray
from rclpy.serialization import deserialize_message
from sensor_msgs.msg import Image
from std_msgs.msg import Header

from vfoa_ros import msg
from vfoa_ros.core.geometry import Array, Vector
from vfoa_ros.core.records import Focus, Mark, Person, Snapshot, Target
from vfoa_ros.core.tracks import Face, HeadCrop, TrackedPerson, Tracks
from vfoa_ros.sources.our_messages import read_person, read_targets, read_up

_UNKNOWN = [math.nan] * 3


def time_message(stamp_ns: int) -> Any:
    seconds, nanoseconds = divmod(stamp_ns, 10**9)
    return Time(sec=seconds, nanosec=nanoseconds)


def time_ns(stamp: Any) -> int:
    return int(stamp.sec) * 10**9 + int(stamp.nanosec)


def header_of(data: bytes) -> Any:
    """Of a serialised message that starts with one, without decoding the rest."""
    return deserialize_message(data, Header)


def point_message(point: Vector | None) -> Any:
    x, y, z = _UNKNOWN if point is None else point.tolist()
    return Point(x=x, y=y, z=z)


def vector_message(vector: Vector | None) -> Any:
    x, y, z = _UNKNOWN if vector is None else vector.tolist()
    return Vector3(x=x, y=y, z=z)


def byte_array(values: NDArray[Any]) -> "array[int]":
    """The one form that rclpy takes whole; any other it converts byte by byte."""
    data = array("B")
    data.frombytes(np.ascontiguousarray(values).data.cast("B"))
    return data


def image_message(header: Any, pixels: NDArray[Any], encoding: str) -> Any:
    height, width = pixels.shape[:2]
    data = byte_array(pixels)
    step = len(data) // height
    return Image(header=header, height=height, width=width, encoding=encoding, step=step, data=data)


def person_message(person: Person) -> Any:
    return msg.Person(
        name=person.name,
        position=point_message(person.position),
        gaze=vector_message(person.gaze),
        head=vector_message(person.head),
        body=vector_message(person.body),
        gaze_error_deg=_number(person.gaze_error_deg),
        head_error_deg=_number(person.head_error_deg),
        speaking=_number(person.speaking),
        mouth_opening=_number(person.mouth_opening),
        # Never empty: rclpy would serialise spare bytes, for which rosbags refuses the message.
        pixel=array("d", person.pixel or _UNKNOWN[:2]),
        hands=[] if person.hands is None else [point_message(person.hands)],
        eye_weight=_number(person.eye_weight),
        distance_spread=_number(person.distance_spread),
    )


def target_message(target: Target) -> Any:
    return msg.Target(
        name=target.name,
        position=point_message(target.position),
        width=float(target.size[0]),
        height=float(target.size[1]),
        speaking=_number(target.speaking),
        distance_spread=_number(target.distance_spread),
    )


def snapshot_message(header: Any, snapshot: Snapshot) -> Any:
    return msg.Snapshot(
        header=header,
        people=[person_message(person) for person in snapshot.people],
        targets=[target_message(target) for target in snapshot.targets],
        up=vector_message(snapshot.up),
        alerts=list(snapshot.alerts),
    )


def focus_message(header: Any, focus: Focus, eye_weight: float | None) -> Any:
    return msg.Attention(
        header=header,
        person=focus.person,
        target=focus.target,
        probability=_number(focus.probability),
        targets=list(focus.distribution),
        probabilities=array("d", focus.distribution.values()),
        eye_weight=_number(eye_weight),
    )


def mark_message(mark: Mark, stage_offset_ns: int) -> Any:
    return msg.Mark(
        header=Header(stamp=time_message(mark.stamp_ns - stage_offset_ns)),
        kind=mark.kind,
        label=mark.label,
        person=mark.person,
        target=mark.target,
        window_s=float(mark.window_s or 0),
        distractors=list(mark.distractors),
        prompter=mark.prompter,
    )


def maps_message(header: Any, maps: Mapping[str, NDArray[np.float32]], side: int) -> Any:
    values = array("f", b"".join(own.tobytes() for own in maps.values()))
    return msg.Maps(header=header, side=side, people=list(maps), values=values)


def read_maps(message: Any) -> dict[str, NDArray[np.float32]]:
    if not message.people:
        return {}
    shape = len(message.people), -1, message.side, message.side
    values = np.frombuffer(message.values, np.float32).reshape(shape)
    return dict(zip(message.people, values, strict=True))


def tracks_message(header: Any, tracks: Tracks, width: int, height: int) -> Any:
    messages = [
        msg.Track(
            person=person_message(track.person),
            face=[] if track.face is None else [_face_message(track.face)],
            keypoints=_flat(track.keypoints),
            camera_from_head=_flat(track.camera_from_head),
            head=[] if track.head is None else [_head_message(track.head)],
        )
        for track in tracks.tracks
    ]
    return msg.Tracks(
        header=header,
        image_width=width,
        image_height=height,
        tracks=messages,
        up=vector_message(tracks.up),
        targets=[target_message(target) for target in tracks.targets],
        alerts=list(tracks.alerts),
    )


def with_head_poses(message: Any, tracks: Tracks) -> Any:
    """Fills in the message that `tracks` were read from, which spares a copy of the crops."""
    for own, track in zip(message.tracks, tracks.tracks, strict=True):
        own.person.head = vector_message(track.person.head)
        own.person.head_error_deg = _number(track.person.head_error_deg)
        own.camera_from_head = _flat(track.camera_from_head)
    return message


def read_tracks(message: Any, stamp_ns: int) -> Tracks:
    tracks = tuple(
        TrackedPerson(
            read_person(track.person),
            read_face(track.face[0]) if track.face else None,
            _shaped(track.keypoints, (33, 3)),
            _shaped(track.camera_from_head, (3, 3)),
            _read_head(track.head[0]) if track.head else None,
        )
        for track in message.tracks
    )
    targets = read_targets(message.targets)
    return Tracks(stamp_ns, tracks, read_up(message.up), targets, tuple(message.alerts))


def read_face(face: Any) -> Face:
    crop, landmarks = _read_crop(face, [*face.landmarks, face.roll]), face.landmarks.reshape(5, 2)
    return Face(crop, face.box, landmarks, face.window, face.focal_px, face.score, face.roll)


def _read_head(head: Any) -> HeadCrop:
    body = _shaped(head.body, (4,))
    return HeadCrop(_read_crop(head, head.body), head.box, head.window, head.focal_px, body)


def _read_crop(message: Any, other_numbers: Any) -> NDArray[np.uint8]:
    numbers = np.concatenate([message.box, message.window, [message.focal_px], other_numbers])
    side = message.side
    if not side or len(message.crop) != 3 * side**2 or not np.isfinite(numbers).all():
        raise ValueError("a crop has the wrong size, or its box is not finite.")
    return np.frombuffer(message.crop, np.uint8).reshape(side, side, 3)


def _face_message(face: Face) -> Any:
    return msg.Face(
        **_crop_fields(face),
        landmarks=np.array(face.landmarks, dtype=np.float64).ravel(),
        score=float(face.score),
        roll=float(face.roll),
    )


def _head_message(head: HeadCrop) -> Any:
    return msg.HeadCrop(**_crop_fields(head), body=_flat(head.body))


def _crop_fields(cut_out: Face | HeadCrop) -> dict[str, Any]:
    return {
        "side": len(cut_out.crop),
        "crop": byte_array(cut_out.crop),
        "box": np.array(cut_out.box, dtype=np.float64),
        "window": np.array(cut_out.window, dtype=np.float64),
        "focal_px": float(cut_out.focal_px),
    }


def _number(value: float | None) -> float:
    return math.nan if value is None else float(value)


def _flat(values: Array | None) -> "array[float]":
    return array("d", [] if values is None else values.ravel().tolist())


def _shaped(values: "array[float]", shape: tuple[int, ...]) -> Array | None:
    return np.array(values).reshape(shape) if values else None
