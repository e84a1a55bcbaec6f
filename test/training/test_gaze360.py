import math
from dataclasses import replace

import numpy as np
import pytest
from support.portraits import DEFAULT, FRAME_NS, faces_rows, head_photo, posed_track_of, vector

from vfoa_ros.core.errors import InputError
from vfoa_ros.core.geometry import angle_deg
from vfoa_ros.models.runtime import open_onnx
from vfoa_ros.perception.gaze.registry import create_backend
from vfoa_ros.perception.gaze.stage import face_view

torch = pytest.importorskip("torch")
nn = torch.nn

from vfoa_ros.training.gaze360 import export_gaze360  # noqa: E402


class Block(nn.Module):
    def __init__(self, before, after):
        super().__init__()
        stride = after // before
        self.conv1, self.bn1 = (
            nn.Conv2d(before, after, 3, stride, 1, bias=False),
            nn.BatchNorm2d(after),
        )
        self.conv2, self.bn2 = nn.Conv2d(after, after, 3, 1, 1, bias=False), nn.BatchNorm2d(after)
        shortcut = [nn.Conv2d(before, after, 1, stride, bias=False), nn.BatchNorm2d(after)]
        self.downsample = nn.Sequential(*(shortcut if stride == 2 else []))

    def forward(self, x):
        return (self.bn2(self.conv2(self.bn1(self.conv1(x)).relu())) + self.downsample(x)).relu()


class Reference(nn.Module):
    """Gaze360's layout and names in PyTorch, with a narrower ResNet so that the test is quick."""

    def __init__(self):
        super().__init__()
        layers = {"conv1": nn.Conv2d(3, 8, 7, 2, 3, bias=False), "bn1": nn.BatchNorm2d(8)}
        layers |= {"relu": nn.ReLU(), "pool": nn.MaxPool2d(3, 2, 1)}
        for number, (before, after) in enumerate([(8, 8), (8, 16), (16, 32), (32, 64)], start=1):
            layers[f"layer{number}"] = nn.Sequential(Block(before, after), Block(after, after))
        layers |= {"mean": nn.AdaptiveAvgPool2d(1), "flat": nn.Flatten()}
        layers |= {"fc1": nn.Linear(64, 1000), "fc1_relu": nn.ReLU(), "fc2": nn.Linear(1000, 256)}
        self.base_model = nn.Sequential()
        for name, layer in layers.items():
            self.base_model.add_module(name, layer)
        self.lstm = nn.LSTM(256, 256, num_layers=2, bidirectional=True, batch_first=True)
        self.last_layer = nn.Linear(512, 3)

    def forward(self, frames):
        yaw, pitch, error = self.last_layer(self.lstm(self.base_model(frames)[None])[0][0, 3])
        return math.pi * torch.stack([yaw.tanh(), pitch.tanh() / 2, error.sigmoid()])


@pytest.fixture
def model():
    torch.manual_seed(0)
    model = Reference().eval().requires_grad_(False)
    for name, tensor in model.state_dict().items():
        if name.endswith(("running_mean", "running_var")):
            tensor.uniform_(0.1, 0.5) if name.endswith("var") else tensor.normal_(0, 0.1)
    return model


def save(model, path, **options):
    tensors = {f"module.{name}": tensor for name, tensor in model.state_dict().items()}
    torch.save(
        {"epoch": 3, "state_dict": tensors, "best_prec1": torch.tensor(11.1)}, path, **options
    )
    return path


@pytest.mark.parametrize("zipped", [True, False], ids=["new format", "format of 2019"])
def test_the_two_files_equal_the_whole_network(model, tmp_path, zipped):
    checkpoint = save(model, tmp_path / "model.pth.tar", _use_new_zipfile_serialization=zipped)
    backbone, lstm = map(open_onnx, export_gaze360(checkpoint, tmp_path / "out"))
    frames = torch.randn(7, 3, 224, 224) * torch.arange(1, 8)[:, None, None, None]

    features = np.stack([backbone.run(None, {"input": f[None].numpy()})[0] for f in frames], axis=1)

    np.testing.assert_allclose(features[0], model.base_model(frames), rtol=1e-3, atol=1e-3)
    np.testing.assert_allclose(lstm.run(None, {"input": features})[0][0], model(frames), atol=1e-4)


def test_yaw_is_toward_the_images_left_and_pitch_up(model, tmp_path, data, weights, vfoa):
    # It states a small error, or its reading would give way to the head.
    model.last_layer.weight.zero_()
    model.last_layer.bias.copy_(torch.tensor([math.atanh(30 / 180), math.atanh(20 / 90), -3.0]))
    checkpoint = save(model, tmp_path / "model.pth.tar")
    assert (
        vfoa("models", "export", "gaze360", checkpoint, "--out", tmp_path / "out").returncode == 0
    )

    options = ["--hfov", 1, "--gaze-backend", "gaze360", "--gaze-model", tmp_path / "out"]
    (row,) = faces_rows(vfoa("faces", head_photo(data, 2, 0), *options))

    assert angle_deg(vector(row, "gaze_"), (-0.47, -0.342, -0.814)) < 0.5
    assert float(row["gaze_error_deg"]) == pytest.approx(180 / (1 + math.e**3), abs=0.1)


def test_only_a_persons_own_recent_frames_count(model, tmp_path, data, weights):
    backbone, _ = export_gaze360(save(model, tmp_path / "model.pth.tar"), tmp_path)
    settings = replace(DEFAULT, gaze_backend="gaze360", gaze_model=backbone)
    earlier = face_view(posed_track_of(head_photo(data, 2, 60)), 0)

    def after(before, frames_later):
        backend = create_backend(settings)
        backend.read_face(before)
        now = face_view(posed_track_of(head_photo(data, 3, 0)), frames_later * FRAME_NS)
        return tuple(backend.read_face(now).direction)

    alone = after(replace(earlier, name="other"), 1)
    assert after(earlier, 30) == after(earlier, 0) == alone != after(earlier, 1)


def test_a_checkpoint_never_runs_code(tmp_path):
    class Toucher:
        def __reduce__(self):
            return (tmp_path / "touched").touch, ()

    torch.save({"state_dict": Toucher()}, tmp_path / "model.pth.tar")
    with pytest.raises(InputError, match="never run"):
        export_gaze360(tmp_path / "model.pth.tar", tmp_path / "out")
    assert [path.name for path in tmp_path.iterdir()] == ["model.pth.tar"]


@pytest.mark.parametrize("fault", ["cut short", "no LSTM", "other size"])
def test_a_wrong_checkpoint_leaves_no_file(model, tmp_path, fault):
    if fault == "no LSTM":
        del model.lstm
    if fault == "other size":
        model.last_layer = nn.Linear(512, 2)
    path = save(model, tmp_path / "model.pth.tar")
    if fault == "cut short":
        path.write_bytes(path.read_bytes()[:100_000])
    with pytest.raises(InputError, match=r"gaze360_model\.pth\.tar"):
        export_gaze360(path, tmp_path / "out")
    assert not (tmp_path / "out").exists()
