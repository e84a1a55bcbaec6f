"""MediaPipe's BlazePose (Bazarevsky et al., 2020): 33 keypoints of one person."""

from dataclasses import dataclass

import cv2
import numpy as np

from vfoa_ros.core.geometry import Array
from vfoa_ros.models.store import derived_model, weights_path
from vfoa_ros.models.tflite_network import TfliteNetwork
from vfoa_ros.models.tflite_pruning import pruned
from vfoa_ros.perception.pixels import Image, cut_out, grid
from vfoa_ros.perception.positions import ADULT_FACE_HEIGHT_M

NOSE, EYES, EARS, SHOULDERS, HIPS = 0, [2, 5], [7, 8], [11, 12], [23, 24]
"""Indices of keypoints; the person's left comes first."""
OTHER_SIDE = [
    0,
    4,
    5,
    6,
    1,
    2,
    3,
    *(index + 1 if index % 2 else index - 1 for index in range(7, 33)),
]

_POSE_PX = 256
_DETECTOR_PX = 224
_DETECTOR_ANCHORS = _DETECTOR_PX * np.concatenate(
    [np.repeat(grid(cells, cells), count, axis=0) for cells, count in ((28, 2), (14, 2), (7, 6))]
)
_MIN_DETECTOR_LOGIT = -0.4
_REGION_PER_RADIUS = 2.5


@dataclass(frozen=True, eq=False)
class Region:
    """The square that BlazePose expects: centred on the hips, with the whole body in it."""

    centre: Array
    side: float

    @classmethod
    def below(cls, head: Array, face_height_px: float) -> "Region":
        return cls(head + np.array([0, 3 * face_height_px]), 9 * face_height_px)


@dataclass(frozen=True, eq=False)
class Pose:
    keypoints: Array
    """(33, 3): u, v and visibility."""
    skeleton: Array
    """(33, 3): metres from the hips, as a camera that looks straight at the person sees them."""
    score: float

    @property
    def head(self) -> Array:
        """The pixel at which the centre of a face's box would be."""
        return np.asarray(self.keypoints[[NOSE, *EARS], :2].mean(axis=0))

    @property
    def face_height_px(self) -> float:
        """What an adult with this torso would have."""
        torso = [*EARS, *SHOULDERS, *HIPS]
        pixels, metres = (
            np.linalg.norm(points[torso, :2].std(axis=0))
            for points in (self.keypoints, self.skeleton)
        )
        return float(ADULT_FACE_HEIGHT_M * pixels / max(metres, 0.05))


class BlazePose:
    def __init__(self) -> None:
        path = weights_path("pose_landmark_full.tflite")
        # The segmentation and heat map heads take nearly half of the time.
        outputs = ("Identity", "Identity_1", "Identity_4")
        model = derived_model(
            "pose_keypoints_v1.tflite", lambda: pruned(path.read_bytes(), outputs)
        )
        self._keypoints = TfliteNetwork(model, black=0)
        self._detector = TfliteNetwork(weights_path("pose_detection.tflite"), black=-1)

    def pose(self, image: Image, region: Region, mirrored: bool = False) -> Pose:
        """The pose in a region. Reading it `mirrored` gives a second opinion on the same pose."""
        scale = region.side / _POSE_PX
        picture = cut_out(image, region.centre, scale, (_POSE_PX, _POSE_PX), black=True)
        points, score, metres = self._keypoints(
            np.asarray(cv2.flip(picture, 1)) if mirrored else picture
        )
        order, sign = (OTHER_SIDE, -1.0) if mirrored else (list(range(33)), 1.0)
        points = points.reshape(-1, 5)[order]
        pixels = region.centre + (points[:, :2] - _POSE_PX / 2) * (sign * scale, scale)
        visibility = (1 + np.tanh(points[:, 3:4] / 2)) / 2
        skeleton = metres.reshape(-1, 3)[order] * (sign, 1.0, 1.0)
        return Pose(np.hstack([pixels, visibility]), skeleton, float(score[0]))

    def find_people(self, image: Image, view: Region) -> list[tuple[Array, Region]]:
        """The head and the region of each likely person in a square view, best first."""
        scale = view.side / _DETECTOR_PX
        picture = cut_out(image, view.centre, scale, (_DETECTOR_PX, _DETECTOR_PX), black=True)
        values, logits = self._detector(picture)
        found = np.flatnonzero(logits[:, 0] > _MIN_DETECTOR_LOGIT)
        people: list[tuple[Array, Region]] = []
        for index in found[np.argsort(-logits[found, 0])]:
            points = values[index].reshape(6, 2) + _DETECTOR_ANCHORS[index]
            head, _, hips, rim, _, _ = view.centre + scale * points
            side = _REGION_PER_RADIUS * float(np.linalg.norm(rim - hips))
            is_new = all(np.linalg.norm(head - other) > side / 10 for other, _ in people)
            if is_new and head[1] < hips[1]:
                people.append((head, Region(hips, side)))
        return people
