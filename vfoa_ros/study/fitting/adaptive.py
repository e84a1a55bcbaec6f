"""Training the adaptive estimator's correction networks."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize

from vfoa_ros.core.geometry import Array
from vfoa_ros.core.records import ELSEWHERE
from vfoa_ros.core.timeline import Indices
from vfoa_ros.inference.adaptive.beliefs import Belief, CausalBeliefs, offline_beliefs
from vfoa_ros.inference.adaptive.correction import (
    MOST_TARGETS,
    AdaptiveParameters,
    Network,
    known_columns,
    limited,
    log_odds,
    shares,
)
from vfoa_ros.inference.adaptive.cues import cue_count
from vfoa_ros.inference.adaptive.evidence import EvidenceFilter, EvidenceSmoother
from vfoa_ros.inference.estimator import seen_views
from vfoa_ros.study.fitting.examples import Example

_UNITS, _STEPS, _DRAWS = 32, 40, 20_000
_DECAY, _FEW_FRAMES = 0.03, 1000
"""The weight decay, which doubles at this many frames, so that a few answers do not overfit."""
_HABIT_NOISE = 0.7
"""A habit is all but constant in a recording. Blurring it stops the network from memorising who."""
_BALANCE = 0.3
"""The exponent by which rare labels are drawn more often, so that they are not written off."""
_LEAST_SCALE, _LEAST_HABIT_SCALE = 0.005, 0.2


@dataclass(frozen=True, eq=False)
class _Frames:
    """An example's rows as the estimator sees them, in the columns of the example's view."""

    probabilities: Array
    inputs: Array


class AdaptiveFitter:
    """Self-calibration needs no labels, so it runs once, however many folds follow."""

    def __init__(self, examples: Sequence[Example]) -> None:
        counts = Counter(name for example in examples for name in example.truth)
        del counts[ELSEWHERE]
        self.targets = tuple(name for name, _ in counts.most_common(MOST_TARGETS))
        self._frames: dict[tuple[Example, bool], _Frames] = {}

    def fit(self, examples: Sequence[Example], roles: tuple[str, ...] | None) -> AdaptiveParameters:
        return AdaptiveParameters(
            people=roles,
            targets=self.targets,
            causal=self._network(examples, causal=True),
            offline=self._network(examples, causal=False),
        )

    def predict(self, parameters: AdaptiveParameters, example: Example, causal: bool) -> Array:
        """What `Adaptive(parameters).run` gives for the example's rows."""
        frames = self.frames(example, causal)
        correction = parameters.correction(example.person, causal)
        if correction is None:
            return frames.probabilities
        return correction.apply(example.view.names, frames.probabilities, frames.inputs)

    def frames(self, example: Example, causal: bool) -> _Frames:
        if (example, causal) not in self._frames:
            self._frames[example, causal] = _at_rows(example, self._beliefs(example, causal))
        return self._frames[example, causal]

    def _beliefs(self, example: Example, causal: bool) -> Iterable[Belief]:
        timeline, person = example.timeline, example.person
        if causal:
            evidence = map(EvidenceFilter().feed, seen_views(timeline, person))
            return map(CausalBeliefs(self.targets).feed, evidence)
        return offline_beliefs(EvidenceSmoother(lambda: seen_views(timeline, person)), self.targets)

    def _network(self, examples: Sequence[Example], causal: bool) -> Network | None:
        parts = []
        for example in examples:
            frames = self.frames(example, causal)
            slots, columns = known_columns(self.targets, example.view.names)
            before = np.zeros((len(example.rows), len(self.targets) + 1))
            before[:, slots] = frames.probabilities[:, columns]
            slot_of = np.full(len(example.view.names) + 1, -1)
            slot_of[columns] = slots
            truth = slot_of[example.focus]
            parts.append([array[truth >= 0] for array in (frames.inputs, before, truth)])
        inputs, before, truth = (np.concatenate(arrays) for arrays in zip(*parts, strict=True))
        return _train(inputs, before, truth, cue_count(len(self.targets))) if len(truth) else None


def _at_rows(example: Example, beliefs: Iterable[Belief]) -> _Frames:
    names = (*example.view.names, ELSEWHERE)
    probabilities = np.zeros((len(example.rows), len(names)))
    inputs, start = [], 0
    for belief in beliefs:
        assert belief.inputs is not None
        rows = example.seen_rows - start
        inside = (rows >= 0) & (rows < len(belief.inputs))
        for column, name in enumerate((*belief.names, ELSEWHERE)):
            if name in names:
                probabilities[inside, names.index(name)] = belief.probabilities[
                    rows[inside], column
                ]
        inputs.append(belief.inputs[rows[inside]].astype(np.float32))
        start += len(belief.inputs)
    return _Frames(probabilities, np.concatenate(inputs))


def _train(inputs: Array, before: Array, truth: Indices, habits: int) -> Network:
    """L-BFGS on the penalised cross-entropy, starting from the network that changes nothing."""
    rng = np.random.default_rng(0)
    mean, scale = inputs.mean(axis=0), inputs.std(axis=0) + _LEAST_SCALE
    scale[-habits:] = np.maximum(scale[-habits:], _LEAST_HABIT_SCALE)
    chance = np.bincount(truth)[truth] ** -_BALANCE
    rows = rng.choice(len(truth), _DRAWS, p=chance / chance.sum())
    standard = limited((inputs[rows] - mean) / scale)
    standard[:, -habits:] += _HABIT_NOISE * rng.standard_normal((_DRAWS, habits))
    odds, possible = log_odds(before[rows]), before[rows] > 0
    is_true = truth[rows, None] == np.arange(before.shape[1])
    decay = _DECAY * (1 + _FEW_FRAMES / len(truth))
    hidden = rng.standard_normal((len(mean) + 1, _UNITS)) / np.sqrt(len(mean))

    def unpacked(weights: Array) -> tuple[NDArray[np.float32], NDArray[np.float32], float]:
        first, second = np.split(weights[:-1].astype(np.float32), [hidden.size])
        return first.reshape(-1, _UNITS), second.reshape(_UNITS + 1, -1), weights[-1]

    def loss(weights: Array) -> tuple[float, Array]:
        hidden, output, trust = unpacked(weights)
        units = np.maximum(standard @ hidden[:-1] + hidden[-1], 0)
        found = shares(units @ output[:-1] + output[-1] + trust * odds, possible)
        error = ((found - is_true) / _DRAWS).astype(np.float32)
        inner = error @ output[:-1].T * (units > 0)
        gradients = (
            *(standard.T @ inner + decay * hidden[:-1], inner.sum(axis=0)),
            *(units.T @ error + decay * output[:-1], error.sum(axis=0), (error * odds).sum()),
        )
        penalty = decay / 2 * ((hidden[:-1] ** 2).sum() + (output[:-1] ** 2).sum())
        value = penalty - np.log(found[is_true] + 1e-12).mean()
        return float(value), np.concatenate(gradients, axis=None, dtype=np.float64)

    start = np.r_[hidden.ravel(), np.zeros((_UNITS + 1) * before.shape[1]), 1]
    best = minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": _STEPS}).x
    keys = ("mean", "scale", "hidden", "output", "trust")
    numbers = zip(keys, (mean, scale, *unpacked(best)), strict=True)
    return Network(**{key: np.asarray(x, float).round(5).tolist() for key, x in numbers})
