"""The papers' estimators, against their equations."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import multivariate_normal, norm
from support.gaze_scripts import EYES, scripted, target_at, toward

from vfoa_ros.core.records import Person, Snapshot
from vfoa_ros.core.timeline import Timeline
from vfoa_ros.inference.aoi.areas import area_hit
from vfoa_ros.inference.aoi.estimator import Aoi, AoiParameters
from vfoa_ros.inference.cone import Cone
from vfoa_ros.inference.gaussian import Gaussian, GaussianParameters
from vfoa_ros.inference.windows import Trailing, centred, window_mean, window_median

ROBOT = target_at("robot", (0, 0), distance=2.0, size=(0.9, 0.5))


def focus(estimator, gaze, targets=(ROBOT,), others=(), **fields):
    child = Person("child", EYES, None if gaze is None else toward(gaze), **fields)
    return estimator.step(Snapshot(0, (child, *others), targets))[0]


@pytest.mark.parametrize(("angle", "expected"), [(9.9, "robot"), (10.1, "elsewhere")])
def test_the_cone_ends_at_ten_degrees(angle, expected):
    assert focus(Cone(), (0, angle)).target == expected


@pytest.mark.parametrize("known", [[0, 1, 2, 3], [0, 1], [2, 3]])
def test_gaussian_follows_bayes_rule(known):
    z, parameters = np.array([12.0, -5, 20, 8]), GaussianParameters()
    found = focus(
        Gaussian(),
        z[:2] if 0 in known else None,
        (replace(ROBOT, speaking=True),),
        head=toward(z[2:]) if 2 in known else None,
        speaking=True,
    )
    focused, unfocused = (
        multivariate_normal(cov=np.array(covariance)[np.ix_(known, known)]).pdf(z[known])
        for covariance in (parameters.focused, parameters.unfocused)
    )
    prior = parameters.prior[0b110]
    expected = prior * focused / (prior * focused + (1 - prior) * unfocused)
    assert found.distribution["robot"] == pytest.approx(expected)


def test_a_geometric_area_is_the_width_plus_noise_at_any_elevation():
    edge = np.degrees(np.arctan(0.45 / 2) + 0.069)
    assert focus(Aoi(), (edge - 0.1, 50)).target == "robot"
    assert focus(Aoi(), (edge + 0.1, 0)).target == "elsewhere"


def test_a_learned_width_applies_to_its_group_only():
    assert focus(Aoi(AoiParameters(widths={"child": {"robot": 3}})), (36, 0)).target == "robot"
    assert focus(Aoi(AoiParameters(widths={"adult": {"robot": 3}})), (36, 0)).target == "elsewhere"


def test_a_person_deletes_an_area_that_wholly_overlaps_theirs():
    adult = Person("adult", EYES + 3 * toward((0, 0)))
    assert focus(Aoi(), (0, 0), others=(adult,)).target == "adult"
    assert focus(Aoi(), (14, 0), others=(adult,)).target == "elsewhere"


@given(st.floats(11, 19), st.sampled_from([1, 2, 3]))
def test_a_partial_overlap_splits_where_the_gaussians_cross(gaze, sigmas):
    centres, halves = np.array([0.0, 20.0]), np.array([20.0, 10.0])
    hit = area_hit((gaze - centres)[None], halves[None], sigmas)
    assert hit[0] == norm(centres, halves / sigmas).pdf(gaze).argmax()


def test_histogram_offsets_undo_a_bias():
    room = {"robot": (-50, 0), "screen": (50, 0)}
    timeline, truth = scripted([*room] * 3, room, bias=(15, 0))
    estimator = Aoi(AoiParameters(offsets=True))
    assert (Aoi().run(timeline, False)["child"].target == truth).mean() < 0.1
    assert (estimator.run(timeline, False)["child"].target == truth).mean() > 0.95
    assert estimator.learned()["child"]["offsets_deg"]["robot"] == [14.4, 0]


@pytest.mark.parametrize(("frames", "kept"), [(9, False), (20, True)])
def test_the_last_filter_removes_looks_under_400_ms(frames, kept):
    timeline, _ = scripted(["robot"] * 40 + ["screen"] * frames + ["robot"] * 40, dwell_s=1 / 30)
    assert ("screen" in Aoi().run(timeline, False)["child"].target) == kept


@pytest.mark.parametrize(("gap", "expected"), [(30, "adult"), (90, "elsewhere")])
def test_a_briefly_lost_person_is_interpolated(gap, expected):
    child, there = Person("child", EYES, toward((0, 0))), EYES + 2 * toward((0, 0))
    snapshots = [
        Snapshot(i * 10**9 // 30, (child, Person("adult", None if 30 <= i < 30 + gap else there)))
        for i in range(150)
    ]
    series = Aoi().run(Timeline.from_snapshots(snapshots), False)["child"]
    assert series.target[30 + gap // 2] == expected


@given(st.lists(st.tuples(st.integers(1, 9), st.floats(-5, 5) | st.just(np.nan)), min_size=1))
def test_filters_equal_their_definitions(rows):
    steps, values = np.array(rows).T
    time_s, column = steps.cumsum() / 10, values[:, None]

    def expected(reduce, inside):
        windows = [values[inside(time_s - now) & ~np.isnan(values)] for now in time_s]
        return [reduce(window) if len(window) else np.nan for window in windows]

    medians = centred(window_median, 1.1, time_s, column)[:, 0]
    upper_median = expected(lambda x: np.sort(x)[len(x) // 2], lambda dt: abs(dt) < 0.55)
    np.testing.assert_array_equal(medians, upper_median)
    trailing = Trailing(window_mean, 0.75)
    means = [trailing.feed(("x",), time_s[[i]], column[[i]])[0, 0] for i in range(len(rows))]
    past = expected(np.mean, lambda dt: (dt > -0.75) & (dt <= 0))
    np.testing.assert_allclose(means, past, atol=1e-9)
