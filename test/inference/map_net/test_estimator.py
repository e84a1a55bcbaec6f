from dataclasses import replace

import numpy as np
import onnx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from vfoa_ros.core.errors import InputError
from vfoa_ros.core.geometry import direction_from
from vfoa_ros.core.records import Person, Snapshot, Target
from vfoa_ros.inference.map_net.estimator import MapNet, arg_max_rule, read_out
from vfoa_ros.inference.map_net.weights import CARD_KEY, SHIPPED_WEIGHTS, SIDE
from vfoa_ros.inference.maps import blobs, features_of
from vfoa_ros.inference.view import views_of_snapshot
from vfoa_ros.simulation.sensor import CLEAN
from vfoa_ros.simulation.session import random_session
from vfoa_ros.study.inputs.labelled import load_recording

AHEAD = np.array([0.0, 0.0, 1.0])
NETWORK = MapNet()


def room(gaze, /, *targets, **changes):
    person = Person("me", AHEAD, direction_from(gaze), direction_from(gaze), AHEAD)
    things = [
        Target(f"t{i}", AHEAD + 1.5 * direction_from(angles), (0.2, 0.2))
        for i, angles in enumerate(targets)
    ]
    return Snapshot(0, (replace(person, **changes),), tuple(things))


def features(*targets):
    return features_of(views_of_snapshot(room((0, 0), *targets))[0])


def blob(centre):
    return blobs(np.array([centre], dtype=float), np.array(10.0), SIDE)


@given(st.floats(-70, 70), st.floats(-60, 60))
def test_the_rule_finds_a_peak_to_a_tenth_of_a_degree(yaw, elevation):
    assert arg_max_rule(blob((yaw, elevation)), features((yaw, elevation + 9.9)), 10) == 0
    assert arg_max_rule(blob((yaw, elevation)), features((yaw, elevation + 10.1)), 10) == -1


def test_the_heights_of_overlapping_blobs_are_the_probabilities():
    focus_map = 0.6 * blob((0, 0)) + 0.25 * blob((14, 0))
    found = read_out(focus_map, features((0, 0), (14, 0), (150, 0)), 10)
    assert found[0] == pytest.approx([0.6, 0.25, 0, 0.15], abs=0.02)
    assert read_out(0.3 * blob((0, 0)), features((0, 0)), 10).argmax() == 1


@given(st.floats(-180, 180), st.floats(-90, 90))
def test_a_target_in_any_direction_can_be_chosen(yaw, elevation):
    (focus,) = NETWORK.step(room((yaw, elevation), (yaw, elevation), (yaw + 180, -elevation)))
    assert focus.target == "t0"


@pytest.mark.parametrize("missing", ["gaze", "head", "body", "speaking"])
def test_a_missing_input_is_done_without(missing):
    for gaze, expected in [((-25, 0), "t0"), ((0, -50), "elsewhere")]:
        (focus,) = NETWORK.step(room(gaze, (-30, 0), (30, 0), **{missing: None}))
        assert focus.target == expected


def test_no_many_and_coincident_targets_give_a_distribution():
    assert NETWORK.step(room((0, 0)))[0].distribution == {"elsewhere": 1.0}
    (twins,) = NETWORK.step(room((0, 0), (0, 0), (0, 0)))
    assert twins.target == "t0"
    assert twins.distribution["t1"] == pytest.approx(twins.probability, abs=0.01)
    grid = [(yaw, elevation) for yaw in range(0, 360, 36) for elevation in range(-50, 51, 25)]
    (many,) = NETWORK.step(room(grid[7], *grid))
    assert many.target == "t7"
    assert sum(many.distribution.values()) == pytest.approx(1)


def test_simulated_rooms_are_read_well_and_alike_live_and_offline():
    session = random_session(10, 3, CLEAN, "playroom")
    offline = NETWORK.run(session.timeline, causal=True)
    live = [NETWORK.step(snapshot)[0].target for snapshot in session.timeline.snapshots()]
    assert live == offline["person_1"].target.tolist()
    assert np.mean([offline[name].target == truth for name, truth in session.truth.items()]) > 0.8


def test_the_shipped_weights_are_small_and_read_a_real_interview(data):
    assert SHIPPED_WEIGHTS.stat().st_size < 2_000_000
    recording = load_recording(data / "interview")
    truth = recording.truth("applicant")
    estimate = NETWORK.run(recording.timeline, causal=False)["applicant"].target
    assert (estimate == truth)[truth != ""].mean() >= 0.83


@pytest.mark.parametrize(
    ("card", "cause"),
    [(None, "not a map network"), ("{", "not a map network"), ('{"format": 2}', "Upgrade")],
)
def test_another_kind_of_onnx_file_is_refused(tmp_path, card, cause):
    model = onnx.load(SHIPPED_WEIGHTS)
    onnx.helper.set_model_props(model, {CARD_KEY: card} if card else {})
    onnx.save(model, tmp_path / "other.onnx")
    with pytest.raises(InputError, match=cause):
        MapNet(tmp_path / "other.onnx")


def test_a_file_that_is_cut_short_is_refused(tmp_path):
    (tmp_path / "cut.onnx").write_bytes(SHIPPED_WEIGHTS.read_bytes()[:5000])
    with pytest.raises(InputError, match="cut short"):
        MapNet(tmp_path / "cut.onnx")
