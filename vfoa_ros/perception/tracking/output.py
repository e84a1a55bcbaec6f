"""A track as the later stages receive it."""

from dataclasses import replace

from vfoa_ros.core.geometry import Array, Vector
from vfoa_ros.core.records import Person
from vfoa_ros.core.tracks import TrackedPerson
from vfoa_ros.perception.detection.crop import crop_face, crop_head
from vfoa_ros.perception.tracking.distance import Location
from vfoa_ros.perception.tracking.track import Track


def tracked_person(
    name: str, track: Track, location: Location, body: Vector | None, keypoints: Array | None
) -> TrackedPerson:
    seen = track.detection
    u, v = seen.eyes.tolist()
    person = Person(
        name,
        location.position,
        body=body,
        pixel=(u, v),
        hands=location.hands,
        distance_spread=location.spread,
    )
    if face := seen.face:
        # The smoothed size keeps the crop from breathing.
        face = replace(face, size=face.size * track.last.height / face.height)
        return TrackedPerson(person, crop_face(seen.frame, face), keypoints)
    box = track.head.body if track.head else None
    crop = crop_head(seen, box.corners if box else None)
    return TrackedPerson(person, None, keypoints, head=crop)
