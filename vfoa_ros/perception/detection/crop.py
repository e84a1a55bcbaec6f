"""The small picture of a head that the later stages receive instead of the image."""

import numpy as np

from vfoa_ros.core.frame import Frame
from vfoa_ros.core.geometry import Array
from vfoa_ros.core.tracks import Face, HeadCrop
from vfoa_ros.perception.detection.face import FaceBox
from vfoa_ros.perception.detection.head import FACE_PER_HEAD, Detection
from vfoa_ros.perception.pixels import cut_square, cut_whole_pixels, turning

_SIDE_PER_BOX, _SIDE_PER_HEAD = 2.0, 1.5
_MAX_SIDE_PX = 320


def crop_face(frame: Frame, face: FaceBox) -> Face:
    side = _SIDE_PER_BOX * float(face.size.max())
    if face.roll:
        side_px, window = min(round(side), _MAX_SIDE_PX), np.array([*face.centre - side / 2, side])
        crop = cut_square(frame.color, face.centre, side / side_px, side_px, face.roll)
    else:
        crop, window = cut_whole_pixels(frame.color, face.centre, side, _MAX_SIDE_PX)
    scale = window[2] / len(crop)
    centre, size = (face.centre - window[:2]) / scale - 0.5, face.size / scale
    return Face(
        crop=crop,
        box=np.concatenate([centre - size / 2, size]),
        landmarks=centre + (face.landmarks - face.centre) @ turning(face.roll) / scale,
        window=window,
        focal_px=frame.camera.fy / scale,
        score=face.score,
        roll=face.roll,
    )


def crop_head(detection: Detection, body: Array | None) -> HeadCrop:
    """The crop of a head without a face. `body` is left, top, right and bottom."""
    frame, centre, head_px = detection.frame, detection.centre, detection.height / FACE_PER_HEAD
    crop, window = cut_whole_pixels(frame.color, centre, _SIDE_PER_HEAD * head_px, _MAX_SIDE_PX)
    scale = window[2] / len(crop)
    size = np.full(2, head_px / scale)
    return HeadCrop(
        crop=crop,
        box=np.concatenate([(centre - window[:2]) / scale - 0.5 - size / 2, size]),
        window=window,
        focal_px=frame.camera.fy / scale,
        body=None if body is None else np.concatenate([body[:2], body[2:] - body[:2]]),
    )
