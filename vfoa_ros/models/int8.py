"""Quantises the convolutions of a small ONNX network to 8 bits, which saves 40% of its time.

onnxruntime's own quantiser gives a tensor one range. The channels of Intel's networks differ in
size by orders of magnitude, so here each has its own, which the next layer's weights absorb.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import helper, numpy_helper

from vfoa_ros.core.geometry import Array
from vfoa_ros.models.openvino_ir import serialized
from vfoa_ros.models.runtime import open_onnx

# Seven bits, since x86 processors without VNNI add pairs of products in 16 bits.
_LARGEST_WEIGHT = 63
_MIDDLE = 128
# Other inputs go further than the typical ones, and may fire a channel that those hardly did.
_HEADROOM, _LEAST_OF_MEDIAN = 1.15, 0.3
# onnxruntime's quick kernel takes channels in fours.
_CHANNEL_BLOCK = 4
_ON_BYTES = ("Conv", "Relu", "MaxPool", "Concat")

Statistics = Mapping[str, NDArray[Any]]
"""For each tensor of pictures (3, channels): the least, the mean and the greatest value."""


class _Coding(NamedTuple):
    """A value is `step * (byte - zero)`."""

    step: Array
    """One for each channel."""
    zero: int


def channel_statistics(model: bytes, inputs: Mapping[str, NDArray[np.float32]]) -> Statistics:
    """Of the tensors between the convolutions, on a batch of typical inputs."""
    tree = onnx.load_from_string(model)
    names = [node.output[0] for node in tree.graph.node if node.op_type in _ON_BYTES]
    tree.graph.output.extend(map(helper.make_empty_tensor_value_info, names))
    tensors = open_onnx(tree.SerializeToString()).run(names, dict(inputs))
    return {
        name: np.array([measure(values, axis=(0, 2, 3)) for measure in (np.min, np.mean, np.max)])
        for name, values in zip(names, tensors, strict=True)
        if values.ndim == 4 and values.shape[2] > 1
    }


def quantized(model: bytes, statistics: Statistics) -> bytes:
    """The convolutions between tensors that have statistics work on bytes; the rest stays."""
    return _Quantizer(onnx.load_from_string(model).graph, statistics).model()


class _Quantizer:
    def __init__(self, graph: onnx.GraphProto, statistics: Statistics) -> None:
        self._source, self._statistics = graph, statistics
        self._graph = helper.make_graph([], graph.name, graph.input, graph.output)
        self._constants = {t.name: numpy_helper.to_array(t) for t in graph.initializer}
        self._rectified = {n.input[0]: n.output[0] for n in graph.node if n.op_type == "Relu"}
        self._joined = {name for n in graph.node if n.op_type == "Concat" for name in n.input}
        self._codings: dict[str, _Coding] = {}
        """Of the tensors that exist as bytes, which have "/q" after their name."""
        self._floats = {value.name for value in graph.input} | self._constants.keys()

    def model(self) -> bytes:
        for node in self._source.node:
            source, result = node.input[0], node.output[0]
            if node.op_type == "Conv" and {source, result} <= self._statistics.keys():
                self._convolve(node)
            elif node.op_type == "Relu" and result in self._codings:
                continue
            elif node.op_type in ("MaxPool", "Concat") and source in self._codings:
                steps = np.concatenate([self._codings[name].step for name in node.input])
                self._codings[result] = _Coding(steps, self._codings[source].zero)
                self._add(node.op_type, [f"{name}/q" for name in node.input], f"{result}/q", node)
            else:
                self._add(node.op_type, list(map(self._as_floats, node.input)), result, node)
                self._floats.add(result)
        return serialized(self._graph, self._constants)

    def _convolve(self, node: onnx.NodeProto) -> None:
        source, (weights, bias) = node.input[0], (self._constants[n] for n in node.input[1:])
        # Bytes that start at zero rectify by themselves.
        result = self._rectified.get(node.output[0], node.output[0])
        before = self._as_bytes(source)
        after = self._codings[result] = self._coding(result)
        mean = self._statistics[source][1] / before.step
        # A depthwise convolution has its input's channels along the first axis.
        shape = (-1, 1, 1, 1) if weights.shape[1] == 1 else (1, -1, 1, 1)
        weights = weights * before.step.reshape(shape)
        unit = np.abs(weights).max(axis=(1, 2, 3), keepdims=True) / _LARGEST_WEIGHT + 1e-12
        whole = np.rint(weights / unit)
        # On average, the bias makes up for the rounding of the weights.
        bias = bias + ((weights - whole * unit) * mean.reshape(shape)).sum(axis=(1, 2, 3))
        if whole.shape[1] > 1:
            whole = np.pad(whole, [(0, 0), (0, -whole.shape[1] % _CHANNEL_BLOCK), (0, 0), (0, 0)])
        inputs = [
            *(f"{source}/q", np.float32(1), np.uint8(before.zero)),
            *(whole.astype(np.int8), (unit.ravel() / after.step).astype(np.float32), np.int8(0)),
            *(np.float32(1), np.uint8(after.zero)),
            np.rint(bias / unit.ravel()).clip(-(2**30), 2**30).astype(np.int32),
        ]
        self._add("QLinearConv", inputs, f"{result}/q", node)

    def _coding(self, name: str) -> _Coding:
        """The zero, which a tensor's channels share, lies where their steps become finest."""
        least, _, greatest = _HEADROOM * self._statistics[name].astype(np.float64)
        zeros = [0] if name in self._rectified.values() else list(range(16, 241, 16))
        zeros = [_MIDDLE] if name in self._joined else zeros
        steps = np.array([np.maximum(-least / (z or 1), greatest / (255 - z)) for z in zeros])
        steps = np.maximum(steps, _LEAST_OF_MEDIAN * np.median(steps, axis=1, keepdims=True))
        best = int(np.log(steps).sum(axis=1).argmin())
        return _Coding(steps[best], zeros[best])

    def _as_bytes(self, name: str) -> _Coding:
        if name not in self._codings:
            coding = self._codings[name] = self._coding(name)
            spare = -len(coding.step) % _CHANNEL_BLOCK
            self._add("QuantizeLinear", [name, *_per_channel(coding)], f"{name}/unpadded")
            pads = np.array([0, 0, 0, 0, 0, spare, 0, 0])
            self._add("Pad", [f"{name}/unpadded", pads], f"{name}/q")
        return self._codings[name]

    def _as_floats(self, name: str) -> str:
        if name not in self._floats:
            self._add("DequantizeLinear", [f"{name}/q", *_per_channel(self._codings[name])], name)
            self._floats.add(name)
        return name

    def _add(
        self, kind: str, inputs: list[Any], result: str, like: onnx.NodeProto | None = None
    ) -> None:
        """An input is a name or a constant. The node takes the attributes of `like`."""
        names = [x if isinstance(x, str) else f"{result}/{n}" for n, x in enumerate(inputs)]
        self._constants |= {
            n: np.asarray(x) for n, x in zip(names, inputs, strict=True) if n is not x
        }
        node = helper.make_node(kind, names, [result])
        node.attribute.extend(like.attribute if like else ())
        self._graph.node.append(node)


def _per_channel(coding: _Coding) -> tuple[NDArray[np.float32], NDArray[np.uint8]]:
    return coding.step.astype(np.float32), np.full(len(coding.step), coding.zero, np.uint8)
