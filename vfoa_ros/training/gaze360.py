"""Exporting the Gaze360 authors' checkpoint as two ONNX files.

The backbone and the LSTM are apart so that each frame is encoded once, not seven times. The graphs
are written straight from the tensors, which needs no model code and no exporter.
"""

import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
from numpy.typing import NDArray
from onnx import helper, numpy_helper

from vfoa_ros.core.errors import InputError
from vfoa_ros.core.files import replacing, require_file
from vfoa_ros.models.gaze360_files import IMAGE_SHAPE, SEQUENCE_SHAPE, gaze360_paths

_MAX_CHECKPOINT_BYTES = 1_000_000_000
_FEATURES = SEQUENCE_SHAPE[2]
# PyTorch stacks the gates as input, forget, cell, output; ONNX as input, output, forget, cell.
_ONNX_GATE_ORDER = [0, 3, 1, 2]

_Tensors = Mapping[str, NDArray[np.float32]]


def export_gaze360(checkpoint: Path, folder: Path | None = None) -> tuple[Path, Path]:
    """Write both files into `folder`, or the cache, and return their paths."""
    if folder is not None and folder.is_file():
        raise InputError(f"{folder} is a file. Name a folder for the two ONNX files.")
    tensors = _load(checkpoint)
    try:
        backbone, lstm = _backbone(tensors), _lstm(tensors)
    except (KeyError, ValueError, onnx.shape_inference.InferenceError) as error:
        cause = f"it has no tensor {error}" if isinstance(error, KeyError) else "its sizes differ"
        raise InputError(
            f"{checkpoint} is not a checkpoint of Gaze360's LSTM model: {cause}. "
            "Use the authors' gaze360_model.pth.tar."
        ) from None
    paths = gaze360_paths(folder)
    with replacing(paths[0], private=False) as first, replacing(paths[1], private=False) as second:
        first.write_bytes(backbone)
        second.write_bytes(lstm)
    return paths


def _load(checkpoint: Path) -> _Tensors:
    require_file(checkpoint, _MAX_CHECKPOINT_BYTES)
    try:
        content = torch.load(checkpoint, map_location="cpu", weights_only=True)
        # The authors trained with DataParallel, which prefixes every name.
        return {
            name.removeprefix("module."): tensor.detach().float().numpy()
            for name, tensor in content.get("state_dict", content).items()
            if isinstance(tensor, torch.Tensor)
        }
    except Exception:  # What a damaged or foreign file raises depends on its first bytes.
        raise InputError(
            f"{checkpoint} is not a PyTorch checkpoint of plain tensors. It is damaged, or it "
            "holds code, which is never run. Download gaze360_model.pth.tar again, and do not "
            "unpack it."
        ) from None


class _Graph:
    def __init__(self, tensors: _Tensors) -> None:
        self._tensors = tensors
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[onnx.TensorProto] = []

    def add(self, operator: str, *inputs: str | NDArray[Any], **attributes: Any) -> str:
        """Append a node and return the name of its output. Arrays become constants."""
        names = []
        for value in inputs:
            if not isinstance(value, str):
                self._constants.append(numpy_helper.from_array(value, f"c{len(self._constants)}"))
            names.append(value if isinstance(value, str) else self._constants[-1].name)
        output = f"{operator}{len(self._nodes)}"
        self._nodes.append(helper.make_node(operator, names, [output], **attributes))
        return output

    def linear(self, x: str, name: str) -> str:
        weight, bias = self._tensors[f"{name}.weight"], self._tensors[f"{name}.bias"]
        return self.add("Gemm", x, weight, bias, transB=1)

    def convolution(self, x: str, name: str, norm: str, stride: int) -> str:
        """With the batch normalisation that follows it."""
        weight = self._tensors[f"{name}.weight"]
        x = self.add("Conv", x, weight, strides=[stride] * 2, pads=[weight.shape[-1] // 2] * 4)
        parts = ("weight", "bias", "running_mean", "running_var")
        return self.add("BatchNormalization", x, *(self._tensors[f"{norm}.{p}"] for p in parts))

    def serialized(self, input_shape: tuple[int, ...], output: str, output_size: int) -> bytes:
        """The whole model, whose input is called `input`."""
        graph = helper.make_graph(
            self._nodes,
            "gaze360",
            [helper.make_tensor_value_info("input", onnx.TensorProto.FLOAT, input_shape)],
            [helper.make_tensor_value_info(output, onnx.TensorProto.FLOAT, (1, output_size))],
            self._constants,
        )
        model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 13)], ir_version=8)
        onnx.checker.check_model(model, full_check=True)
        return bytes(model.SerializeToString())


def _backbone(tensors: _Tensors) -> bytes:
    """ResNet-18 and two linear layers: a head's picture to 256 features."""
    graph = _Graph(tensors)
    x = graph.add("Relu", graph.convolution("input", "base_model.conv1", "base_model.bn1", 2))
    x = graph.add("MaxPool", x, kernel_shape=[3, 3], strides=[2, 2], pads=[1] * 4)
    for layer in range(1, 5):
        for index in range(2):
            block = f"base_model.layer{layer}.{index}"
            stride = 2 if layer > 1 and index == 0 else 1
            y = graph.add("Relu", graph.convolution(x, f"{block}.conv1", f"{block}.bn1", stride))
            y = graph.convolution(y, f"{block}.conv2", f"{block}.bn2", 1)
            if stride == 2:
                x = graph.convolution(x, f"{block}.downsample.0", f"{block}.downsample.1", stride)
            x = graph.add("Relu", graph.add("Add", x, y))
    x = graph.add("Flatten", graph.add("GlobalAveragePool", x))
    x = graph.linear(graph.add("Relu", graph.linear(x, "base_model.fc1")), "base_model.fc2")
    return graph.serialized(IMAGE_SHAPE, x, _FEATURES)


def _lstm(tensors: _Tensors) -> bytes:
    """Seven frames' features to the middle frame's yaw, pitch and expected error, in radians."""
    graph, frames = _Graph(tensors), SEQUENCE_SHAPE[1]

    def both_ways(name: str) -> NDArray[np.float32]:
        stacked = np.stack([tensors[f"lstm.{name}"], tensors[f"lstm.{name}_reverse"]])
        return stacked.reshape(2, 4, _FEATURES, -1)[:, _ONNX_GATE_ORDER].reshape(stacked.shape)

    # With a batch of one, reshaping does the work of transposing.
    by_frame = np.array([frames, 1, -1], dtype=np.int64)
    x = graph.add("Reshape", "input", by_frame)
    for layer in range(2):
        weights = both_ways(f"weight_ih_l{layer}"), both_ways(f"weight_hh_l{layer}")
        biases = np.hstack([both_ways(f"bias_ih_l{layer}"), both_ways(f"bias_hh_l{layer}")])
        x = graph.add("LSTM", x, *weights, biases, hidden_size=_FEATURES, direction="bidirectional")
        x = graph.add("Reshape", x, by_frame)
    x = graph.linear(graph.add("Gather", x, np.array(frames // 2, dtype=np.int64)), "last_layer")
    x = graph.add(
        "Where", np.array([True, True, False]), graph.add("Tanh", x), graph.add("Sigmoid", x)
    )
    x = graph.add("Mul", x, np.array([math.pi, math.pi / 2, math.pi], dtype=np.float32))
    return graph.serialized(SEQUENCE_SHAPE, x, 3)
