"""MediaPipe's full-range BlazeFace, whose answers are reshaped to match YuNet's."""

import math

import numpy as np

from vfoa_ros.core.geometry import Array
from vfoa_ros.models.store import weights_path
from vfoa_ros.models.tflite_network import TfliteNetwork
from vfoa_ros.perception.detection.face import CENTRE, LANDMARKS, MIN_CANDIDATE_SCORE
from vfoa_ros.perception.pixels import Image, grid

_SIDE = 192
_ANCHORS = (grid(48, 48) + 0.5) * _SIDE
_MIN_LOGIT = math.log(MIN_CANDIDATE_SCORE / (1 - MIN_CANDIDATE_SCORE))
_TILE_OVERLAP = 48

# BlazeFace's box is square. These are medians against YuNet's on the Pointing'04 photos.
_BOX_SHAPE = (0.9, 1.21)
_BOX_RISE = 0.045
_MOUTH_PER_EYE_DISTANCE = 0.84


class BlazeFace:
    window_px = _SIDE // 2
    window_faces = 2.0
    sweep_px = (_SIDE, 2 * _SIDE - _TILE_OVERLAP)
    clear_score = 0.8
    sure_score = 0.65
    keep_score = 0.4

    def __init__(self) -> None:
        path = weights_path("face_detection_full_range_sparse.tflite")
        self._network = TfliteNetwork(path, black=-1)

    def candidates(self, pictures: Image) -> list[Array]:
        if pictures.shape[1:3] != (self.window_px, self.window_px):
            return [self._in_tiles(picture) for picture in pictures]
        starts = range(0, len(pictures), 4)
        return [rows for start in starts for rows in self._in_mosaic(pictures[start : start + 4])]

    def _in_mosaic(self, windows: Image) -> list[Array]:
        """The network's input has one fixed size, which four windows share."""
        side = self.window_px
        corners = np.array([(0, 0), (side, 0), (0, side), (side, side)])[: len(windows)]
        mosaic = np.zeros((_SIDE, _SIDE, 3), np.uint8)
        for (left, top), window in zip(corners, windows, strict=True):
            mosaic[top : top + side, left : left + side] = window
        rows = self._run(mosaic)
        return [
            _moved(rows[(rows[:, CENTRE] // side * side == corner).all(axis=1)], -corner)
            for corner in corners
        ]

    def _in_tiles(self, picture: Image) -> Array:
        tiles = [
            _moved(
                self._run(picture[top : top + _SIDE, left : left + _SIDE]), np.array([left, top])
            )
            for top in _tile_starts(picture.shape[0])
            for left in _tile_starts(picture.shape[1])
        ]
        return np.concatenate(tiles)

    def _run(self, picture: Image) -> Array:
        padded = np.zeros((_SIDE, _SIDE, 3), np.uint8)
        padded[: picture.shape[0], : picture.shape[1]] = picture
        values, logits = self._network(padded)
        found = (logits[:, 0] > _MIN_LOGIT) & (values[:, 2:4] > 1).all(axis=1)
        values, anchors = values[found], _ANCHORS[found]
        centre, left_eye, right_eye, nose, mouth = (
            anchors + values[:, column : column + 2] for column in (0, 4, 6, 8, 10)
        )
        side = values[:, 2:4]
        half_mouth = (right_eye - left_eye) * _MOUTH_PER_EYE_DISTANCE / 2
        box = [centre - side * (0, _BOX_RISE), side * _BOX_SHAPE, 1 / (1 + np.exp(-logits[found]))]
        return np.hstack([*box, left_eye, right_eye, nose, mouth - half_mouth, mouth + half_mouth])


def _tile_starts(length: int) -> list[int]:
    spare = max(length - _SIDE, 0)
    count = math.ceil(spare / (_SIDE - _TILE_OVERLAP)) + 1
    return [round(start) for start in np.linspace(0, spare, count)]


def _moved(rows: Array, offset: Array) -> Array:
    rows[:, CENTRE] += offset
    rows[:, LANDMARKS] += np.tile(offset, 5)
    return rows
