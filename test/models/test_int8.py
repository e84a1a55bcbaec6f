import numpy as np
import onnx
import pytest
from onnx import helper

from vfoa_ros.core.geometry import angle_deg
from vfoa_ros.core.settings import PerceptionSettings
from vfoa_ros.models.int8 import channel_statistics, quantized
from vfoa_ros.models.intel import as_onnx
from vfoa_ros.models.openvino_ir import serialized
from vfoa_ros.models.runtime import open_onnx
from vfoa_ros.perception.gaze import eye_patch
from vfoa_ros.perception.gaze.stills import StillReader
from vfoa_ros.perception.head_pose import networks
from vfoa_ros.sources.photo import read_photo


def network_with_channels_of_sizes(sizes, rng):
    constants = {
        "w1": rng.normal(size=(8, 3, 3, 3)) * sizes[:, None, None, None],
        "b1": rng.normal(size=8) * sizes,
        "w2": 1 / sizes[:, None, None, None],
        "b2": rng.normal(size=8),
        "w3": rng.normal(size=(8, 8, 3, 3)),
        "b3": rng.normal(size=8),
    }
    nodes = [
        helper.make_node("Identity", ["x"], ["same"]),
        helper.make_node("Concat", ["same"], ["a"], axis=1),
        helper.make_node("Conv", ["a", "w1", "b1"], ["b"], pads=[1] * 4),
        helper.make_node("Relu", ["b"], ["c"]),
        helper.make_node("Conv", ["c", "w2", "b2"], ["d"], group=8),
        helper.make_node("MaxPool", ["d"], ["e"], kernel_shape=[2, 2]),
        helper.make_node("Conv", ["e", "w3", "b3"], ["f"], pads=[1] * 4, strides=[2, 2]),
        helper.make_node("Identity", ["f"], ["y"]),
    ]
    x, y = (helper.make_tensor_value_info(n, onnx.TensorProto.FLOAT, [None] * 4) for n in "xy")
    graph = helper.make_graph(nodes, "tiny", [x], [y])
    return serialized(graph, {name: np.float32(values) for name, values in constants.items()})


@pytest.mark.parametrize("largest", [1, 1000])
def test_a_quantised_network_answers_alike_whatever_the_sizes_of_its_channels(largest):
    rng = np.random.default_rng(0)
    exact = network_with_channels_of_sizes(np.array([1.0] * 6 + [largest] * 2), rng)
    typical, other = ({"x": rng.normal(size=(n, 3, 12, 12)).astype(np.float32)} for n in (200, 5))

    quick = quantized(exact, channel_statistics(exact, typical))

    kinds = [node.op_type for node in onnx.load_from_string(quick).graph.node]
    assert (kinds.count("QLinearConv"), kinds.count("Conv")) == (3, 0)
    (expected,), (answer,) = (open_onnx(model).run(None, other) for model in (exact, quick))
    assert np.std(answer - expected) < 0.03 * np.std(expected)


def test_faces_read_within_a_degree_of_the_exact_networks(data, weights, monkeypatch):
    photos = [read_photo(path, 17) for path in sorted((data / "eye_gaze").glob("*.*g"))[::4]]
    quick = StillReader(PerceptionSettings())
    for module in (eye_patch, networks):
        monkeypatch.setattr(module, "open_intel", lambda model, _: open_onnx(as_onnx(model)))
    exact = StillReader(PerceptionSettings())

    pairs = [[r.read(photo, bodies=False).people[0] for r in (quick, exact)] for photo in photos]

    for part in ("head", "gaze"):
        assert 0 < np.mean([angle_deg(getattr(a, part), getattr(b, part)) for a, b in pairs]) < 1
