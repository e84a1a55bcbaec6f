"""Records to messages, and back for those that bags never hold."""

import math
from array import array
from typing import Any

import numpy as np
from builtin_interfaces.msg import Time
from geometry_msgs.msg import Point, Vector3
from numpy.typing import NDArray
from sensor_msgs.msg import Image

from vfoa_ros import msg
from vfoa_ros.core.geometry import Array, Vector
from vfoa_ros.core.records import Focus, Person, Snapshot, Target
from vfoa_ros.core.tracks import Face, Track, Tracks
from vfoa_ros.sources.our_messages import read_person, read_up

_UNKNOWN = [math.nan] * 3


def time_message(stamp_ns: int) -> Any:
    seconds, nanoseconds = divmod(stamp_ns, 10**9)
    return Time(sec=seconds, nanosec=nanoseconds)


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
    )


def target_message(target: Target) -> Any:
    return msg.Target(
        name=target.name,
        position=point_message(target.position),
        width=float(target.size[0]),
        height=float(target.size[1]),
        speaking=_number(target.speaking),
    )


def snapshot_message(header: Any, snapshot: Snapshot) -> Any:
    return msg.Snapshot(
        header=header,
        people=[person_message(person) for person in snapshot.people],
        targets=[target_message(target) for target in snapshot.targets],
        up=vector_message(snapshot.up),
    )


def focus_message(header: Any, focus: Focus) -> Any:
    return msg.Attention(
        header=header,
        person=focus.person,
        target=focus.target,
        probability=_number(focus.probability),
        targets=list(focus.distribution),
        probabilities=array("d", focus.distribution.values()),
    )


def tracks_message(header: Any, tracks: Tracks, width: int, height: int) -> Any:
    messages = [
        msg.Track(
            person=person_message(track.person),
            face=[] if track.face is None else [_face_message(track.face)],
            keypoints=_flat(track.keypoints),
            camera_from_head=_flat(track.camera_from_head),
        )
        for track in tracks.tracks
    ]
    up = vector_message(tracks.up)
    return msg.Tracks(header=header, image_width=width, image_height=height, tracks=messages, up=up)


def read_tracks(message: Any, stamp_ns: int) -> Tracks:
    tracks = tuple(
        Track(
            read_person(track.person),
            read_face(track.face[0]) if track.face else None,
            _shaped(track.keypoints, (33, 3)),
            _shaped(track.camera_from_head, (3, 3)),
        )
        for track in message.tracks
    )
    return Tracks(stamp_ns, tracks, read_up(message.up))


def read_face(face: Any) -> Face:
    numbers = np.concatenate([face.box, face.landmarks, face.window, [face.focal_px]])
    if not face.side or len(face.crop) != 3 * face.side**2 or not np.isfinite(numbers).all():
        raise ValueError("a face's crop has the wrong size, or its box is not finite.")
    crop = np.frombuffer(face.crop, np.uint8).reshape(face.side, face.side, 3)
    return Face(
        crop, face.box, face.landmarks.reshape(5, 2), face.window, face.focal_px, face.score
    )


def _face_message(face: Face) -> Any:
    return msg.Face(
        side=len(face.crop),
        crop=byte_array(face.crop),
        box=np.array(face.box, dtype=np.float64),
        landmarks=np.array(face.landmarks, dtype=np.float64).ravel(),
        window=np.array(face.window, dtype=np.float64),
        focal_px=float(face.focal_px),
        score=float(face.score),
    )


def _number(value: float | None) -> float:
    return math.nan if value is None else float(value)


def _flat(values: Array | None) -> "array[float]":
    return array("d", [] if values is None else values.ravel().tolist())


def _shaped(values: "array[float]", shape: tuple[int, int]) -> Array | None:
    return np.array(values).reshape(shape) if values else None
