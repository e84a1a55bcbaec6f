from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from support.gaze_scripts import ROOM, scripted

from vfoa_ros.core.errors import InputError
from vfoa_ros.core.scene import Scene, TargetSpec
from vfoa_ros.core.scene_file import save_scene
from vfoa_ros.core.timeline import Timeline
from vfoa_ros.inference.gaussian import Gaussian
from vfoa_ros.inference.registry import create_estimator
from vfoa_ros.study.annotation.labels import Labels, write_labels
from vfoa_ros.study.fitting.baselines import fit_gaussian
from vfoa_ros.study.fitting.cross_validation import Fitter, cross_validate, fitter_for, group_folds
from vfoa_ros.study.fitting.examples import example_of, read_examples, subjects_of

# The robot is measured 28 degrees from where it is seen, which only labels can reveal.
LOOKS = [("robot", (-14, 14)), "screen", "door", ("elsewhere", (85, 40))] * 2


def example(recording="c01_a", seed=0, person="child"):
    timeline, truth = scripted(LOOKS, seed=seed)
    timeline = replace(timeline, people={person: timeline.people["child"]})
    return example_of(recording, timeline, person, truth)


def write_recording(folder, seed=0):
    timeline, truth = scripted(LOOKS, seed=seed)
    child = timeline.people["child"]
    folder.mkdir(parents=True)
    columns = ["time_s", "x", "y", "z", "gaze_x", "gaze_y", "gaze_z"]
    table = pd.DataFrame(np.c_[timeline.time_s, child.position, child.gaze], columns=columns)
    table.assign(person="child").to_csv(folder / "frames.csv", index=False)
    targets = {k: TargetSpec(position=tuple(t.position[0])) for k, t in timeline.targets.items()}
    save_scene(Scene(targets=targets), folder / "scene.yaml")
    write_labels(Labels.from_frames(timeline.time_s, {"child": truth}), folder / "labels.csv")
    return folder


def accuracy(estimator, tested, causal=False):
    found = estimator.run(tested.timeline, causal)[tested.person].target
    return (found[tested.rows] == tested.truth).mean()


@pytest.fixture(scope="module")
def adaptive(tmp_path_factory):
    examples = [example(seed=1), example("c02_a", seed=2)]
    fitter = fitter_for("adaptive", examples, ["c01", "c02"])
    path = tmp_path_factory.mktemp("fit") / "model.json"
    fitter.train(examples, path)
    return fitter, path


@pytest.mark.parametrize("name", ["cone", "aoi"])
def test_labels_improve_a_baseline_on_someone_else(name, tmp_path):
    examples = [example(seed=1)]
    fitter_for(name, examples, ["c01"]).train(examples, tmp_path / "model")
    assert accuracy(create_estimator(name), example()) < 0.85
    assert accuracy(create_estimator(fitted=tmp_path / "model"), example()) > 0.95


def test_the_gaussian_fit_recovers_the_noise():
    timeline, truth = scripted([*ROOM] * 20, noise=5.0)
    labelled = example_of("a", timeline, "child", truth)
    fitted = fit_gaussian([labelled])
    np.testing.assert_allclose(np.sqrt(np.diag(fitted.focused)), [5, 5, 15, 10], rtol=0.1)
    assert accuracy(Gaussian(fitted), labelled) > 0.98


@pytest.mark.parametrize("causal", [False, True])
def test_labels_improve_adaptive_and_validation_scores_the_real_estimator(adaptive, causal):
    (fitter, path), tested = adaptive, example()
    assert accuracy(create_estimator(), tested, causal) < 0.8
    assert accuracy(create_estimator(fitted=path), tested, causal) > 0.9
    series = create_estimator(fitted=path).run(tested.timeline, causal)["child"]
    predicted = fitter.predict(path, [tested], causal)[0]
    np.testing.assert_allclose(predicted, series.probabilities[tested.rows], atol=1e-4)


def test_a_fitted_estimator_steps_as_it_runs_while_targets_change(adaptive):
    snapshots = list(example().timeline.snapshots())[:150]
    snapshots[60:90] = [replace(s, targets=s.targets[1:]) for s in snapshots[60:90]]
    snapshots[90:99] = [replace(s, targets=()) for s in snapshots[90:99]]
    estimator = create_estimator(fitted=adaptive[1])
    stepped = [estimator.step(snapshot)[0].probability for snapshot in snapshots]
    series = estimator.run(Timeline.from_snapshots(snapshots), causal=True)["child"]
    np.testing.assert_allclose(stepped, series.probability, atol=1e-5)


@pytest.mark.parametrize("change", ["role", "room"])
def test_a_fit_stands_back_where_it_does_not_apply(adaptive, change):
    tested = example(person="therapist")
    if change == "room":
        room = dict(zip(ROOM, [(60, -40), (-70, 10), (10, 20)], strict=True))
        timeline, truth = scripted([*room] * 2, room)
        tested = example_of("other", timeline, "child", truth)
    estimator = create_estimator(fitted=adaptive[1])
    assert accuracy(estimator, tested) == pytest.approx(
        accuracy(create_estimator(), tested), abs=0.02
    )
    assert estimator.learned()[tested.person]["fitted_weight"] < 0.3


@pytest.mark.parametrize(
    ("names", "pattern", "expected"),
    [
        (["c01_a/child", "c01_b/child", "c02_a/child"], None, ["c01", "c01", "c02"]),
        (["day_1/ann", "day_1/bo", "day_2/ann"], None, ["ann", "bo", "ann"]),
        (["day_1/child", "day_2/child"], None, ["day_1", "day_2"]),
        (["may_ann/child", "june_ann/child", "may_bo/child"], "_(.*)/", ["ann", "ann", "bo"]),
    ],
)
def test_subjects(names, pattern, expected):
    one = example()
    examples = [replace(one, recording=n.split("/")[0], person=n.split("/")[1]) for n in names]
    assert subjects_of(examples, pattern) == expected


@pytest.mark.parametrize("pattern", ["(", "nobody"])
def test_a_bad_subject_pattern_is_refused(pattern):
    with pytest.raises(InputError, match="--subject"):
        subjects_of([example()], pattern)


def test_no_subject_is_on_both_sides_of_a_fold():
    examples = [example(name) for name in ("a_1", "b_1", "a_2", "c_1")]
    subjects, trained, tested = subjects_of(examples, None), [], []
    real = fitter_for("cone", examples, subjects)

    def train(some, out):
        trained[:] = [e.recording[0] for e in some]
        real.train(some, out)

    def predict(model, some, causal):
        assert not {e.recording[0] for e in some} & set(trained)
        tested.extend(e.recording for e in some)
        return real.predict(model, some, causal)

    cross_validate(Fitter(train, predict), examples, subjects, group_folds(subjects, 2))
    assert set(tested) == {"a_1", "a_2", "b_1", "c_1"}


def test_fit_then_analyze(vfoa, tmp_path):
    folders = [write_recording(tmp_path / "study" / f"c0{i}_a", i) for i in range(2)]
    labels = folders[0] / "labels.csv"
    labels.write_text(labels.read_text().replace("door", "Dor"))
    model, out = tmp_path / "model.json", tmp_path / "out"
    done = vfoa("fit", tmp_path / "study", "--out", model, "--estimator", "cone")
    assert done.returncode == 0
    assert "1: c00" in done.stdout
    assert "kappa" in done.stdout
    assert "'Dor' is no person or target" in done.stderr
    assert vfoa("analyze", folders[1], "--out", out, "--fitted", model).returncode == 0
    assert pd.read_csv(out / "frames.csv")["target"][:50].eq("robot").mean() > 0.7


def test_folders_of_one_name_are_told_apart_by_their_parents(vfoa, tmp_path):
    for name in ("ann/week1", "ann/week2", "bo/week1"):
        write_recording(tmp_path / "study" / name)
    fit = ("fit", tmp_path / "study", "--out", tmp_path / "model.json", "--estimator", "cone")
    unclear = vfoa(*fit)
    assert (unclear.returncode, "--subject" in unclear.stderr) == (2, True)
    assert "1: ann\n  2: bo\n" in vfoa(*fit, "--subject", "^[^/]+").stdout


def test_the_map_network_is_cross_validated(vfoa, tmp_path, monkeypatch):
    training = pytest.importorskip("vfoa_ros.training.map_net.training")
    monkeypatch.setattr(training, "FINE_TUNING_STEPS", 2)
    folders = [write_recording(tmp_path / name) for name in ("ann", "bo")]
    done = vfoa("fit", *folders, "--out", tmp_path / "net.onnx", "--estimator", "map_net")
    assert "1: ann\n  2: bo\n" in done.stdout
    assert create_estimator(fitted=tmp_path / "net.onnx").name == "map_net"


def test_one_subject_is_fitted_with_a_warning(vfoa, tmp_path):
    folder = write_recording(tmp_path / "only")
    done = vfoa("fit", folder, "--out", tmp_path / "model.json", "--estimator", "gaussian")
    assert done.returncode == 0
    assert "unchecked" in done.stderr
    assert create_estimator(fitted=tmp_path / "model.json").name == "gaussian"


def test_answers_teach_but_are_never_scored(vfoa, tmp_path):
    for seed in (1, 2):
        folder = write_recording(tmp_path / "study" / f"c0{seed}_a", seed)
        (folder / "labels.csv").unlink()
        truth = scripted(LOOKS)[1]
        rows = [f"{frame / 30},child,{truth[frame]}," for frame in range(5, len(truth), 10)]
        rows += ["0,child,unsure,", "14,child,excluded,16"]
        (folder / "answers.csv").write_text("\n".join(["time_s,person,target,end_s", *rows]))
    model = tmp_path / "model.json"
    done = vfoa("fit", tmp_path / "study", "--out", model)
    assert "0 labelled and 84 answered frames" in done.stdout
    assert "kappa" not in done.stdout
    assert "unchecked" in done.stderr
    assert accuracy(create_estimator(fitted=model), example()) > 0.9


def test_a_score_leaves_out_answered_and_excluded_frames(tmp_path):
    for name in ("ann", "bo"):
        folder = write_recording(tmp_path / name)
        answers = (
            "time_s,person,target,end_s\n2,child,door,4\n4,child,excluded,6\n9.1,child,door,\n"
        )
        (folder / "answers.csv").write_text(answers)
    examples = read_examples([tmp_path], (), print)
    assert [(len(e.rows), set(e.truth[e.answered])) for e in examples] == [(71, {"door"})] * 2

    def right_unless_answered(model, some, causal):
        return [np.eye(4)[np.where(e.answered, 0, e.focus)] for e in some]

    fitter, subjects = Fitter(lambda some, out: None, right_unless_answered), ["ann", "bo"]
    scores = cross_validate(fitter, examples, subjects, group_folds(subjects, 2))
    assert {score.accuracy for score in scores} == {1}


def test_bad_input_loses_nothing(vfoa, tmp_path):
    folder = write_recording(tmp_path / "only")
    labels, model = folder / "labels.csv", tmp_path / "model.json"
    before = labels.read_bytes()
    assert "is not a fitted model" in vfoa("fit", folder, "--out", labels).stderr
    assert labels.read_bytes() == before
    labels.write_text("person,start_s,end_s,target\nchild,900,901,robot\n")
    assert "No frame has both" in vfoa("fit", folder, "--out", model).stderr
    labels.unlink()
    done = vfoa("fit", folder, "--out", model)
    assert (done.returncode, "Give each folder a labels.csv" in done.stderr) == (2, True)
    assert not model.exists()
