"""Gaze360 (Kellnhofer et al., 2019): a backbone encodes each frame, and an LSTM reads seven."""

import math
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from vfoa_ros.core.errors import InputError
from vfoa_ros.models.gaze360_files import IMAGE_SHAPE, SEQUENCE_SHAPE, gaze360_paths
from vfoa_ros.models.runtime import open_onnx
from vfoa_ros.perception.face.patches import box_centre, box_side, cut_patch, imagenet_batch
from vfoa_ros.perception.gaze.backend import FaceView, GazeReading
from vfoa_ros.perception.gaze.user_network import Shape, from_yaw_pitch, trial_shapes, wrong_network

# It was trained on whole heads, which are larger than a face's box and reach higher.
_EXTENT_PER_BOX, _RISE_PER_BOX = 1.5, 0.12
_MAX_HISTORY_NS = 500_000_000
_LEAST_ERROR_DEG = 5.0
_MIDDLE = SEQUENCE_SHAPE[1] // 2

_Features = NDArray[np.float32]


class Gaze360:
    def __init__(self, path: Path | None, provider: str) -> None:
        backbone, lstm = gaze360_paths(path)
        if not (backbone.is_file() and lstm.is_file()):
            raise InputError(
                f"{backbone.parent} does not hold {backbone.name} and {lstm.name}. Get the "
                "checkpoint from Gaze360's authors, then run "
                "`vfoa models export gaze360 CHECKPOINT`."
            )
        self._backbone = _Part(backbone, provider, IMAGE_SHAPE, SEQUENCE_SHAPE[2])
        self._lstm = _Part(lstm, provider, SEQUENCE_SHAPE, 3)
        self._past: list[tuple[str, int, _Features]] = []

    def read_face(self, view: FaceView) -> GazeReading:
        side = box_side(view.face)
        centre = box_centre(view.face) - (0.0, _RISE_PER_BOX * side)
        patch = cut_patch(view.face.crop, centre, _EXTENT_PER_BOX * side, IMAGE_SHAPE[-1])
        recent = self._remember(view, self._backbone.run(imagenet_batch(patch)))
        # The answer is for the middle frame. The present stands in for the three still to come.
        sequence = [recent[0]] * (_MIDDLE + 1 - len(recent)) + recent + [recent[-1]] * _MIDDLE
        yaw, pitch, error = self._lstm.run(np.stack(sequence)[None])
        return GazeReading(from_yaw_pitch(yaw, pitch), max(math.degrees(error), _LEAST_ERROR_DEG))

    def _remember(self, view: FaceView, features: _Features) -> list[_Features]:
        """This person's latest features, oldest first."""
        now_ns = view.stamp_ns
        self._past = [past for past in self._past if 0 <= now_ns - past[1] <= _MAX_HISTORY_NS]
        earlier = [
            past for name, then_ns, past in self._past if name == view.name and then_ns < now_ns
        ]
        self._past.append((view.name, now_ns, features))
        return [*earlier[-_MIDDLE:], features]


class _Part:
    def __init__(self, path: Path, provider: str, shape: Shape, outputs: int) -> None:
        self._network = network = open_onnx(path, provider)
        self._input = network.get_inputs()[0].name
        if trial_shapes(network, {self._input: shape}) != [(1, outputs)]:
            expected = f"this part of Gaze360 takes (float) {list(shape)} and gives [1, {outputs}]"
            raise wrong_network(path, network, expected)

    def run(self, batch: NDArray[np.float32]) -> NDArray[np.float32]:
        return np.asarray(self._network.run(None, {self._input: batch})[0][0])
