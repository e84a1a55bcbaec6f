"""What the back ends share whose weights users bring themselves."""

import math
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from vfoa_ros.core.errors import InputError
from vfoa_ros.core.geometry import Vector
from vfoa_ros.perception.face.angles import facing

if TYPE_CHECKING:
    from onnxruntime import InferenceSession

Shape = tuple[int, ...]


def from_yaw_pitch(yaw: float, pitch: float) -> Vector:
    """MPIIGaze's and Gaze360's angles, in radians: yaw toward the image's left, pitch upward."""
    if not math.isfinite(yaw + pitch):
        yaw = pitch = math.nan
    return facing(-math.degrees(yaw), math.degrees(pitch))


def trial_shapes(session: "InferenceSession", inputs: Mapping[str, Shape]) -> list[Shape]:
    """The shapes of the outputs for inputs of these shapes; none if the network refuses them.

    Declared shapes may be free or wrong, so only a run shows that the first face will not fail.
    """
    zeros = {name: np.zeros(shape, np.float32) for name, shape in inputs.items()}
    try:
        return [output.shape for output in session.run(None, zeros)]
    except Exception:  # onnxruntime's errors have no narrower base in common.
        return []


def wrong_network(path: Path, session: "InferenceSession", expected: str) -> InputError:
    inputs, outputs = (
        ", ".join(f"{tensor.type.removeprefix('tensor')} {tensor.shape}" for tensor in tensors)
        for tensors in (session.get_inputs(), session.get_outputs())
    )
    return InputError(
        f"{path} takes {inputs} and gives {outputs}, but {expected}. "
        "Check that the file and the gaze back end belong together."
    )
