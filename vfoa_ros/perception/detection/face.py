"""A face in an image, and what every face detector offers."""

from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np

from vfoa_ros.core.geometry import Array
from vfoa_ros.perception.pixels import Image, turning

# The columns of a detector's candidates. Positions count from the picture's top left corner.
CENTRE, SIZE, SCORE, LANDMARKS = slice(0, 2), slice(2, 4), 4, slice(5, 15)
COLUMNS = 15
MIN_CANDIDATE_SCORE = 0.25
_SAME_FACE_OVERLAP = 0.6


class Place(NamedTuple):
    """Where a face is or would be, in pixels."""

    centre: Array
    height: float
    roll: float = 0.0
    """Clockwise radians."""


@dataclass(frozen=True, eq=False)
class FaceBox:
    """In the image's pixels."""

    centre: Array
    size: Array
    """Width and height of the box from brow to chin."""
    landmarks: Array
    """(5, 2): eyes, nose tip, mouth corners; image left first in each pair."""
    score: float
    is_sure: bool = True
    """Whether the score is one at which this network's faces are believed without history."""
    roll: float = 0.0
    """Of the window in which it was found. `size` and the landmarks' order refer to that."""

    @property
    def height(self) -> float:
        return float(self.size[1])

    @property
    def place(self) -> Place:
        return Place(self.centre, self.height, self.roll)

    @property
    def eyes(self) -> Array:
        return np.asarray((self.landmarks[0] + self.landmarks[1]) / 2)

    @property
    def nose_offset(self) -> float:
        """In face heights toward image right: 0 when frontal, about 0.3 in profile."""
        return float((self.landmarks[2] - self.centre) @ turning(self.roll)[:, 0]) / self.height


class FaceNetwork(Protocol):
    window_px: int
    """The side of the pictures in which one known face is looked at closely."""
    window_faces: float
    """That side, in face heights."""
    sweep_px: tuple[int, int]
    """The longer side of the picture for a quick and for a thorough search of a whole image."""
    clear_score: float
    """Few toys, hands or ears reach this score."""
    sure_score: float
    """From this score on, a face is believed without any history."""
    keep_score: float
    """From this score on, a face is believed where one was a moment ago."""

    def candidates(self, pictures: Image) -> list[Array]:
        """For each of the BGR pictures (n, height, width, 3), overlapping rows of COLUMNS."""


def is_same_face(a: FaceBox, b: FaceBox) -> bool:
    return bool(overlap(a.centre, a.size, b.centre, b.size) > _SAME_FACE_OVERLAP)


def overlap(centre: Array, size: Array, centres: Array, sizes: Array) -> Array:
    """The share of the smaller box that one box has in common with each of several."""
    common = np.minimum((size + sizes) / 2 - np.abs(centre - centres), np.minimum(size, sizes))
    common = np.maximum(common, 0)
    smaller = np.minimum(size[0] * size[1], sizes[..., 0] * sizes[..., 1])
    return np.asarray(common[..., 0] * common[..., 1] / smaller)


def merged(candidates: Array) -> list[Array]:
    """One row for each face. Averaging its candidates is far steadier than taking the best."""
    faces = []
    while len(candidates):
        best = candidates[candidates[:, SCORE].argmax()]
        shared = overlap(best[CENTRE], best[SIZE], candidates[:, CENTRE], candidates[:, SIZE])
        same = shared > _SAME_FACE_OVERLAP
        weights = same * ((candidates[:, SCORE] - MIN_CANDIDATE_SCORE) ** 2 + 1e-9)
        face = weights @ candidates / weights.sum()
        face[SCORE] = best[SCORE]
        faces.append(face)
        candidates = candidates[~same]
    return faces
