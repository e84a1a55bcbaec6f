"""Finding faces in two steps: a coarse sweep proposes places, and a close look measures them."""

from collections.abc import Sequence

import cv2
import numpy as np

from vfoa_ros.core.geometry import Array
from vfoa_ros.core.limits import MAX_PEOPLE_AT_ONCE
from vfoa_ros.core.settings import PerceptionSettings
from vfoa_ros.models.catalogue import BLAZEFACE, required_models
from vfoa_ros.perception.faces.blazeface import BlazeFace
from vfoa_ros.perception.faces.detection import (
    CENTRE,
    LANDMARKS,
    SCORE,
    SIZE,
    Detection,
    FaceNetwork,
    merged,
    overlaps,
)
from vfoa_ros.perception.faces.yunet import YuNet
from vfoa_ros.perception.pixels import Image, cut_out

Place = tuple[Array, float]
"""Where a face is expected: its centre and its height, in pixels."""

_WINDOW_PER_FACE_HEIGHT = 2.0
_MIN_PROPOSAL_SCORE = 0.4
_MIN_FACE_PX = 12
_MIRRORED_COLUMNS = [0, 1, 2, 3, 4, 7, 8, 5, 6, 9, 10, 13, 14, 11, 12]
_X_COLUMNS = [0, 5, 7, 9, 11, 13]


class FaceFinder:
    def __init__(self, settings: PerceptionSettings) -> None:
        self.network: FaceNetwork = (
            BlazeFace() if BLAZEFACE in required_models(settings) else YuNet(settings.provider)
        )

    def sweep(self, image: Image, longer_side_px: int) -> list[Detection]:
        """Likely faces, best first, in the image shrunk to this size."""
        extent = np.array(image.shape[1::-1])
        scale = extent.max() / longer_side_px
        width, height = np.ceil(extent / scale - 1e-6).astype(int).tolist()
        centre = (extent - 1) / 2
        picture = cut_out(image, centre, scale, (width, height))
        corner = centre - scale * np.array([width, height]) / 2
        rows = merged(self.network.candidates(picture[None])[0])[:MAX_PEOPLE_AT_ONCE]
        return [_in_image(row, corner, scale) for row in rows if row[SCORE] >= _MIN_PROPOSAL_SCORE]

    def look_at(self, image: Image, places: Sequence[Place]) -> list[Detection | None]:
        """The face at each place.

        Each window is also read in its mirror image. The mean of the two jitters less, and has no
        bias to the left or the right.
        """
        if not places:
            return []
        side = self.network.window_px
        scales = [height * _WINDOW_PER_FACE_HEIGHT / side for _, height in places]
        windows = np.empty((len(places), 2, side, side, 3), np.uint8)
        for pair, (centre, _), scale in zip(windows, places, scales, strict=True):
            pair[0] = cut_out(image, centre, scale, (side, side))
            pair[1] = cv2.flip(pair[0], 1)
        candidates = self.network.candidates(windows.reshape(-1, side, side, 3))
        faces: list[Detection | None] = []
        for index, ((centre, _), scale) in enumerate(zip(places, scales, strict=True)):
            mirrored = candidates[2 * index + 1][:, _MIRRORED_COLUMNS]
            mirrored[:, _X_COLUMNS] = side - mirrored[:, _X_COLUMNS]
            row = self._central(np.concatenate([candidates[2 * index], mirrored]))
            face = None if row is None else _in_image(row, centre - scale * side / 2, scale)
            faces.append(face if face and _is_in_view(face, image) else None)
        return faces

    def confirm(
        self, image: Image, proposals: Sequence[Detection], looks: int = 2
    ) -> list[Detection]:
        """The proposals that are surely faces. Looking again forgets where the sweep's grid lay."""
        faces = list(proposals)
        for _ in range(looks):
            found = self.look_at(image, [(face.centre, face.height) for face in faces])
            faces = distinct([face for face in found if face])
        return [face for face in faces if face.score >= self.network.sure_score]

    def _central(self, candidates: Array) -> Array | None:
        side = self.network.window_px
        rows = [row for row in merged(candidates) if row[SCORE] >= self.network.keep_score]
        return min(rows, key=lambda row: np.abs(row[CENTRE] - side / 2).sum(), default=None)


def distinct(faces: Sequence[Detection], known: Sequence[Detection] = ()) -> list[Detection]:
    """The best of each group that shows one face, leaving out those already known."""
    kept = list(known)
    for face in sorted(faces, key=lambda face: -face.score):
        if all(overlaps(face.centre, face.size, other.centre, other.size) < 0.6 for other in kept):
            kept.append(face)
    return kept[len(known) :]


def _in_image(row: Array, corner: Array, scale: float) -> Detection:
    landmarks = corner + scale * row[LANDMARKS].reshape(5, 2)
    return Detection(corner + scale * row[CENTRE], scale * row[SIZE], landmarks, float(row[SCORE]))


def _is_in_view(face: Detection, image: Image) -> bool:
    u, v = face.centre
    return bool(face.height >= _MIN_FACE_PX and 0 <= u < image.shape[1] and 0 <= v < image.shape[0])
