"""Fitting any estimator to labelled recordings, and checking it on people held out."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from vfoa_ros.core.errors import InputError
from vfoa_ros.core.geometry import Array
from vfoa_ros.core.records import ELSEWHERE
from vfoa_ros.inference.adaptive.correction import AdaptiveParameters
from vfoa_ros.inference.model_file import Parameters, load_parameters, save_model
from vfoa_ros.inference.registry import create_estimator
from vfoa_ros.study.evaluation import metrics
from vfoa_ros.study.fitting.adaptive import AdaptiveFitter
from vfoa_ros.study.fitting.baselines import fit_aoi, fit_cone, fit_gaussian
from vfoa_ros.study.fitting.examples import Example

Train = Callable[[Sequence[Example], Path], None]
"""Fits to examples, and writes a file for `create_estimator`."""
Predict = Callable[[Path | None, Sequence[Example], bool], list[Array]]
"""From a file or the defaults, causally or not: each example's probabilities (rows, k + 1)."""

_BASELINES: dict[str, Callable[[Sequence[Example]], Parameters]] = {
    "gaussian": fit_gaussian,
    "aoi": fit_aoi,
    "cone": fit_cone,
}


@dataclass(frozen=True)
class Score:
    fitted: bool
    causal: bool
    accuracy: float
    kappa: float
    calibration_error: float
    subject_accuracy: dict[str, float]


@dataclass(frozen=True)
class Fitter:
    train: Train
    predict: Predict


def fitter_for(
    estimator: str,
    examples: Sequence[Example],
    subjects: Sequence[str],
    train: Train | None = None,
) -> Fitter:
    """`map_net` needs torch, so its caller brings `train`."""
    if estimator == "adaptive":
        return _adaptive_fitter(examples, subjects)

    def train_baseline(some: Sequence[Example], out: Path) -> None:
        save_model(out, estimator, _BASELINES[estimator](some))

    def predict(model: Path | None, some: Sequence[Example], causal: bool) -> list[Array]:
        made, found = create_estimator(estimator, model), []
        for example in some:
            series = made.run(example.timeline, causal)[example.person]
            columns = [series.names.index(name) for name in (*example.view.names, ELSEWHERE)]
            found.append(series.probabilities[example.rows][:, columns])
        return found

    return Fitter(train or train_baseline, predict)


def _adaptive_fitter(examples: Sequence[Example], subjects: Sequence[str]) -> Fitter:
    fitter = AdaptiveFitter(examples)
    names = tuple(dict.fromkeys(example.person for example in examples))
    # A name that several subjects share is a role, and what fits a child does not fit an adult.
    individuals = set(zip(subjects, (example.person for example in examples), strict=True))
    roles = names if len(names) == 1 or len(individuals) > len(names) else None

    def predict(model: Path | None, some: Sequence[Example], causal: bool) -> list[Array]:
        parameters = load_parameters(model, AdaptiveParameters)
        return [fitter.predict(parameters, example, causal) for example in some]

    return Fitter(lambda some, out: save_model(out, "adaptive", fitter.fit(some, roles)), predict)


def group_folds(subjects: Sequence[str], folds: int) -> list[list[str]]:
    """The subjects that each fold holds out. There are no folds with a single subject."""
    names = sorted(set(subjects))
    count = min(folds, len(names))
    return [names[first::count] for first in range(count)] if count > 1 else []


def cross_validate(
    fitter: Fitter,
    examples: Sequence[Example],
    subjects: Sequence[str],
    folds: Sequence[Sequence[str]],
    on_fold: Callable[[], None] = lambda: None,
) -> list[Score]:
    """Scores on held-out subjects, with the defaults and after fitting; offline and causal."""
    found: dict[tuple[bool, bool], dict[Example, Array]] = {}
    with TemporaryDirectory() as folder:
        model = Path(folder) / "model"
        for held_out in folds:
            tested = [
                e for e, subject in zip(examples, subjects, strict=True) if subject in held_out
            ]
            fitter.train([example for example in examples if example not in tested], model)
            for causal in (False, True):
                for fitted in (False, True):
                    predictions = fitter.predict(model if fitted else None, tested, causal)
                    found.setdefault((fitted, causal), {}).update(
                        zip(tested, predictions, strict=True)
                    )
            on_fold()
    return [_score(*kind, examples, subjects, predictions) for kind, predictions in found.items()]


def _score(
    fitted: bool,
    causal: bool,
    examples: Sequence[Example],
    subjects: Sequence[str],
    predictions: dict[Example, Array],
) -> Score:
    truth = np.concatenate([example.truth for example in examples])
    estimate = np.concatenate(
        [np.array([*e.view.names, ELSEWHERE], object)[predictions[e].argmax(1)] for e in examples]
    )
    confidence = np.concatenate([predictions[example].max(axis=1) for example in examples])
    owner = np.repeat(subjects, [len(example.rows) for example in examples])
    labelled = ~np.concatenate([example.answered for example in examples])
    truth, estimate, confidence, owner = (x[labelled] for x in (truth, estimate, confidence, owner))
    right = truth == estimate
    return Score(
        fitted,
        causal,
        metrics.accuracy(truth, estimate),
        metrics.kappa(truth, estimate),
        metrics.calibration_error(confidence, right),
        {name: float(right[owner == name].mean()) for name in sorted(set(owner.tolist()))},
    )


def check_destination(path: Path) -> None:
    """Refuse, before the work, to write over anything but an earlier fitted model."""
    nearest = next(folder for folder in path.absolute().parents if folder.exists())
    if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
        raise InputError(f"{nearest} is not a folder that can be written to. Choose another --out.")
    if path.exists() and not (path.is_file() and path.stat().st_size == 0):
        try:
            create_estimator(fitted=path)
        except InputError:
            raise InputError(
                f"{path} exists and is not a fitted model. Choose another --out, or remove it."
            ) from None
