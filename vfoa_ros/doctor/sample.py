"""A few seconds of the camera, reduced to what the checks need."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

import numpy as np

from vfoa_ros.core.frame import Frame
from vfoa_ros.core.records import Snapshot
from vfoa_ros.core.scene import Scene
from vfoa_ros.core.settings import PerceptionSettings
from vfoa_ros.core.tracks import Face
from vfoa_ros.perception.pipeline import perceive
from vfoa_ros.perception.positions import head_depth


@dataclass
class Sample:
    stamps_ns: list[int] = field(default_factory=list)
    image_size: tuple[int, int] = (0, 0)
    frames_with_depth: int = 0
    snapshots: list[Snapshot] = field(default_factory=list)
    face_widths_px: dict[str, list[float]] = field(default_factory=lambda: defaultdict(list))
    depth_fits_face: list[bool] = field(default_factory=list)
    """For each face in a frame with depth: whether a head of that size is at that depth."""


def take_sample(
    frames: Iterable[Frame], seconds: float, scene: Scene, settings: PerceptionSettings | None
) -> Sample:
    """Without settings, as when the weights are missing, only the images are looked at."""
    sample = Sample()
    counted = _counted(frames, seconds, sample)
    if settings is None:
        for _ in counted:
            pass
        return sample
    for frame, tracks, snapshot in perceive(counted, scene, settings):
        sample.snapshots.append(snapshot)
        for track in tracks.tracks:
            if track.face is not None:
                _note_face(sample, frame, track.person.name, track.face)
    return sample


def _counted(frames: Iterable[Frame], seconds: float, sample: Sample) -> Iterator[Frame]:
    for frame in frames:
        sample.stamps_ns.append(frame.stamp_ns)
        sample.image_size = frame.color.shape[1], frame.color.shape[0]
        sample.frames_with_depth += frame.depth is not None
        yield frame
        if frame.stamp_ns - sample.stamps_ns[0] >= seconds * 1e9:
            return


def _note_face(sample: Sample, frame: Frame, name: str, face: Face) -> None:
    box = face.box * face.window[2] / len(face.crop)
    sample.face_widths_px[name].append(float(box[2]))
    if frame.depth is not None:
        centre = np.asarray(face.window[:2] + box[:2] + box[2:] / 2)
        sample.depth_fits_face.append(head_depth(frame, centre, box[3]) is not None)
