"""The adaptive estimator: each person's own calibration, averaged over time, then corrected."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from vfoa_ros.core.geometry import Array
from vfoa_ros.core.timeline import Timeline
from vfoa_ros.inference.adaptive.beliefs import Belief, CausalBeliefs, offline_beliefs
from vfoa_ros.inference.adaptive.calibration import Calibration
from vfoa_ros.inference.adaptive.correction import AdaptiveParameters, FittedCorrection
from vfoa_ros.inference.adaptive.evidence import EvidenceFilter, Review
from vfoa_ros.inference.estimator import Memory, ViewEstimator, seen_views
from vfoa_ros.inference.view import View


@dataclass(frozen=True)
class _Followed:
    follower: EvidenceFilter
    beliefs: CausalBeliefs
    correction: FittedCorrection | None


class Adaptive(ViewEstimator):
    name = "adaptive"

    def __init__(self, parameters: AdaptiveParameters | None = None) -> None:
        super().__init__()
        self.parameters = parameters or AdaptiveParameters()
        self._followed = Memory(self._meet)
        self._reviewed: dict[str, Any] = {}

    def reset(self) -> None:
        super().reset()
        self._followed.clear()
        self._reviewed = {}

    def filter(self, view: View) -> Array:
        person = self._followed.of(view.person)
        return _corrected(person.beliefs.feed(person.follower.feed(view)), person.correction)

    def smooth(self, timeline: Timeline, person: str) -> Iterator[Array]:
        review = Review(lambda: seen_views(timeline, person))
        correction = self.parameters.correction(person, causal=False)
        for belief in offline_beliefs(review, correction.targets if correction else None):
            probabilities = _corrected(belief, correction)
            middle = review.calibrations[len(review.calibrations) // 2]
            self._reviewed[person] = _describe(middle, correction)
            yield probabilities

    def learned(self) -> dict[str, Any]:
        return self._reviewed | {
            name: _describe(person.follower.calibration, person.correction)
            for name, person in self._followed.items()
        }

    def _meet(self, person: str) -> _Followed:
        correction = self.parameters.correction(person, causal=True)
        beliefs = CausalBeliefs(correction.targets if correction else None)
        return _Followed(EvidenceFilter(), beliefs, correction)


def _corrected(belief: Belief, correction: FittedCorrection | None) -> Array:
    if correction is None or belief.inputs is None:
        return belief.probabilities
    return correction.apply(belief.names, belief.probabilities, belief.inputs)


def _describe(calibration: Calibration, correction: FittedCorrection | None) -> dict[str, Any]:
    targets, (bias, under_rotation) = calibration.targets, calibration.shared
    offsets = bias[:, None] + under_rotation[:, None] * targets.camera + targets.offset
    return {
        "noise_deg": round(calibration.noise.gaze_deg, 1),
        "roughness": round(calibration.noise.roughness, 2),
        "bias_deg": bias.round(1).tolist(),
        "gain": (1 - under_rotation).round(2).tolist(),
        "offsets_deg": dict(zip(targets.names, offsets.T.round(1).tolist(), strict=True)),
        "offset_doubt_deg": dict(
            zip(
                targets.names, np.sqrt(targets.variance.mean(axis=0)).round(1).tolist(), strict=True
            )
        ),
        "fitted_weight": round(correction.weight, 2) if correction else 0.0,
    }
