"""A track as the later stages receive it."""

from dataclasses import replace

from vfoa_ros.core.geometry import Array, Vector
from vfoa_ros.core.records import Person
from vfoa_ros.core.tracks import TrackedPerson
from vfoa_ros.perception.body.hands import hands_position
from vfoa_ros.perception.detection.crop import crop_face, crop_head
from vfoa_ros.perception.tracking.distance import Location
from vfoa_ros.perception.tracking.track import Track

_BOXES_LIFETIME_S = 2.1


def tracked_person(
    name: str, track: Track, location: Location, body: Vector | None, keypoints: Array | None
) -> TrackedPerson:
    seen = track.detection
    head = track.head if track.last.time_s - track.head_s < _BOXES_LIFETIME_S else None
    u, v = seen.eyes.tolist()
    person = Person(
        name,
        location.position,
        body=body,
        pixel=(u, v),
        hands=hands_position(head, seen.frame, location.position, body) if head else None,
        distance_spread=location.spread,
    )
    if face := seen.face:
        # The smoothed size keeps the crop from breathing.
        face = replace(face, size=face.size * track.last.height / face.height)
        return TrackedPerson(person, crop_face(seen.frame, face), keypoints)
    crop = crop_head(seen, head.body.corners if head and head.body else None)
    return TrackedPerson(person, None, keypoints, head=crop)
