import sys

import numpy as np
import pytest
import torch
from torch.nn.functional import binary_cross_entropy

import vfoa_ros.training
from vfoa_ros.core.errors import InputError
from vfoa_ros.inference.map_net.estimator import MapNet, read_out
from vfoa_ros.inference.map_net.weights import SIDE
from vfoa_ros.inference.maps import draw_maps
from vfoa_ros.inference.registry import create_estimator
from vfoa_ros.simulation.sensor import TYPICAL
from vfoa_ros.simulation.session import random_session
from vfoa_ros.study.fitting.examples import example_of
from vfoa_ros.training.map_net import training
from vfoa_ros.training.map_net.examples import recorded_examples, simulated_examples
from vfoa_ros.training.map_net.export import shipped_network
from vfoa_ros.training.map_net.hourglass import focus_map_loss

EXAMPLES = simulated_examples(rooms=3, seed=0)


@pytest.fixture(autouse=True)
def _one_thread():
    torch.set_num_threads(1)


def test_the_loss_is_that_of_equations_2_to_4():
    torch.manual_seed(0)
    logits, wanted, saliency = torch.randn(2, 8, 8), torch.rand(2, 8, 8), torch.rand(2, 8, 8) / 2
    out = torch.sigmoid(logits)
    focused = binary_cross_entropy(out[0], wanted[0])
    aversion = binary_cross_entropy(saliency[1] / saliency[1].max() * out[1], torch.zeros(8, 8))
    loss = focus_map_loss(logits, wanted, saliency, torch.tensor([True, False]))
    assert loss.item() == pytest.approx((focused + aversion).item() / 2, rel=1e-5)


def test_the_shipped_network_is_the_same_in_torch_and_onnx():
    features = EXAMPLES.features.rows(slice(8))
    logits = shipped_network()(torch.from_numpy(draw_maps(features, SIDE)))
    expected = torch.sigmoid(logits)[:, 0].detach().numpy()
    np.testing.assert_allclose(MapNet().focus_maps(features), expected, atol=1e-4)


def test_training_lowers_the_loss_and_leaves_a_blinded_map_unread():
    network, batch = training.new_network(4, 0), EXAMPLES.rows(np.arange(0, 400, 5))
    network.blind_to(["gaze"])
    before = training.loss_on(network, batch).item()
    training.train(network, EXAMPLES, 80)
    assert training.loss_on(network, batch).item() < 0.8 * before
    assert not network.stem.weight[:, 1].any()


def test_fine_tuning_adapts_the_network_to_a_noisier_room(tmp_path, monkeypatch):
    monkeypatch.setattr(training, "FINE_TUNING_STEPS", 80)
    session = random_session(120, 5, TYPICAL, "meeting")
    for series in session.timeline.people.values():
        series.gaze_error_deg[:] = np.nan
    early = session.timeline.time_s < 100
    labelled = [
        example_of("", session.timeline, p, np.where(early, t, ""))
        for p, t in session.truth.items()
    ]
    training.fine_tune(labelled, tmp_path / "room.onnx")

    late = [
        example_of("", session.timeline, p, np.where(early, "", t))
        for p, t in session.truth.items()
    ]
    held_out = recorded_examples(late)
    errors = []
    for network in (MapNet(), MapNet(tmp_path / "room.onnx")):
        maps = network.focus_maps(held_out.features)
        chosen = read_out(maps, held_out.features, 10).argmax(axis=1)
        errors.append(np.mean(chosen != held_out.focus % (held_out.features.targets.shape[1] + 1)))
    assert errors[1] < errors[0] - 0.05


def test_labels_that_match_nothing_are_refused():
    session = random_session(2, 0)
    with pytest.raises(InputError, match="No frame has a label"):
        recorded_examples(
            [example_of("", session.timeline, "person_1", np.full(60, "moon", dtype=object))]
        )


def test_the_command_trains_on_simulated_rooms_and_on_recordings(vfoa, tmp_path):
    out, quick = tmp_path / "net.onnx", ["--steps", 2, "--width", 2]
    assert "simulated" in vfoa("train", "--out", out, *quick, "--threshold", 15).stdout
    assert create_estimator(fitted=out).threshold_deg == 15

    (tmp_path / "scene.yaml").write_text("targets: {toy: {position: [0, 0, 0]}}")
    rows = "".join(f"{time_s},ann,0,0,2,0,0,-1\n" for time_s in range(4))
    (tmp_path / "frames.csv").write_text("time_s,person,x,y,z,gaze_x,gaze_y,gaze_z\n" + rows)
    assert "a labels.csv" in vfoa("train", tmp_path, "--out", out, *quick).stderr
    (tmp_path / "labels.csv").write_text("person,start_s,end_s,target\nann,0,3,toy\nann,3,4,tyo")
    result = vfoa("train", tmp_path, "--out", out, *quick)
    assert "3 labelled frames" in result.stdout
    assert "'tyo'" in result.stderr
    (tmp_path / "coder.csv").write_text("person,start_s,end_s,target\nann,0,2,toy")
    coder = ["--out", out, *quick, "--labels", "coder.csv"]
    assert "2 labelled frames" in vfoa("train", tmp_path, *coder).stdout
    assert vfoa("train", *coder).returncode == 2


def test_the_command_replaces_no_other_file(vfoa, tmp_path):
    (tmp_path / "labels.csv").write_text("mine")
    for out in ("labels.csv", "labels.csv/net.onnx", "."):
        assert vfoa("train", "--out", tmp_path / out, "--steps", 1).returncode == 2
    assert (tmp_path / "labels.csv").read_text() == "mine"


def test_the_command_names_the_missing_extra(vfoa, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    monkeypatch.delitem(sys.modules, training.__name__)
    monkeypatch.delattr(vfoa_ros.training.map_net, "training")
    result = vfoa("train", "--out", tmp_path / "net.onnx")
    assert result.returncode == 2
    assert "`train` extra" in result.stderr
