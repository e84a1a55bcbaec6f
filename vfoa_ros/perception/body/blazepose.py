"""MediaPipe's BlazePose (Bazarevsky et al., 2020): 33 keypoints of one person."""

from dataclasses import dataclass

import cv2
import numpy as np

from vfoa_ros.core.geometry import Array
from vfoa_ros.models.store import derived_model, weights_path
from vfoa_ros.models.tflite_network import TfliteNetwork
from vfoa_ros.models.tflite_pruning import pruned
from vfoa_ros.perception.pixels import Image, cut_out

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
# The network expects a square around the hips with the whole body in it. In face heights:
_HIPS_BELOW_FACE, _SQUARE = 3.0, 9.0


@dataclass(frozen=True, eq=False)
class BodyPose:
    keypoints: Array
    """(33, 3): u, v and visibility."""
    skeleton: Array
    """(33, 3): metres from the hips, as a camera that looks straight at the person sees them."""
    score: float

    @property
    def head(self) -> Array:
        """The pixel at which the centre of a face's box would be."""
        return np.asarray(self.keypoints[[NOSE, *EARS], :2].mean(axis=0))


class BlazePose:
    def __init__(self) -> None:
        path = weights_path("pose_landmark_full.tflite")
        # The segmentation and heat map heads take nearly half of the time.
        outputs = ("Identity", "Identity_1", "Identity_4")
        model = derived_model(
            "pose_keypoints_v1.tflite", lambda: pruned(path.read_bytes(), outputs)
        )
        self._keypoints = TfliteNetwork(model, black=0)

    def pose(
        self, image: Image, head: Array, face_height_px: float, mirrored: bool = False
    ) -> BodyPose:
        """The pose below a head. Reading it `mirrored` gives a second opinion on the same pose."""
        centre = head + np.array([0, _HIPS_BELOW_FACE * face_height_px])
        scale = _SQUARE * face_height_px / _POSE_PX
        picture = cut_out(image, centre, scale, (_POSE_PX, _POSE_PX), black=True)
        points, score, metres = self._keypoints(
            np.asarray(cv2.flip(picture, 1)) if mirrored else picture
        )
        order, sign = (OTHER_SIDE, -1.0) if mirrored else (list(range(33)), 1.0)
        points = points.reshape(-1, 5)[order]
        pixels = centre + (points[:, :2] - _POSE_PX / 2) * (sign * scale, scale)
        visibility = (1 + np.tanh(points[:, 3:4] / 2)) / 2
        skeleton = metres.reshape(-1, 3)[order] * (sign, 1.0, 1.0)
        return BodyPose(
            np.hstack([pixels, visibility]), skeleton.astype(np.float64), float(score[0])
        )
