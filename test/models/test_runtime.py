import os
import subprocess
import sys

import numpy as np
import pytest

from vfoa_ros.core.errors import InputError
from vfoa_ros.models.runtime import check_provider, open_onnx
from vfoa_ros.models.store import weights_path
from vfoa_ros.models.tflite_network import TfliteNetwork
from vfoa_ros.models.tflite_pruning import pruned


def test_providers_that_are_unknown_or_absent_are_named(monkeypatch):
    monkeypatch.setattr("onnxruntime.get_available_providers", lambda: ["CPUExecutionProvider"])
    with pytest.raises(InputError, match="Did you mean 'cuda'"):
        check_provider("cudo")
    with pytest.raises(InputError, match="onnxruntime-openvino"):
        check_provider("openvino")


def test_a_file_that_is_not_onnx_is_bad_input(tmp_path):
    (tmp_path / "net.onnx").write_text("<html>")
    with pytest.raises(InputError, match=r"net\.onnx cannot be loaded"):
        open_onnx(tmp_path / "net.onnx")


def test_telemetry_is_off_before_onnxruntime_loads_and_litert_is_quiet(weights):
    program = (
        "import os, sys; from vfoa_ros.models import runtime, store;"
        "runtime.open_tflite(store.weights_path('face_landmark.tflite'));"
        "print(os.environ['ORT_DISABLE_TELEMETRY'], 'onnxruntime' in sys.modules)"
    )
    weights_path("face_landmark.tflite")
    environment = os.environ | {"ORT_DISABLE_TELEMETRY": "0"}
    result = subprocess.run(
        [sys.executable, "-c", program], env=environment, capture_output=True, text=True
    )
    assert (result.stdout, result.stderr) == ("1 False\n", "")


def test_pruning_keeps_the_outputs_that_it_is_asked_for(weights):
    model = weights_path("pose_landmark_full.tflite").read_bytes()
    picture = np.random.default_rng(0).integers(0, 256, (256, 256, 3), np.uint8)
    whole = TfliteNetwork(model, black=0)(picture)
    skeleton, points = TfliteNetwork(pruned(model, ["Identity_4", "Identity"]), black=0)(picture)
    np.testing.assert_allclose(points, whole[0], atol=1e-3)
    np.testing.assert_allclose(skeleton, whole[4], atol=1e-5)
