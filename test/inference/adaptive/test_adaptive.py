from dataclasses import replace

import numpy as np
import pytest
from support.gaze_scripts import AWAY, EYES, ROOM, scripted, target_at, toward

from vfoa_ros.core.records import Person, Snapshot
from vfoa_ros.core.timeline import TargetSeries, Timeline
from vfoa_ros.inference.adaptive.estimator import Adaptive
from vfoa_ros.inference.cone import Cone, ConeParameters
from vfoa_ros.simulation.sensor import CLEAN, TYPICAL
from vfoa_ros.simulation.session import random_session
from vfoa_ros.study.evaluation import metrics
from vfoa_ros.study.inputs.labelled import load_recording

both_modes = pytest.mark.parametrize("causal", [False, True])
TOUR = [*ROOM, AWAY] * 4


def targets(timeline, causal):
    return Adaptive().run(timeline, causal)["child"].target


@both_modes
@pytest.mark.parametrize(
    "sensor", [{"bias": (12, -8)}, {"gain": 0.7}, {"noise": 8.0}, {"noise": 0.0}]
)
def test_one_configuration_suits_any_sensor(sensor, causal):
    timeline, truth = scripted(TOUR, **sensor)
    assert (targets(timeline, causal) == truth).mean() > 0.88


@both_modes
def test_it_reports_the_errors_that_it_found(causal):
    estimator = Adaptive()
    estimator.run(scripted(TOUR, bias=(7, -5), gain=0.8)[0], causal)
    learned = estimator.learned()["child"]
    for name, angles in ROOM.items():
        expected = (7, -5) - 0.2 * np.array(angles)
        np.testing.assert_allclose(learned["offsets_deg"][name], expected, atol=1.5)
    assert learned["gain"][0] == pytest.approx(0.8, abs=0.05)
    assert learned["noise_deg"] == pytest.approx(2.0, rel=0.4)


@both_modes
@pytest.mark.parametrize(("noise", "beside"), [(1.0, 20), (3.0, 25), (5.0, 35)])
def test_no_fixation_is_invented_on_a_target_that_is_never_looked_at(noise, beside, causal):
    window = ("elsewhere", (0, -10 + beside))
    timeline, _ = scripted(["screen", "door", window, window] * 5, noise=noise)
    on_robot = targets(timeline, causal) == "robot"
    assert np.convolve(on_robot, np.ones(12), "valid").max() < 12
    assert on_robot.mean() < 0.01


@both_modes
def test_a_stare_past_the_only_target_is_not_taken_for_a_bias(causal):
    timeline, truth = scripted([("elsewhere", (25, -10))] * 20, room={"robot": (0, -10)})
    assert (targets(timeline, causal) == truth).mean() > 0.99


@both_modes
def test_a_steady_look_beside_a_target_is_not_absorbed(causal):
    timeline, truth = scripted(["robot", "screen", *[("elsewhere", (0, -25))] * 2] * 6)
    assert (targets(timeline, causal) == truth)[truth == "elsewhere"].mean() > 0.95


@both_modes
def test_a_toy_within_reach_does_not_absorb_a_clean_look_past_it(causal):
    room = {"robot": (30, -15), "toy": (-25, -45)}
    timeline, truth = scripted(["robot", "toy", ("elsewhere", (-25, -12))] * 10, room, noise=1.5)
    toy = TargetSeries.still(target_at("toy", room["toy"], 0.45, (0.1, 0.1)), len(truth))
    timeline = replace(timeline, targets={**timeline.targets, "toy": toy})
    assert (targets(timeline, causal) == truth)[len(truth) // 2 :].mean() > 0.9


def test_jitter_alone_does_not_hand_a_distant_stare_to_a_target():
    timeline, truth = scripted([("elsewhere", (0, -48))] * 20, room={"robot": (0, -10)}, noise=0)
    jitter = np.random.default_rng(0).normal((0, -48), 9, (len(truth), 2))
    timeline.people["child"].gaze[:] = toward(jitter)
    assert (targets(timeline, causal=False) == truth).mean() > 0.95


def test_a_neighbour_does_not_adopt_a_look_at_toys_that_the_scene_lacks():
    parent = Person("parent", EYES + 0.3 * toward((60, 0)))
    snapshots = [
        replace(s, people=(replace(s.people[0], gaze_error_deg=12.0), parent))
        for s in scripted([("elsewhere", (20, -30))] * 5, room={}, noise=1.0)[0].snapshots()
    ]
    assert set(targets(Timeline.from_snapshots(snapshots), causal=False)) == {"elsewhere"}


def held(person, *others, things=(), seconds=20):
    """The probabilities after a gaze has been perfectly still."""
    frames = [Snapshot(i * 10**8, (person, *others), things) for i in range(10 * seconds)]
    series = Adaptive().run(Timeline.from_snapshots(frames), causal=False)[person.name]
    return dict(zip(series.names, series.probabilities[-1], strict=True))


def test_the_stated_error_bounds_the_confidence_of_a_still_gaze():
    parent = Person("parent", EYES + 1.5 * toward((30, 0)))
    sure = [
        held(Person("child", EYES, toward((30, 0)), gaze_error_deg=error), parent)["parent"]
        for error in (2.0, 12.0, 30.0)
    ]
    assert sure[0] > 0.9 > sure[1] > 0.75 > sure[2]


def test_hands_compete_with_a_face_but_not_with_a_thing():
    child = Person("child", EYES, toward((30, 10)), gaze_error_deg=10.0)
    place, hands = EYES + 1.2 * toward((30, 0)), EYES + 1.2 * toward((30, 14))
    face = held(child, Person("parent", place))["parent"]
    assert held(child, Person("parent", place, hands=hands))["parent"] < face - 0.05
    assert held(replace(child, hands=hands), Person("parent", place))["parent"] < face - 0.05
    toy = (target_at("toy", (30, 0)),)
    assert held(replace(child, hands=hands), things=toy) == held(child, things=toy)


def test_someone_who_faces_the_same_way_draws_few_looks():
    child = Person("child", EYES, toward((30, 0)), gaze_error_deg=20.0)
    place = EYES + toward((45, 0))
    assert held(child, Person("parent", place, head=toward((-135, 0))))["parent"] > 0.7
    assert held(child, Person("parent", place, head=toward((30, 0))))["parent"] < 0.5


def test_a_look_at_a_lap_is_no_look_at_the_face():
    child = Person("child", EYES, toward((30, -24)), gaze_error_deg=12.0)
    assert held(child, Person("parent", EYES + toward((30, 0))))["elsewhere"] > 0.6


@both_modes
@pytest.mark.parametrize("factor", [0.65, 1.5])
def test_an_uncertain_distance_is_narrowed_from_the_looks(factor, causal):
    timeline, truth = scripted(["toy", "door", AWAY] * 5, {"toy": (50, -30), "door": (-45, 5)})

    def toy_found(spread):
        true = target_at("toy", (50, -30), 0.7, (0.15, 0.15))
        toy = replace(true, position=factor * true.position, distance_spread=spread)
        things = timeline.targets | {"toy": TargetSeries.still(toy, len(truth))}
        found = targets(replace(timeline, targets=things), causal)
        return (found == truth)[len(truth) // 2 :].mean()

    assert toy_found(0.35) > 0.95
    assert toy_found(0.0) < 0.75


def test_with_a_noisy_gaze_the_head_leans_toward_what_is_looked_at():
    room = {"left": (-25, 0), "right": (25, 0)}
    timeline, truth = scripted([*room] * 10, room, noise=22.0)
    unmoved = (targets(timeline, causal=False) == truth).mean()
    for name, angles in room.items():
        timeline.people["child"].position[truth == name, 0] = 0.1 * toward(angles)[0]
    assert (targets(timeline, causal=False) == truth).mean() > unmoved


def test_a_clean_shift_shows_within_two_frames():
    timeline, truth = scripted(TOUR, noise=1.5)
    two_frames_on = np.arange(2, len(truth), 60)
    assert list(targets(timeline, causal=True)[two_frames_on]) == list(truth[two_frames_on])


@both_modes
def test_a_blink_does_not_hand_the_focus_to_the_head(causal):
    timeline, truth = scripted(["screen"] * 4)
    series = timeline.people["child"]
    series.gaze[200:204] = np.nan
    head = np.tile(toward((10, -5)), (len(truth), 1))
    timeline = replace(timeline, people={"child": replace(series, head=head)})
    assert set(targets(timeline, causal)) == {"screen"}


@both_modes
def test_correcting_a_misplaced_target_drops_its_offset(causal):
    timeline, truth = scripted(TOUR * 2, noise=1.0)
    misplaced = (target_at("robot", (0, -21)), *next(timeline.snapshots()).targets[1:])
    snapshots = [
        replace(snapshot, targets=misplaced) if frame < 1400 else snapshot
        for frame, snapshot in enumerate(timeline.snapshots())
    ]
    right = targets(Timeline.from_snapshots(snapshots), causal) == truth
    assert right[1400:][truth[1400:] == "robot"].mean() > 0.9


def test_speech_and_occlusion_decide_between_targets_in_line():
    def focus(*things):
        return Adaptive().step(Snapshot(0, (Person("child", EYES, toward((0, 0))),), things))[0]

    left, right = target_at("left", (-4, 0)), target_at("right", (4, 0))
    assert focus(left, replace(right, speaking=True)).target == "right"
    assert focus(replace(left, speaking=True), right).target == "left"
    far, near = target_at("far", (0, 0), 2, (0.44, 0.44)), target_at("near", (0, 0), 1, (0.2, 0.2))
    assert focus(far, near).target == "near"


def test_passers_by_do_not_pile_up():
    estimator = Adaptive()
    for frame in range(150):
        people = [Person(name, EYES, toward((0, 0))) for name in ("child", f"person_{frame}")]
        estimator.step(Snapshot(frame * 10**7, tuple(people)))
    assert "child" in estimator.learned()
    assert len(estimator.learned()) == 100


def pooled(estimator, sessions):
    """Truth, estimate and probability, over frames with a label and an estimate."""
    parts = []
    for timeline, truths in sessions:
        found = estimator.run(timeline, causal=False)
        for person, truth in truths.items():
            scored = (truth != "") & (found[person].chosen >= 0)
            parts.append(
                [x[scored] for x in (truth, found[person].target, found[person].probability)]
            )
    return [np.concatenate(arrays) for arrays in zip(*parts, strict=True)]


@pytest.mark.parametrize("noise", [CLEAN, TYPICAL])
def test_it_beats_every_cone_in_simulated_rooms(noise):
    sessions = [random_session(40, seed, noise) for seed in range(20, 23)]
    sessions = [(session.timeline, session.truth) for session in sessions]
    truth, estimate, probability = pooled(Adaptive(), sessions)
    for threshold in (10, 20, 45):
        cone = pooled(Cone(ConeParameters(threshold_deg=threshold)), sessions)[1]
        assert (estimate == truth).mean() > (cone == truth).mean()
    assert metrics.calibration_error(probability, estimate == truth) < 0.1


def real(folders, person):
    recordings = map(load_recording, sorted(folders))
    return pooled(Adaptive(), [(r.timeline, {person: r.truth(person)}) for r in recordings])[:2]


def test_the_defaults_suit_both_real_sets(data):
    assert metrics.accuracy(*real([data / "interview"], "applicant")) >= 0.88
    assert metrics.kappa(*real((data / "child_robot").iterdir(), "child")) >= 0.39
