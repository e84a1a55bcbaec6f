"""What the answers of a study's other sessions teach: which targets the estimator confuses.

Poses do not carry over from one session to the next, so this is a multinomial regression on the
estimator's probabilities alone. With no lessons it changes nothing.
"""

from collections.abc import Sequence
from typing import TypedDict

import numpy as np
from scipy.special import softmax

from vfoa_ros.core.geometry import Array
from vfoa_ros.core.timeline import FocusSeries
from vfoa_ros.inference.answers.decisions import Decisions, evenly
from vfoa_ros.inference.answers.priors import PRIORS

_MOST_PER_SESSION = 24
"""So that one fully coded session does not outvote the others."""


class Lesson(TypedDict):
    """One answer beside the estimate that it confirmed or overruled. It is stored as JSON."""

    target: str
    probabilities: dict[str, float]


def lessons_of(estimate: FocusSeries, decisions: Decisions) -> list[Lesson]:
    rows = decisions.taught[estimate.chosen[decisions.taught] >= 0]
    return [
        Lesson(
            target=estimate.names[decisions.columns[row]],
            probabilities={
                name: round(probability, 3)
                for name, probability in zip(
                    estimate.names, estimate.probabilities[row].tolist(), strict=True
                )
                if probability
            },
        )
        for row in evenly(rows, _MOST_PER_SESSION).tolist()
    ]


def with_lessons(estimate: FocusSeries, lessons: Sequence[Lesson]) -> FocusSeries:
    """Only those count whose target is here too."""
    own = [x for x in lessons if x["target"] in estimate.names]
    if not own:
        return estimate
    from scipy.optimize import minimize  # Takes a fifth of a second to import.

    before = np.array([[x["probabilities"].get(name, 0.0) for name in estimate.names] for x in own])
    answers = np.array([[x["target"] == name for name in estimate.names] for x in own])
    # A name that the other sessions never had must not be learned to be rare.
    shared = np.array([any(name in x["probabilities"] for x in own) for name in estimate.names])
    possible = (before > 0) | answers
    inputs = _inputs(before[:, shared])

    def loss(flat: Array) -> tuple[float, Array]:
        scores = np.log(before + 1e-3) + inputs @ flat.reshape(-1, len(shared)) * shared
        after = softmax(np.where(possible, scores, -np.inf), axis=1)
        gradient = (inputs.T @ (after - answers) * shared).ravel() + PRIORS.lesson_ridge * flat
        return -np.log(after[answers]).sum() + PRIORS.lesson_ridge * (flat @ flat) / 2, gradient

    weights = minimize(loss, np.zeros(inputs.shape[1] * len(shared)), jac=True, method="L-BFGS-B").x
    scores = _inputs(estimate.probabilities[:, shared]) @ weights.reshape(-1, len(shared))
    probabilities = estimate.probabilities * np.exp(scores)
    probabilities /= probabilities.sum(axis=1, keepdims=True)
    chosen = np.where(estimate.chosen < 0, -1, probabilities.argmax(axis=1))
    return FocusSeries(estimate.names, probabilities, chosen)


def _inputs(probabilities: Array) -> Array:
    """A constant, and logarithms that have a floor and are near zero for a middling probability."""
    return np.column_stack([np.ones(len(probabilities)), np.log(4 * probabilities + 0.12)])
