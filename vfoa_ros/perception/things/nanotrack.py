"""NanoTrack v2 (Chu, 2022), a Siamese network that finds an exemplar in a search window.

OpenCV's wrapper gives only the best box, and cannot be told where to look.
"""

from functools import partial
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from vfoa_ros.core.geometry import Array
from vfoa_ros.models.catalogue import NANOTRACK
from vfoa_ros.models.runtime import open_onnx
from vfoa_ros.models.store import derived_model, weights_path
from vfoa_ros.perception.pixels import Image

Features = NDArray[np.float32]
"""(1, channels, cells, cells)."""

EXEMPLAR_PX = 127
STRIDE_PX = 16
# It was trained on 16. Looking where the thing is heading lets 12 do, at little over half the cost.
CELLS = 12
WINDOW_PX = STRIDE_PX * CELLS - 1


class Candidates(NamedTuple):
    """One box for each cell, in the window's pixels from its centre."""

    score: Array
    centre: Array
    size: Array
    features: Array


class NanoTrack:
    def __init__(self, provider: str) -> None:
        self._backbone, self._head = (
            open_onnx(derived_model(f"{CELLS}_cells_{name}", partial(_resized, name)), provider)
            for name in NANOTRACK.files
        )
        self._cells = STRIDE_PX * (np.indices((CELLS, CELLS))[::-1].reshape(2, -1).T - CELLS // 2)

    def features(self, picture: Image) -> Features:
        batch = cv2.dnn.blobFromImage(picture, swapRB=True)
        return np.asarray(self._backbone.run(None, {"input": batch})[0])

    def candidates(self, exemplar: Features, window: Image) -> Candidates:
        features = self.features(window)
        logits, edges = self._head.run(None, {"input1": exemplar, "input2": features})
        background, thing = logits.reshape(2, -1).astype(np.float64)
        before, after = edges.reshape(2, 2, -1).transpose(0, 2, 1).astype(np.float64)
        score = 1 / (1 + np.exp(background - thing))
        by_cell = features.reshape(-1, CELLS * CELLS).T.astype(np.float64)
        return Candidates(score, self._cells + (after - before) / 2, before + after, by_cell)


def _resized(file_name: str) -> bytes:
    """The published files fix the window's size, which their layers do not depend on."""
    import onnx

    model = onnx.load(weights_path(file_name))
    del model.graph.value_info[:]
    for value in (*model.graph.input, *model.graph.output):
        for axis in (2, 3):
            value.type.tensor_type.shape.dim[axis].dim_param = f"{value.name}_{axis}"
    for tensor in model.graph.initializer:
        if tensor.name == "/corr_pw_reg/Constant_2_output_0":
            tensor.CopyFrom(
                onnx.numpy_helper.from_array(np.array([1, -1, CELLS, CELLS]), tensor.name)
            )
    return bytes(model.SerializeToString())
