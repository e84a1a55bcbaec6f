"""The skeleton stage: from a frame to named people with positions, bodies and face crops."""

from functools import lru_cache

from vfoa_ros.core.frame import Frame
from vfoa_ros.core.records import Person
from vfoa_ros.core.scene import Scene
from vfoa_ros.core.settings import PerceptionSettings
from vfoa_ros.core.tracks import Track, Tracks
from vfoa_ros.perception.faces.crop import crop_face
from vfoa_ros.perception.faces.finder import FaceFinder, distinct

_finder = lru_cache(maxsize=1)(FaceFinder)


def tracks_in_photo(frame: Frame, settings: PerceptionSettings) -> Tracks:
    finder = _finder(settings)
    proposals = [
        face for side in finder.network.sweep_px for face in finder.sweep(frame.color, side)
    ]
    faces = sorted(
        finder.confirm(frame.color, distinct(proposals), 3), key=lambda face: -face.height
    )
    tracks = []
    for number, face in enumerate(faces, 1):
        position = frame.camera.unproject(face.eyes) * frame.camera.fy * 0.2 / face.height
        tracks.append(Track(Person(f"person_{number}", position), crop_face(frame, face)))
    return Tracks(frame.stamp_ns, tuple(tracks))


class SkeletonStage:
    def __init__(self, scene: Scene, settings: PerceptionSettings) -> None:
        self._names, self._settings = list(scene.people), settings

    def process(self, frame: Frame) -> Tracks:
        found = tracks_in_photo(frame, self._settings).tracks
        found = sorted(found, key=lambda track: track.person.position[0])
        names = self._names + [f"person_{n + 1}" for n in range(len(found) - len(self._names))]
        tracks = [Track(Person(n, t.person.position), t.face) for n, t in zip(names, found)]
        return Tracks(frame.stamp_ns, (*tracks, *(Track(Person(n)) for n in names[len(found) :])))
