import runpy
from itertools import groupby, islice
from pathlib import Path

import numpy as np
import pytest

from vfoa_ros.core.geometry import angle_deg
from vfoa_ros.core.scene import Scene
from vfoa_ros.inference.cone import Cone, ConeParameters
from vfoa_ros.inference.view import view_of_rows
from vfoa_ros.simulation.habits import LOOKS, TALK
from vfoa_ros.simulation.live import LiveSimulation
from vfoa_ros.simulation.sensor import CLEAN, NOISY, Noise
from vfoa_ros.simulation.session import random_session, therapy_session


def runs(names):
    """(name, start_s, end_s) of each run of one name."""
    start = 0
    for name, group in groupby(names):
        end = start + len(list(group))
        yield name, start / 30, end / 30
        start = end


def test_habits_are_fitted_to_ami_and_give_a_meeting_like_its_own(data):
    script = runpy.run_path(Path(__file__).parents[2] / "benchmarks" / "fit_habits.py")
    ami = script["read_ami"](data)
    assert script["fit"](*ami) == {"looks": LOOKS, "talk": TALK._asdict()}
    simulated = script["describe"](*script["simulated_meeting"](1200))
    assert simulated == pytest.approx(script["describe"](*ami), abs=0.1)


@pytest.mark.parametrize("seed", range(8))
def test_a_perfect_sensor_sees_the_gaze_on_the_true_target(seed):
    session = random_session(40, seed, Noise())
    for person, truth in session.truth.items():
        view = view_of_rows(session.timeline, person)
        assert (view.seen == (truth != "unseen")).all()
        true = (truth[:, None] == np.array(view.names)) & (truth == np.roll(truth, 3))[:, None]
        assert view.present[true].all()
        off = angle_deg(view.gaze[:, None], view.directions)
        assert np.mean((off < np.hypot(*view.half_size_deg.T).T + 1)[true]) > 0.97
        assert np.nanpercentile(angle_deg(view.gaze, view.head), 80) < 47
        assert np.nanmean(angle_deg(view.head, view.body)) < np.nanmean(
            angle_deg(view.gaze, view.body)
        )


def test_rooms_vary_and_people_come_and_go():
    sessions = [random_session(20, seed, Noise()) for seed in range(30)]
    assert {len(session.truth) for session in sessions} == {2, 3, 4, 5, 6}
    assert {len(session.scene.targets) for session in sessions} >= {0, 1, 2, 3}
    assert any("unseen" in truth for session in sessions for truth in session.truth.values())


def test_noise_changes_the_measurements_and_not_the_behaviour():
    perfect, clean, again, noisy = (
        random_session(600, 1, noise, "interview") for noise in (Noise(), CLEAN, CLEAN, NOISY)
    )
    true, *measured = (s.timeline.people["person_1"].gaze for s in (perfect, clean, again, noisy))
    np.testing.assert_array_equal(measured[0], measured[1])
    np.testing.assert_array_equal(perfect.truth["person_1"], noisy.truth["person_1"])
    errors = [angle_deg(true, gaze) for gaze in measured]
    assert np.nanmedian(errors[0]) < 6 < 15 < np.nanmedian(errors[2])
    assert np.isnan(errors[2]).mean() == pytest.approx(0.19, abs=0.05)


def test_the_child_mostly_follows_phases_and_prompts():
    session = therapy_session(900, 0)
    truth, time_s = session.truth["child"], session.timeline.time_s
    for phase in session.scene.phases.values():
        during = truth[(time_s >= phase.start_s) & (time_s < phase.end_s)]
        assert np.isin(during, phase.on_task).mean() > 0.35
    after = [truth[time_s >= mark.stamp_ns / 1e9][:120] for mark in session.marks]
    assert all(names[0] == "elsewhere" for names in after)
    followed = [mark.target in names for mark, names in zip(session.marks, after, strict=True)]
    assert 0.55 < np.mean(followed) < 0.95


@pytest.mark.parametrize("seconds", [0.01, 1, 10])
def test_a_short_session_is_valid(seconds):
    for session in (therapy_session(seconds, 0), random_session(seconds, 0)):
        assert len(list(session.timeline.snapshots())) == max(1, seconds * 30)


def test_any_half_minute_of_the_live_stream_has_everything_that_a_controller_waits_for():
    snapshots = list(islice(LiveSimulation(Scene(), 0), 130 * 30))
    assert np.diff([s.stamp_ns for s in snapshots]) == pytest.approx(1e9 / 30, abs=1)
    cone = Cone(ConeParameters(threshold_deg=18))
    focus = np.array([[f.target for f in cone.step(snapshot)] for snapshot in snapshots])
    mutual = (focus == ("therapist", "child")).all(axis=1)
    for start in range(0, 100 * 30, 90):
        part = slice(start, start + 30 * 30)
        held = [(name, end - begin) for name, begin, end in runs(focus[part, 0])]
        assert {name for name, seconds in held if seconds > 1} >= {"robot", "screen", "therapist"}
        assert any(name == "elsewhere" and seconds > 3.5 for name, seconds in held)
        assert mutual[part].sum() > 30


@pytest.mark.parametrize(
    ("scene", "people"),
    [
        ({"people": {"Zoë": {"near": [0, 0, 0]}}}, ["Zoë"]),
        ({"people": {"a": {}, "b": {}, "c": {}}, "camera": {"tilt_deg": 30}}, ["a", "b", "c"]),
        ({"targets": {f"t{i}": {"position": [i / 9, 0, 1]} for i in range(50)}}, None),
        ({"targets": {"nao": {"frame": "gaze"}}}, None),
    ],
)
def test_the_live_stream_honours_the_scene(scene, people):
    scene = Scene.model_validate(scene)
    snapshot = next(iter(LiveSimulation(scene, 0)))
    assert [person.name for person in snapshot.people] == (people or ["person_1", "person_2"])
    assert [t.name for t in snapshot.targets] == [t.name for t in scene.placed_targets()]
    assert all(person.head is not None for person in snapshot.people)
