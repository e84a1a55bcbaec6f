"""Sessions for the models that Intel publishes as OpenVINO IR."""

from typing import TYPE_CHECKING

from vfoa_ros.models.catalogue import Model
from vfoa_ros.models.runtime import open_onnx
from vfoa_ros.models.store import derived_model, weights_path

if TYPE_CHECKING:
    from onnxruntime import InferenceSession


def open_intel(model: Model, provider: str) -> "InferenceSession":
    paths = {path.suffix: path for path in map(weights_path, model.files)}

    def convert() -> bytes:
        # Only the first start pays for importing onnx.
        from vfoa_ros.models.openvino_ir import onnx_from_ir

        return onnx_from_ir(paths[".xml"], paths[".bin"])

    return open_onnx(derived_model(f"{model.name}-v2.onnx", convert), provider)
