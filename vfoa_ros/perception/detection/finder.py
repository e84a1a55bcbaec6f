"""Finding faces in two steps: a coarse sweep proposes places, and a close look measures them."""

import math
from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from vfoa_ros.core.geometry import Array, unit
from vfoa_ros.core.limits import MAX_PEOPLE_AT_ONCE
from vfoa_ros.core.settings import PerceptionSettings
from vfoa_ros.models.catalogue import BLAZEFACE, required_models
from vfoa_ros.perception.detection.blazeface import BlazeFace
from vfoa_ros.perception.detection.face import (
    CENTRE,
    LANDMARKS,
    SCORE,
    SIZE,
    FaceBox,
    FaceNetwork,
    Place,
    is_same_face,
    merged,
)
from vfoa_ros.perception.detection.yunet import YuNet
from vfoa_ros.perception.pixels import Image, cut_out, cut_square, grid, is_inside, turning

# A window fits a face that is off its centre, or off its size, by less than this share.
_FIT = 0.15
_WIDE_LOOK = 1.7
_MIN_PROPOSAL_SCORE = 0.4
_MIN_FACE_PX = 12
_STEADYING_ROUNDS = 3
_SHIFTS = grid(2, 2) * 0.18
# The networks score a face about as high up to 30° of roll, and their landmarks stay level.
_ROLL_STEP = math.radians(30)
_ROLL_STEPS = 12
# What a turned window must score above an upright one.
_UPRIGHT_BONUS = 0.04
_MIRRORED_COLUMNS = [0, 1, 2, 3, 4, 7, 8, 5, 6, 9, 10, 13, 14, 11, 12]
_X_COLUMNS = [0, 5, 7, 9, 11, 13]


class FaceFinder:
    def __init__(self, settings: PerceptionSettings) -> None:
        self.network: FaceNetwork = (
            BlazeFace() if BLAZEFACE in required_models(settings) else YuNet(settings.provider)
        )

    def sweep(self, image: Image, longer_side_px: int) -> list[FaceBox]:
        """Likely faces, best first, in the image shrunk to this size."""
        extent = np.array(image.shape[1::-1])
        scale = extent.max() / longer_side_px
        width, height = np.ceil(extent / scale - 1e-6).astype(int).tolist()
        centre = (extent - 1) / 2
        picture = cut_out(image, centre, scale, (width, height))
        middle = np.array([width, height]) / 2
        rows = merged(self.network.candidates(picture[None])[0])[:MAX_PEOPLE_AT_ONCE]
        likely = (row for row in rows if row[SCORE] >= _MIN_PROPOSAL_SCORE)
        return [self._in_image(row, middle, centre, scale) for row in likely]

    def follow(self, image: Image, places: Sequence[Place]) -> list[FaceBox | None]:
        """The face at or near each place. Most take one look; a sudden move takes more."""
        faces = self.look_at(image, places)
        missed = [index for index, face in enumerate(faces) if face is None]
        wider = [places[i]._replace(height=places[i].height * _WIDE_LOOK) for i in missed]
        wide = self.look_at(image, wider)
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

    def look_at(
        self, image: Image, places: Sequence[Place], mirror: bool = True
    ) -> list[FaceBox | None]:
        """The face at each place.

        With `mirror`, each window is also read in its mirror image. The mean of the two jitters
        less, and has no bias to the left or the right.
        """
        if not places:
            return []
        side = self.network.window_px
        scales = [place.height * self.network.window_faces / side for place in places]
        windows = [
            cut_square(image, place.centre, scale, side, place.roll)
            for place, scale in zip(places, scales, strict=True)
        ]
        flipped = [cv2.flip(window, 1) for window in windows] if mirror else []
        candidates = self.network.candidates(np.stack(windows + flipped))
        faces: list[FaceBox | None] = []
        for index, (place, scale) in enumerate(zip(places, scales, strict=True)):
            rows = candidates[index]
            if mirror:
                mirrored = candidates[len(places) + index][:, _MIRRORED_COLUMNS]
                mirrored[:, _X_COLUMNS] = side - mirrored[:, _X_COLUMNS]
                rows = np.concatenate([rows, mirrored])
            face = None
            if (row := self._central(rows)) is not None:
                face = self._in_image(row, np.full(2, side / 2), place.centre, scale, place.roll)
            is_usable = face and face.height >= _MIN_FACE_PX and is_inside(face.centre, image)
            faces.append(face if is_usable else None)
        return faces

    def at_best_roll(
        self, image: Image, place: Place, face: FaceBox | None, reach: int = _ROLL_STEPS // 2
    ) -> FaceBox | None:
        """`face`, or a better one in a window that is turned by up to `reach` steps."""
        # Upside down, a face can just reach a clear score. Lying over, it falls below a fair one.
        fair_score = self.network.sure_score + _UPRIGHT_BONUS
        enough = self.network.clear_score + 0.02 if reach == _ROLL_STEPS // 2 else fair_score
        if face and face.score >= enough and not face.roll:
            return face
        now = round(place.roll / _ROLL_STEP)
        steps = dict.fromkeys((now + step) % _ROLL_STEPS for step in range(-reach, reach + 1))
        places = [place._replace(roll=math.remainder(s * _ROLL_STEP, math.tau)) for s in steps]
        looks = dict(zip(steps, self.look_at(image, places, mirror=False), strict=True))
        scores = {step: look.score if look else 0.0 for step, look in looks.items()}

        def merit(step: int) -> float:
            """The right roll has a broad peak, and the opposite one a narrow peak."""
            near = [step, (step - 1) % _ROLL_STEPS, (step + 1) % _ROLL_STEPS]
            breadth = sum(scores[s] for s in near) / 3 if len(steps) == _ROLL_STEPS else 0
            return scores[step] + breadth / 2 + _UPRIGHT_BONUS * (step == 0)

        # The best of many turned windows is often fair by chance, so it must be nearly clear.
        least = self.network.clear_score - _UPRIGHT_BONUS
        fair = [step for step in steps if scores[step] >= least or step in (0, now % _ROLL_STEPS)]
        chosen = max(fair, key=merit)
        is_slight = chosen in (1, _ROLL_STEPS - 1) and scores.get(0, 0) >= fair_score
        best = looks[0 if is_slight else chosen]
        if best is None or (face and best.roll == face.roll):
            return face
        (again,) = self.look_at(image, [best.place])
        return again if again and (not again.roll or _is_better_turned(again, face)) else face

    def confirm(self, image: Image, proposals: Sequence[FaceBox]) -> list[FaceBox]:
        """The proposals that are surely faces. Looking again forgets where the sweep's grid lay."""
        faces = list(proposals)
        for _ in range(2):
            found = self.look_at(image, [face.place for face in faces])
            faces = distinct([face for face in found if face])
        return [face for face in faces if face.is_sure]

    def steadied(self, image: Image, face: FaceBox) -> FaceBox:
        """The face, measured with care: the mean of shifted looks is free of the network's grid."""
        for _ in range(_STEADYING_ROUNDS):
            places = [face.place._replace(centre=face.centre + s * face.height) for s in _SHIFTS]
            if looks := [look for look in self.look_at(image, places) if look]:
                face = replace(
                    face,
                    centre=np.mean([look.centre for look in looks], axis=0),
                    size=np.mean([look.size for look in looks], axis=0),
                    landmarks=np.mean([look.landmarks for look in looks], axis=0),
                )
        return face

    def _in_image(
        self, row: Array, middle: Array, centre: Array, scale: float, roll: float = 0
    ) -> FaceBox:
        """A candidate of a picture whose `middle` shows the image's `centre`."""
        points = np.vstack([row[CENTRE], row[LANDMARKS].reshape(5, 2)])
        points, score = centre + scale * (points - middle) @ turning(roll).T, float(row[SCORE])
        is_sure = score >= self.network.sure_score
        return FaceBox(points[0], scale * row[SIZE], points[1:], score, is_sure, roll)

    def _central(self, candidates: Array) -> Array | None:
        side = self.network.window_px
        rows = [row for row in merged(candidates) if row[SCORE] >= self.network.keep_score]
        return min(rows, key=lambda row: np.abs(row[CENTRE] - side / 2).sum(), default=None)


def _is_better_turned(turned: FaceBox, face: FaceBox | None) -> bool:
    """BlazeFace also finds a face that leans in its window, but its landmarks then show that."""
    down = unit(turned.landmarks[3:].mean(axis=0) - turned.eyes) @ turning(turned.roll)[:, 1]
    is_level = down > math.cos(_ROLL_STEP)
    return bool(is_level and turned.is_sure and (face is None or turned.score > face.score))


def misfit(place: Place, centre: Array, height: float) -> float:
    """How far a face is from a place in position or size, as a share of its height."""
    return max(math.dist(place.centre, centre), abs(place.height - height)) / height


def distinct(faces: Sequence[FaceBox], known: Sequence[FaceBox] = ()) -> list[FaceBox]:
    """The best of each group that shows one face, leaving out those already known."""
    kept = list(known)
    for face in sorted(faces, key=lambda face: -face.score):
        if not any(is_same_face(face, other) for other in kept):
            kept.append(face)
    return kept[len(known) :]
