"""The small picture of a head that the later stages receive instead of the image."""

import numpy as np

from vfoa_ros.core.frame import Frame
from vfoa_ros.core.tracks import Face
from vfoa_ros.perception.detection.face import Detection
from vfoa_ros.perception.pixels import cut_out

_SIDE_PER_BOX = 2.0
_MAX_SIDE_PX = 224


def crop_face(frame: Frame, face: Detection) -> Face:
    side = _SIDE_PER_BOX * float(face.size.max())
    side_px = min(round(side), _MAX_SIDE_PX)
    scale = side / side_px
    corner = face.centre - side / 2
    size = face.size / scale
    return Face(
        crop=cut_out(frame.color, face.centre, scale, (side_px, side_px)),
        box=np.concatenate([(side_px - 1 - size) / 2, size]),
        landmarks=(face.landmarks - corner) / scale - 0.5,
        window=np.array([*corner, side]),
        focal_px=frame.camera.fy / scale,
        score=face.score,
    )
