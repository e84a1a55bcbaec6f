import numpy as np
import pytest

from vfoa_ros.training.map_net import augmentation
from vfoa_ros.training.map_net.examples import AVERTED, simulated_examples

BEFORE = simulated_examples(rooms=12, seed=0)


def count(features):
    return (~np.isnan(features.targets[..., 0])).sum(axis=1)


def after(change, *arguments):
    return change(np.random.default_rng(0), BEFORE, *arguments)


def test_removal_leaves_a_target_and_turns_lost_labels_into_aversions():
    changed = after(augmentation.remove_targets)
    had, left = count(BEFORE.features), count(changed.features)
    assert set(left[had == 4]) == {1, 2, 3, 4}
    assert (left >= np.minimum(had, 1)).all()
    lost = np.isnan(changed.features.targets[np.arange(len(BEFORE)), BEFORE.focus, 0])
    assert lost[BEFORE.focus != AVERTED].any()
    np.testing.assert_array_equal(changed.focus, np.where(lost, AVERTED, BEFORE.focus))


def test_up_to_two_targets_are_added_and_half_of_them_speak():
    changed = after(augmentation.add_targets)
    assert set(count(changed.features) - count(BEFORE.features)) == {0, 1, 2}
    assert changed.features.target_speaking[:, -2:].mean() == pytest.approx(0.5, abs=0.03)
    np.testing.assert_array_equal(changed.focus, BEFORE.focus)


def shifts(changed):
    """Of the gaze, and of the gaze relative to the first target."""
    gaze = changed.features.gaze - BEFORE.features.gaze
    target = changed.features.targets[:, 0] - BEFORE.features.targets[:, 0]
    return np.nanstd(gaze), np.nanstd(gaze - target)


def test_global_noise_moves_all_together_and_feature_noise_each_apart():
    assert shifts(after(augmentation.add_global_noise)) == pytest.approx((5, 0), abs=0.2)
    assert shifts(after(augmentation.add_feature_noise)) == pytest.approx((2, 8**0.5), abs=0.2)


def test_feature_noise_ends_before_training_does():
    assert shifts(after(augmentation.augmented, 0.1))[1] > 2
    assert shifts(after(augmentation.augmented, 0.9))[1] < 1e-9
