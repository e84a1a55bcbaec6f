import numpy as np
import pytest
from scipy.signal import correlate

from vfoa_ros.models.catalogue import INTEL_GAZE, INTEL_HEAD_POSE
from vfoa_ros.models.intel import open_intel
from vfoa_ros.models.openvino_ir import onnx_from_ir
from vfoa_ros.models.runtime import open_onnx

WINDOW = 'strides="2, 2" pads_begin="1, 1" pads_end="1, 1" dilations="1, 1"'
NETWORK = f"""<net name="tiny"><layers>
<layer id="0" name="picture" type="Parameter"><data shape="1,2,6,6"/></layer>
<layer id="1" name="k" type="Const">
  <data element_type="f16" shape="3, 2, 3, 3" offset="4" size="108"/></layer>
<layer id="2" name="wide" type="Convert"/>
<layer id="3" name="conv" type="Convolution"><data {WINDOW}/></layer>
<layer id="4" name="relu" type="ReLU"/>
<layer id="5" name="answer" type="Result">
  <input><port><dim>1</dim><dim>3</dim><dim>3</dim><dim>3</dim></port></input></layer>
</layers><edges>
<edge from-layer="2" to-layer="3" to-port="1"/><edge from-layer="0" to-layer="3" to-port="0"/>
<edge from-layer="1" to-layer="2" to-port="0"/><edge from-layer="3" to-layer="4" to-port="0"/>
<edge from-layer="4" to-layer="5" to-port="0"/>
</edges></net>"""


def convert(folder, xml, kernel):
    (folder / "net.xml").write_text(xml)
    (folder / "net.bin").write_bytes(b"skip" + kernel.astype("<f2").tobytes())
    return onnx_from_ir(folder / "net.xml", folder / "net.bin")


def test_a_converted_convolution_equals_scipys_for_any_batch(tmp_path):
    rng = np.random.default_rng(0)
    kernel = rng.normal(size=(3, 2, 3, 3)).astype(np.float16)
    pictures = rng.normal(size=(2, 2, 6, 6)).astype(np.float32)

    (answer,) = open_onnx(convert(tmp_path, NETWORK, kernel)).run(["answer"], {"picture": pictures})

    padded = np.pad(pictures, [(0, 0), (0, 0), (1, 1), (1, 1)])
    expected = [[correlate(p, np.float32(k), "valid")[0, ::2, ::2] for k in kernel] for p in padded]
    np.testing.assert_allclose(answer, np.maximum(expected, 0), atol=1e-5)


def test_an_unknown_layer_is_named(tmp_path):
    with pytest.raises(ValueError, match="'relu' of type Swish"):
        convert(tmp_path, NETWORK.replace("ReLU", "Swish"), np.zeros(54))


@pytest.mark.parametrize("model", [INTEL_GAZE, INTEL_HEAD_POSE], ids=lambda model: model.name)
def test_faces_in_a_batch_do_not_affect_each_other(weights, model):
    network, rng = open_intel(model, "cpu"), np.random.default_rng(0)
    batch = {
        tensor.name: rng.uniform(0, 90, (2, *tensor.shape[1:])).astype(np.float32)
        for tensor in network.get_inputs()
    }
    alone = network.run(None, {name: values[1:] for name, values in batch.items()})
    np.testing.assert_allclose(np.array(network.run(None, batch))[:, 1:], alone, atol=1e-3)
