"""YuNet (Wu, Peng and Yu, 2023), the default face detector."""

from functools import lru_cache

import numpy as np

from vfoa_ros.core.geometry import Array
from vfoa_ros.models.runtime import open_onnx
from vfoa_ros.models.store import weights_path
from vfoa_ros.perception.detection.face import MIN_CANDIDATE_SCORE
from vfoa_ros.perception.pixels import Image

_STRIDES = (8, 16, 32)
_OUTPUTS = [f"{kind}_{stride}" for kind in ("cls", "obj", "bbox", "kps") for stride in _STRIDES]


class YuNet:
    window_px = 64
    window_faces = 1.45
    sweep_px = (320, 640)
    clear_score = 0.88
    sure_score = 0.75
    keep_score = 0.5

    def __init__(self, provider: str) -> None:
        self._session = open_onnx(weights_path("yunet_n_dynamic.onnx"), provider)

    def candidates(self, pictures: Image) -> list[Array]:
        count, height, width, _ = pictures.shape
        batch = np.zeros((count, 3, height + -height % 32, width + -width % 32), np.float32)
        batch[:, :, :height, :width] = pictures.transpose(0, 3, 1, 2)
        outputs = self._session.run(_OUTPUTS, {"input": batch})
        kind, objectness, boxes, points = (
            np.concatenate(outputs[start : start + 3], axis=1) for start in (0, 3, 6, 9)
        )
        scores = np.sqrt(kind * objectness)
        picture, cell = np.nonzero(scores[..., 0] > MIN_CANDIDATE_SCORE)
        anchors = _anchors(*batch.shape[2:])[cell]
        corner, stride = anchors[:, :2], anchors[:, 2:]
        box = boxes[picture, cell]
        rows = np.concatenate(
            [
                corner + box[:, :2] * stride,
                np.exp(box[:, 2:]) * stride,
                scores[picture, cell],
                np.tile(corner, 5) + points[picture, cell] * stride,
            ],
            axis=1,
        )
        return [rows[picture == index] for index in range(count)]


@lru_cache(maxsize=8)
def _anchors(height: int, width: int) -> Array:
    """The corner and the stride of each output cell."""
    levels = []
    for stride in _STRIDES:
        v, u = np.mgrid[0:height:stride, 0:width:stride].reshape(2, -1)
        levels.append(np.stack([u, v, np.full_like(u, stride)], axis=-1))
    return np.concatenate(levels).astype(np.float64)
