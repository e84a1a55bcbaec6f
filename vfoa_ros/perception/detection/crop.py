"""The small picture of a head that the later stages receive instead of the image."""

import math

import numpy as np

from vfoa_ros.core.frame import Frame
from vfoa_ros.core.geometry import Array
from vfoa_ros.core.tracks import Face, HeadCrop
from vfoa_ros.perception.detection.face import FaceBox
from vfoa_ros.perception.detection.head import FACE_PER_HEAD, Detection
from vfoa_ros.perception.pixels import cut_square, turning

_SIDE_PER_BOX, _SIDE_PER_HEAD = 2.0, 1.5
_MAX_SIDE_PX = 224


def crop_face(frame: Frame, face: FaceBox) -> Face:
    side = _SIDE_PER_BOX * float(face.size.max())
    side_px = min(round(side), _MAX_SIDE_PX)
    scale = side / side_px
    size, middle = face.size / scale, (side_px - 1) / 2
    return Face(
        crop=cut_square(frame.color, face.centre, scale, side_px, face.roll),
        box=np.concatenate([middle - size / 2, size]),
        landmarks=middle + (face.landmarks - face.centre) @ turning(face.roll) / scale,
        window=np.array([*face.centre - side / 2, side]),
        focal_px=frame.camera.fy / scale,
        score=face.score,
        roll=face.roll,
    )


def crop_head(detection: Detection, body: Array | None) -> HeadCrop:
    """The crop of a head without a face. `body` is left, top, right and bottom."""
    frame, centre, head_px = detection.frame, detection.centre, detection.height / FACE_PER_HEAD
    side = _SIDE_PER_HEAD * head_px
    side_px = min(math.ceil(side), _MAX_SIDE_PX)
    scale = side / side_px
    size = np.full(2, head_px / scale)
    return HeadCrop(
        crop=cut_square(frame.color, centre, scale, side_px, 0),
        box=np.concatenate([(side_px - 1 - size) / 2, size]),
        window=np.array([*centre - side / 2, side]),
        focal_px=frame.camera.fy / scale,
        body=None if body is None else np.concatenate([body[:2], body[2:] - body[:2]]),
    )
