"""The map network to ONNX, and back for further training."""

import io
import warnings
from pathlib import Path

import onnx
import torch

from vfoa_ros.core.files import replacing
from vfoa_ros.inference.map_net.weights import CARD_KEY, SHIPPED_WEIGHTS, SIDE, Card
from vfoa_ros.inference.maps import MAP_NAMES
from vfoa_ros.training.map_net.hourglass import Hourglass


def export_network(network: Hourglass, path: Path, card: Card | None = None) -> None:
    written = io.BytesIO()
    with warnings.catch_warnings():
        # The newer exporter needs another package, and writes source paths into the file.
        warnings.simplefilter("ignore", DeprecationWarning)
        torch.onnx.export(
            torch.nn.Sequential(network, torch.nn.Sigmoid()),
            (torch.zeros(1, len(MAP_NAMES), SIDE, SIDE),),
            written,  # type: ignore[arg-type]
            input_names=["maps"],
            output_names=["focus"],
            dynamic_axes={"maps": {0: "frames"}, "focus": {0: "frames"}},
            opset_version=17,
            dynamo=False,
        )
    model = onnx.load_from_string(written.getvalue())
    onnx.helper.set_model_props(model, {CARD_KEY: (card or Card()).model_dump_json()})
    with replacing(path) as partial:
        partial.write_bytes(model.SerializeToString())


def shipped_network() -> Hourglass:
    weights = {
        tensor.name.removeprefix("0."): torch.tensor(onnx.numpy_helper.to_array(tensor))
        for tensor in onnx.load(SHIPPED_WEIGHTS).graph.initializer
    }
    network = Hourglass(width=len(weights["stem.bias"]))
    network.load_state_dict(weights)
    return network
