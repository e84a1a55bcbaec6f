"""Sessions for the models that Intel publishes as OpenVINO IR."""

from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from vfoa_ros.models.catalogue import Model
from vfoa_ros.models.runtime import open_onnx
from vfoa_ros.models.store import derived_model, weights_path

if TYPE_CHECKING:
    from onnxruntime import InferenceSession


def open_intel(model: Model, provider: str) -> "InferenceSession":
    """On a CPU it runs in 8 bits, for which the other providers have no kernels."""
    if provider.lower() == "cpu":
        return open_onnx(derived_model(f"{model.name}-int8-v2.onnx", lambda: in_8_bits(model)))
    return open_onnx(derived_model(f"{model.name}-v3.onnx", lambda: as_onnx(model)), provider)


def as_onnx(model: Model) -> bytes:
    # Only the first start pays for importing onnx.
    from vfoa_ros.models.openvino_ir import onnx_from_ir

    paths = {path.suffix: path for path in map(weights_path, model.files)}
    return onnx_from_ir(paths[".xml"], paths[".bin"])


def statistics_file(model: Model) -> Path:
    """The ranges of its channels, which `benchmarks/perception_int8.py` measures."""
    return Path(__file__).with_name(f"{model.name}.npz")


def in_8_bits(model: Model) -> bytes:
    from vfoa_ros.models.int8 import quantized

    with np.load(statistics_file(model)) as statistics:
        return quantized(as_onnx(model), dict(statistics))
