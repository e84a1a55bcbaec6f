"""What every estimator must do."""

import json
from dataclasses import replace

import numpy as np
import pytest
from support.gaze_scripts import AWAY, EYES, ROOM, scripted, target_at, toward

from vfoa_ros.core.records import Person, Snapshot
from vfoa_ros.core.timeline import Timeline
from vfoa_ros.inference import view
from vfoa_ros.inference.adaptive.estimator import Adaptive
from vfoa_ros.inference.aoi.estimator import Aoi, AoiParameters
from vfoa_ros.inference.registry import ESTIMATORS, create_estimator
from vfoa_ros.simulation.session import random_session


@pytest.fixture(params=ESTIMATORS)
def estimator(request):
    return create_estimator(request.param)


def child(angles=(0, 0), **fields):
    return Person("child", **{"position": EYES, "gaze": toward(angles), **fields})


def changing_room():
    """People come and go, and targets are added, moved and removed."""
    rng = np.random.default_rng(0)
    for frame, snapshot in enumerate(random_session(5, 3, layout="meeting").timeline.snapshots()):
        people = snapshot.people if 20 < frame < 110 else snapshot.people[:-1]
        toy = target_at("toy", (0, 0) if frame < 70 else (30, -20))
        if rng.random() > 0.1:
            yield replace(snapshot, people=people, targets=(toy,) if frame % 60 > 10 else ())


def assert_steps_equal_causal_run(estimator):
    snapshots = list(changing_room())
    live = [focus for snapshot in snapshots for focus in estimator.step(snapshot)]
    learned = estimator.learned()
    for person, series in estimator.run(Timeline.from_snapshots(snapshots), causal=True).items():
        own = [focus for focus in live if focus.person == person]
        assert [focus.target for focus in own] == list(series.target)
        stepped = [[focus.distribution.get(name, 0) for name in series.names] for focus in own]
        np.testing.assert_allclose(stepped, np.nan_to_num(series.probabilities), atol=1e-5)
    assert estimator.learned() == learned


def test_stepping_equals_a_causal_run(estimator, monkeypatch):
    monkeypatch.setattr(view, "_PAIRS_PER_VIEW", 150)
    assert_steps_equal_causal_run(estimator)


def test_running_histogram_offsets_do_not_depend_on_the_chunks():
    assert_steps_equal_causal_run(Aoi(AoiParameters(offsets=True)))


def test_an_offline_run_does_not_depend_on_the_chunks(estimator, monkeypatch):
    timeline = Timeline.from_snapshots(changing_room())
    whole = estimator.run(timeline, causal=False)
    monkeypatch.setattr(view, "_PAIRS_PER_VIEW", 100)
    for person, series in estimator.run(timeline, causal=False).items():
        np.testing.assert_allclose(series.probabilities, whole[person].probabilities, atol=1e-5)


@pytest.mark.parametrize("causal", [False, True])
def test_plain_looks_are_found(estimator, causal):
    timeline, truth = scripted([*ROOM, ("elsewhere", (80, 35))], noise=1.0, dwell_s=3)
    series = estimator.run(timeline, causal)["child"]
    assert (series.target == truth).mean() > 0.85
    assert json.loads(json.dumps(estimator.learned(), allow_nan=False)) == estimator.learned()


FIFTY = tuple(target_at(f"t{i}", (i % 10 * 30 - 150, i // 10 * 25 - 50)) for i in range(50))
BEHIND = (target_at("behind", (150, 0)), target_at("ahead", (0, 0)))
EITHER = {"ahead", "behind", "elsewhere"}
ROOMS = {
    "no targets": (child(), (), {"elsewhere"}),
    "fifty targets": (child(), FIFTY, {"t25", "t5"}),  # Seen from above, a column is one area.
    "coincident": (child(), (target_at("a", (0, 0)), target_at("b", (0, 0))), {"a", "b"}),
    "behind the shoulder": (child((150, 0), body=toward((0, 0))), BEHIND, {"behind"}),
    "head only": (child(gaze=None, head=toward((0, 0))), BEHIND, {"ahead"}),
    "target at the eyes": (child(), (target_at("a", (0, 0), distance=0),), {"elsewhere"}),
    "no size": (child(), (target_at("dot", (0, 0), size=(0, 0)),), {"dot"}),
    "straight down": (child((0, -90)), (target_at("toy", (0, -90)),), {"toy", "elsewhere"}),
    "at the camera": (child(position=np.zeros(3)), BEHIND, EITHER),
    "wild errors": (child(gaze_error_deg=np.inf, head_error_deg=-1.0), BEHIND, EITHER),
}


@pytest.mark.parametrize("causal", [False, True])
@pytest.mark.parametrize("room", ROOMS)
def test_odd_rooms_give_a_distribution(estimator, room, causal):
    person, targets, expected = ROOMS[room]
    snapshots = [Snapshot(frame * 10**8, (person,), targets) for frame in range(12)]
    series = estimator.run(Timeline.from_snapshots(snapshots), causal)["child"]
    assert (series.probabilities >= 0).all()
    np.testing.assert_allclose(series.probabilities.sum(axis=1), 1, rtol=1e-5)
    assert series.target[-1] in expected
    json.dumps(estimator.learned(), allow_nan=False)


@pytest.mark.parametrize(
    "lacking",
    [
        {"gaze": None},
        {"position": None},
        {"gaze": np.zeros(3)},
        {"gaze": np.array([0, np.nan, -1])},
        {"position": np.array([0, np.inf, 2])},
    ],
)
def test_no_estimate_is_unseen_and_does_no_harm(estimator, lacking):
    people = [child(), child(**lacking), child()]
    snapshots = [Snapshot(i * 10**8, (person,), BEHIND) for i, person in enumerate(people)]
    expected = ["ahead", "unseen", "ahead"]
    assert [estimator.step(snapshot)[0].target for snapshot in snapshots] == expected
    series = estimator.run(Timeline.from_snapshots(snapshots), causal=False)["child"]
    interpolated = estimator.name == "aoi" and "position" in lacking
    assert list(series.target) == (["ahead"] * 3 if interpolated else expected)


def test_someone_who_is_never_seen_is_still_a_target(estimator):
    people = child(), Person("adult", EYES + 2 * toward((0, 0))), Person("absent")
    focuses = estimator.step(Snapshot(0, people))
    assert [focus.target for focus in focuses] == ["adult", "unseen", "unseen"]
    assert set(focuses[0].distribution) == {"adult", "elsewhere"}
    found = estimator.run(Timeline.from_snapshots([Snapshot(0, people)]), causal=False)
    assert [series.target[0] for series in found.values()] == ["adult", "unseen", "unseen"]


def test_an_empty_room_gives_nothing(estimator):
    assert estimator.step(Snapshot(0)) == estimator.step(Snapshot(1, (), BEHIND)) == ()
    assert estimator.run(Timeline.from_snapshots([]), causal=False) == {}


@pytest.mark.parametrize("make", [Adaptive, lambda: Aoi(AoiParameters(offsets=True))])
def test_what_was_learned_survives_a_restart(make):
    snapshots = list(scripted([*ROOM, AWAY] * 3, bias=(12, 0))[0].snapshots())
    unbroken, restarted = make(), make()
    restarted.restore(json.loads(json.dumps(unbroken.state())))
    for snapshot in snapshots[:480]:
        unbroken.step(snapshot)
    restarted.restore(json.loads(json.dumps(unbroken.state(), allow_nan=False)))
    assert restarted.learned() == unbroken.learned() != {}
    same = [unbroken.step(s)[0].target == restarted.step(s)[0].target for s in snapshots[480:]]
    assert np.mean(same) > 0.9


def test_a_run_starts_afresh(estimator):
    timeline, _ = scripted(["robot", AWAY], bias=(6, 0))
    first, second = (estimator.run(timeline, True)["child"].probabilities for _ in range(2))
    np.testing.assert_array_equal(first, second)
