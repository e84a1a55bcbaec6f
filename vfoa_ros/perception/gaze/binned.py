"""L2CS-Net and MobileGaze: a face in, a distribution over bins of yaw and of pitch out."""

import math
from pathlib import Path

import numpy as np
from scipy.special import softmax

from vfoa_ros.core.geometry import Array
from vfoa_ros.models.runtime import open_onnx
from vfoa_ros.perception.face.patches import box_centre, cut_patch, imagenet_batch
from vfoa_ros.perception.gaze.backend import FaceView, GazeReading
from vfoa_ros.perception.gaze.user_network import from_yaw_pitch, trial_shapes, wrong_network

# By their number: 90 when trained on Gaze360, 28 on MPIIGaze.
_BIN_ANGLES_DEG = {90: np.arange(90) * 4.0 - 180, 28: np.arange(28) * 3.0 - 42}
_USUAL_SIZE, _SIZES = 448, range(32, 1025)
_PEAK_REACH_DEG = 60.0
_LEAST_ERROR_DEG, _ERROR_PER_SPREAD = 8.0, 0.7


class BinnedGaze:
    def __init__(self, path: Path, provider: str) -> None:
        self._network = network = open_onnx(path, provider)
        picture = network.get_inputs()[0]
        side = picture.shape[-1] if picture.shape else None
        self._input = picture.name
        self._size = side if isinstance(side, int) and side in _SIZES else _USUAL_SIZE
        shapes = trial_shapes(network, {self._input: (1, 3, self._size, self._size)})
        if not any(shapes == [(1, bins)] * 2 for bins in _BIN_ANGLES_DEG):
            raise wrong_network(
                path,
                network,
                "L2CS-Net and MobileGaze take (float) [1, 3, 448, 448] and give two sets of "
                "90 or 28 scores",
            )

    def read_face(self, view: FaceView) -> GazeReading:
        face = view.face
        patch = cut_patch(face.crop, box_centre(face), face.box[2:], self._size)
        outputs = self._network.run(None, {self._input: imagenet_batch(patch)})
        # The first output is always the horizontal angle, though L2CS-Net's code and MobileGaze's
        # older files call it pitch. So the order counts, and the names do not.
        (yaw, yaw_spread), (pitch, pitch_spread) = (_mean_and_spread(out[0]) for out in outputs)
        direction = from_yaw_pitch(math.radians(yaw), math.radians(pitch))
        error_deg = _ERROR_PER_SPREAD * math.hypot(yaw_spread, pitch_spread)
        return GazeReading(direction, max(error_deg, _LEAST_ERROR_DEG))


def _mean_and_spread(scores: Array) -> tuple[float, float]:
    """Training uses the outermost bins to trim the mean, so they are no part of the spread."""
    angles = _BIN_ANGLES_DEG[len(scores)]
    mean = float(softmax(scores) @ angles)
    near = ~(np.abs(angles - mean) > _PEAK_REACH_DEG)
    weights = softmax(scores[near])
    return mean, math.sqrt(weights @ (angles[near] - weights @ angles[near]) ** 2)
