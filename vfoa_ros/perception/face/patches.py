"""Cutting a network's input out of a face crop. (0, 0) is the centre of the top left pixel."""

import math
from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np
from numpy.typing import NDArray

from vfoa_ros.core.geometry import Array
from vfoa_ros.core.tracks import Face, TrackedPerson
from vfoa_ros.perception.pixels import Image

_LEAST_LEVEL, _MAX_GAIN = 90, 3.0
_IMAGENET_MEAN = np.array([0.485, 0.456, 0.406], dtype=np.float32)[:, None, None]
_IMAGENET_SPREAD = np.array([0.229, 0.224, 0.225], dtype=np.float32)[:, None, None]


def usable_face(track: TrackedPerson) -> Face | None:
    """The track's face, unless it or the position is absent, or has numbers that cannot be."""
    face, position = track.face, track.person.position
    if face is None or position is None or not (np.isfinite(position).all() and position[2] > 0):
        return None
    if (face.crop.shape[2:], face.box.shape, face.landmarks.shape) != ((3,), (4,), (5, 2)):
        return None
    numbers = np.concatenate([face.box, face.landmarks.ravel()])
    is_near_crop = (np.abs(numbers) < 4 * min(face.crop.shape[:2])).all()
    return face if is_near_crop and face.box[2:].min() >= 1 and face.focal_px > 0 else None


def well_lit(face: Face) -> Face:
    """The networks learnt from well-lit faces, and misread a dark one."""
    left, top, width, height = np.maximum(face.box, 0).astype(int).tolist()
    level = sum(cv2.mean(face.crop[top : top + height, left : left + width])) / 3
    if not 0 < level < _LEAST_LEVEL:
        return face
    crop = cv2.convertScaleAbs(face.crop, alpha=min(_LEAST_LEVEL / level, _MAX_GAIN))
    return replace(face, crop=np.asarray(crop, dtype=np.uint8))


def box_centre(face: Face) -> Array:
    return face.box[:2] + face.box[2:] / 2


def box_side(face: Face) -> float:
    return float(max(face.box[2], face.box[3]))


def face_roll(face: Face) -> float:
    """The face's clockwise lean in radians. Unlike the line of the eyes, it holds in profile."""
    eye, other_eye, _, corner, other_corner = face.landmarks
    right, down = corner + other_corner - eye - other_eye
    return math.atan2(-right, down)


def crop_from_patch(centre: Array, extent: float | Array, size: int, roll: float = 0.0) -> Array:
    """The affine map (2, 3) from the pixels of a square patch to those of the crop.

    `extent` is the side, or the width and height, that the patch covers in the crop. `roll` is
    the clockwise angle, in radians, that the patch undoes.
    """
    # Plain floats, because this runs several times for each face in each frame.
    width, height = extent.tolist() if isinstance(extent, np.ndarray) else (extent, extent)
    cos, sin, middle = math.cos(roll) / size, math.sin(roll) / size, (size - 1) / 2
    rows = ((cos * width, -sin * height), (sin * width, cos * height))
    return np.array(
        [(a, b, at - (a + b) * middle) for (a, b), at in zip(rows, centre.tolist(), strict=True)]
    )


def cut_patch(
    crop: Image, centre: Array, extent: float | Array, size: int, roll: float = 0.0
) -> Image:
    """The patch that `crop_from_patch` describes."""
    # Interpolation alone would alias where it shrinks by much, so sample finely and average.
    longest = max(extent.tolist()) if isinstance(extent, np.ndarray) else extent
    fine = size if longest < 1.5 * size else 2 * size
    patch = cv2.warpAffine(
        crop,
        crop_from_patch(centre, extent, fine, roll),
        (fine, fine),
        flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
        borderMode=cv2.BORDER_REPLICATE,
    )
    if fine != size:
        patch = cv2.resize(patch, (size, size), interpolation=cv2.INTER_AREA)
    return np.asarray(patch, dtype=np.uint8)


def gray(patch: Image) -> Image:
    return np.asarray(cv2.cvtColor(patch, cv2.COLOR_BGR2GRAY), dtype=np.uint8)


def flipped(patch: Image) -> Image:
    return np.asarray(cv2.flip(patch, 1), dtype=np.uint8)


def channels_first(patches: Sequence[Image]) -> NDArray[np.float32]:
    """A batch (n, 3, height, width) of the patches."""
    return np.asarray(cv2.dnn.blobFromImages(patches))


def imagenet_batch(patch: Image) -> NDArray[np.float32]:
    """A batch of one RGB picture, normalised as networks that began on ImageNet expect."""
    rgb = channels_first([patch[..., ::-1]])
    return np.asarray((rgb / 255 - _IMAGENET_MEAN) / _IMAGENET_SPREAD, dtype=np.float32)
