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
from vfoa_ros.inference.adaptive.evidence import EvidenceFilter, EvidenceSmoother
from vfoa_ros.inference.estimator import Memory, ViewEstimator, seen_views
from vfoa_ros.inference.view import View


@dataclass(frozen=True)
class _PersonFilter:
    evidence: EvidenceFilter
    beliefs: CausalBeliefs
    correction: FittedCorrection | None


class Adaptive(ViewEstimator):
    name = "adaptive"

    def __init__(self, parameters: AdaptiveParameters | None = None) -> None:
        super().__init__()
        self.parameters = parameters or AdaptiveParameters()
        self._filters = Memory(self._new_filter)
        self._smoothed: dict[str, Any] = {}

    def reset(self) -> None:
        super().reset()
        self._filters.clear()
        self._smoothed = {}

    def filter(self, view: View) -> Array:
        person = self._filters.of(view.person)
        return _corrected(person.beliefs.feed(person.evidence.feed(view)), person.correction)

    def smooth(self, timeline: Timeline, person: str) -> Iterator[Array]:
        smoother = EvidenceSmoother(lambda: seen_views(timeline, person))
        correction = self.parameters.correction(person, causal=False)
        for belief in offline_beliefs(smoother, correction.targets if correction else None):
            probabilities = _corrected(belief, correction)
            middle = smoother.calibrations[len(smoother.calibrations) // 2]
            self._smoothed[person] = _describe(middle, correction)
            yield probabilities

    def learned(self) -> dict[str, Any]:
        return self._smoothed | {
            name: _describe(person.evidence.calibration, person.correction)
            for name, person in self._filters.items()
        }

    def state(self) -> dict[str, Any]:
        people = {name: person.evidence.state() for name, person in self._filters.items()}
        return super().state() | {"people": people}

    def restore(self, state: dict[str, Any]) -> None:
        super().restore(state)
        for name, own in state["people"].items():
            self._filters.of(name).evidence.restore(own)

    def _new_filter(self, person: str) -> _PersonFilter:
        correction = self.parameters.correction(person, causal=True)
        beliefs = CausalBeliefs(correction.targets if correction else None)
        return _PersonFilter(EvidenceFilter(), beliefs, correction)


def _corrected(belief: Belief, correction: FittedCorrection | None) -> Array:
    if correction is None or belief.inputs is None:
        return belief.probabilities
    return correction.apply(belief.names, belief.probabilities, belief.inputs)


def _describe(calibration: Calibration, correction: FittedCorrection | None) -> dict[str, Any]:
    targets = calibration.targets
    doubt = np.sqrt(targets.variance.mean(axis=0))[:, 0]
    return {
        "noise_deg": round(calibration.noise.gaze_deg, 1),
        "roughness": round(calibration.noise.roughness, 2),
        "bias_deg": calibration.bias.ravel().round(1).tolist(),
        "gain": (1 - calibration.under_rotation.ravel()).round(2).tolist(),
        "offsets_deg": dict(
            zip(targets.names, targets.apparent.T[0].round(1).tolist(), strict=True)
        ),
        "offset_doubt_deg": dict(zip(targets.names, doubt.round(1).tolist(), strict=True)),
        "fitted_weight": round(correction.weight, 2) if correction else 0.0,
    }
