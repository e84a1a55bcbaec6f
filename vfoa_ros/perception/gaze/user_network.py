"""What the back ends share whose weights users bring themselves."""

import math
from pathlib import Path
from typing import TYPE_CHECKING

from vfoa_ros.core.errors import InputError
from vfoa_ros.core.geometry import Vector
from vfoa_ros.perception.face_angles import facing

if TYPE_CHECKING:
    from onnxruntime import InferenceSession


def from_yaw_pitch(yaw: float, pitch: float) -> Vector:
    """MPIIGaze's and Gaze360's angles, in radians: yaw toward the image's left, pitch upward."""
    if not math.isfinite(yaw + pitch):
        yaw = pitch = math.nan
    return facing(-math.degrees(yaw), math.degrees(pitch))


def fits(shape: list[int | str | None], *expected: int) -> bool:
    """Whether a tensor takes this shape. A dimension that is not a number is free."""
    return len(shape) == len(expected) and all(
        size == wanted or not isinstance(size, int)
        for size, wanted in zip(shape, expected, strict=True)
    )


def takes_floats(session: "InferenceSession") -> bool:
    return all(tensor.type == "tensor(float)" for tensor in session.get_inputs())


def wrong_network(path: Path, session: "InferenceSession", expected: str) -> InputError:
    inputs, outputs = (
        ", ".join(f"{tensor.type.removeprefix('tensor')} {tensor.shape}" for tensor in tensors)
        for tensors in (session.get_inputs(), session.get_outputs())
    )
    return InputError(
        f"{path} takes {inputs} and gives {outputs}, but {expected}. "
        "Check that the file and the gaze back end belong together."
    )
