"""Converts OpenVINO's IR files to ONNX, so that Intel's models need no second runtime.

It knows the operators of the models that this package uses, and frees the batch dimension.
"""

from collections.abc import Mapping
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import helper, numpy_helper

_ELEMENT_TYPES = {"f16": "<f2", "f32": "<f4", "i32": "<i4", "i64": "<i8", "u64": "<u8"}
_SAME_IN_ONNX = {
    "Add": "Add",
    "Multiply": "Mul",
    "ReLU": "Relu",
    "Squeeze": "Squeeze",
    "Unsqueeze": "Unsqueeze",
}


def onnx_from_ir(xml_path: Path, bin_path: Path) -> bytes:
    """A serialized ONNX model, whose inputs and outputs have the IR's layer names."""
    network = ElementTree.parse(xml_path).getroot()
    blob = bin_path.read_bytes()
    layers = {layer.attrib["id"]: layer for layer in network.iterfind("layers/layer")}
    names = {key: _tensor_name(layer) for key, layer in layers.items()}
    sources: dict[str, list[str]] = {key: [] for key in layers}
    for edge in sorted(network.iterfind("edges/edge"), key=lambda e: int(e.attrib["to-port"])):
        sources[edge.attrib["to-layer"]].append(names[edge.attrib["from-layer"]])

    graph = helper.make_graph([], network.attrib["name"], [], [])
    constants: dict[str, NDArray[Any]] = {}
    for key, layer in layers.items():
        kind, name, inputs = layer.attrib["type"], names[key], sources[key]
        data = next((child.attrib for child in layer.iterfind("data")), {})
        if kind == "Parameter":
            graph.input.append(_batch_of(name, _integers(data["shape"])))
        elif kind == "Const":
            constants[name] = _constant(data, blob)
        elif kind == "Convert":  # Constants are widened as they are read.
            constants[name] = constants[inputs[0]]
        elif kind == "Reshape":
            constants[f"{name}/shape"] = np.array([-1, *_port_shape(layer, "output")[1:]])
            graph.node.append(helper.make_node(kind, [inputs[0], f"{name}/shape"], [name]))
        elif kind == "Multiply" and (channels := _scaled_channels(layer)):
            # As a convolution it takes the offset after it, and the layout of its neighbours.
            constants[inputs[1]] = constants[inputs[1]].reshape(channels, 1, 1, 1)
            graph.node.append(helper.make_node("Conv", inputs, [name], group=channels))
        elif kind == "Add" and (conv := _convolution_giving(inputs[0], graph)):
            constants[inputs[1]] = constants[inputs[1]].ravel()
            conv.input.append(inputs[1])
            conv.output[0] = name
        else:
            graph.node.append(_node(layer, data, inputs, name))
        if kind == "Result":
            graph.output.append(_batch_of(name, _port_shape(layer, "input")))
    return serialized(graph, constants)


def serialized(graph: onnx.GraphProto, constants: Mapping[str, NDArray[Any]]) -> bytes:
    """The model of a graph, with those of the constants that it uses."""
    used = {name for node in graph.node for name in node.input}
    graph.initializer.extend(
        numpy_helper.from_array(values, name) for name, values in constants.items() if name in used
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 13)], ir_version=8)
    return bytes(model.SerializeToString())


def _node(
    layer: ElementTree.Element, data: dict[str, str], inputs: list[str], name: str
) -> onnx.NodeProto:
    kind = layer.attrib["type"]
    if kind in _SAME_IN_ONNX:
        return helper.make_node(_SAME_IN_ONNX[kind], inputs, [name])
    if kind == "Concat":
        return helper.make_node("Concat", inputs, [name], axis=int(data["axis"]))
    if kind == "MatMul":
        flips: dict[str, Any] = {
            f"trans{side.upper()}": int(data[f"transpose_{side}"] == "true") for side in "ab"
        }
        return helper.make_node("Gemm", inputs, [name], **flips)
    if kind == "Convolution":
        dilations = _integers(data["dilations"])
        return helper.make_node("Conv", inputs, [name], dilations=dilations, **_window(data))
    if kind == "MaxPool":
        kernel, ceil = _integers(data["kernel"]), int(data["rounding_type"] == "ceil")
        return helper.make_node(
            "MaxPool", inputs, [name], kernel_shape=kernel, ceil_mode=ceil, **_window(data)
        )
    if kind == "Result" or (
        kind == "StridedSlice" and _port_shape(layer, "input") == _port_shape(layer, "output")
    ):
        return helper.make_node("Identity", inputs[:1], [name])
    raise ValueError(f"cannot convert layer '{layer.attrib['name']}' of type {kind}")


def _convolution_giving(name: str, graph: onnx.GraphProto) -> onnx.NodeProto | None:
    return next((n for n in graph.node if n.op_type == "Conv" and n.output[0] == name), None)


def _scaled_channels(multiply: ElementTree.Element) -> int | None:
    """The number of a picture's channels, if the layer gives each its own factor."""
    picture, factors = (_port_shape(multiply, "input", port) for port in (1, 2))
    return picture[1] if len(picture) == 4 and factors == [1, picture[1], 1, 1] else None


def _window(data: dict[str, str]) -> dict[str, Any]:
    pads = _integers(data["pads_begin"]) + _integers(data["pads_end"])
    return {"strides": _integers(data["strides"]), "pads": pads}


def _constant(data: dict[str, str], blob: bytes) -> NDArray[Any]:
    start = int(data["offset"])
    raw = blob[start : start + int(data["size"])]
    values = np.frombuffer(raw, _ELEMENT_TYPES[data["element_type"]])
    wide = np.float32 if values.dtype.kind == "f" else np.int64
    return values.astype(wide).reshape(_integers(data["shape"]))


def _tensor_name(layer: ElementTree.Element) -> str:
    is_public = layer.attrib["type"] in ("Parameter", "Result")
    return layer.attrib["name"] if is_public else f"layer_{layer.attrib['id']}"


def _batch_of(name: str, shape: list[int]) -> onnx.ValueInfoProto:
    return helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, ["batch", *shape[1:]])


def _port_shape(layer: ElementTree.Element, side: str, port: int = 1) -> list[int]:
    return [int(dim.text or 0) for dim in layer.iterfind(f"{side}/port[{port}]/dim")]


def _integers(text: str) -> list[int]:
    return [int(part) for part in text.split(",") if part.strip()]
