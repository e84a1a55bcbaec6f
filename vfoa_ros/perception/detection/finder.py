"""Finding faces in two steps: a coarse sweep proposes places, and a close look measures them."""

import math
from collections.abc import Iterable, Sequence

import cv2
import numpy as np

from vfoa_ros.core.geometry import Array
from vfoa_ros.core.limits import MAX_PEOPLE_AT_ONCE
from vfoa_ros.core.settings import PerceptionSettings
from vfoa_ros.models.catalogue import BLAZEFACE, required_models
from vfoa_ros.perception.detection.blazeface import BlazeFace
from vfoa_ros.perception.detection.face import (
    CENTRE,
    LANDMARKS,
    SCORE,
    SIZE,
    Detection,
    FaceNetwork,
    Place,
    is_held,
    is_same_face,
    merged,
)
from vfoa_ros.perception.detection.yunet import YuNet
from vfoa_ros.perception.pixels import Image, cut_out, grid, is_inside

# A window fits a face that is off its centre, or off its size, by less than this share.
_FIT = 0.15
_WIDE_LOOK = 1.7
_MIN_PROPOSAL_SCORE = 0.4
_MIN_FACE_PX = 12
_STEADYING_ROUNDS = 3
_SHIFTS = grid(2, 2) * 0.18
_TOY_SIZE_RATIO = 0.65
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

    def follow(self, image: Image, places: Sequence[Place]) -> list[Detection | None]:
        """The face at or near each place. Most take one look; a sudden move takes more."""
        faces = self.look_at(image, places)
        missed = [index for index, face in enumerate(faces) if face is None]
        wide = self.look_at(image, [(places[i][0], places[i][1] * _WIDE_LOOK) for i in missed])
        rough = {index: face for index, face in zip(missed, wide, strict=True) if face}
        rough |= {
            i: face
            for i, face in enumerate(faces)
            if face and misfit(places[i], face.centre, face.height) > _FIT
        }
        again = self.look_at(image, [face.place for face in rough.values()])
        for index, face in zip(rough, again, strict=True):
            faces[index] = face or rough[index]
        return faces

    def look_at(self, image: Image, places: Sequence[Place]) -> list[Detection | None]:
        """The face at each place.

        Each window is also read in its mirror image. The mean of the two jitters less, and has no
        bias to the left or the right.
        """
        if not places:
            return []
        side = self.network.window_px
        scales = [height * self.network.window_faces / side for _, height in places]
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
            is_usable = face and face.height >= _MIN_FACE_PX and is_inside(face.centre, image)
            faces.append(face if is_usable else None)
        return faces

    def confirm(self, image: Image, proposals: Sequence[Detection]) -> list[Detection]:
        """The proposals that are surely faces. Looking again forgets where the sweep's grid lay."""
        faces = list(proposals)
        for _ in range(2):
            found = self.look_at(image, [face.place for face in faces])
            faces = distinct([face for face in found if face])
        return [face for face in faces if face.score >= self.network.sure_score]

    def steadied(self, image: Image, face: Detection) -> Detection:
        """The face, measured with care: the mean of shifted looks is free of the network's grid."""
        for _ in range(_STEADYING_ROUNDS):
            places = [(face.centre + shift * face.height, face.height) for shift in _SHIFTS]
            if looks := [look for look in self.look_at(image, places) if look]:
                face = Detection(
                    np.mean([look.centre for look in looks], axis=0),
                    np.mean([look.size for look in looks], axis=0),
                    np.mean([look.landmarks for look in looks], axis=0),
                    face.score,
                )
        return face

    def is_person(self, face: Detection, others: Iterable[Detection]) -> bool:
        """Whether a face that nobody was known to have belongs to a person."""
        may_be_toy = is_held(face.place, (other.place for other in others), _TOY_SIZE_RATIO)
        return face.score >= (self.network.clear_score if may_be_toy else self.network.sure_score)

    def _central(self, candidates: Array) -> Array | None:
        side = self.network.window_px
        rows = [row for row in merged(candidates) if row[SCORE] >= self.network.keep_score]
        return min(rows, key=lambda row: np.abs(row[CENTRE] - side / 2).sum(), default=None)


def misfit(place: Place, centre: Array, height: float) -> float:
    """How far a face is from a place in position or size, as a share of its height."""
    return max(math.dist(place[0], centre), abs(place[1] - height)) / height


def distinct(faces: Sequence[Detection], known: Sequence[Detection] = ()) -> list[Detection]:
    """The best of each group that shows one face, leaving out those already known."""
    kept = list(known)
    for face in sorted(faces, key=lambda face: -face.score):
        if not any(is_same_face(face, other) for other in kept):
            kept.append(face)
    return kept[len(known) :]


def _in_image(row: Array, corner: Array, scale: float) -> Detection:
    landmarks = corner + scale * row[LANDMARKS].reshape(5, 2)
    return Detection(corner + scale * row[CENTRE], scale * row[SIZE], landmarks, float(row[SCORE]))
