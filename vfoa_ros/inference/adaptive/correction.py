"""What labels add: a small network that shifts probability among the targets that it knows."""

from functools import cached_property

import numpy as np
from pydantic import Field, PositiveFloat, model_validator

from vfoa_ros.core.geometry import Array
from vfoa_ros.core.records import ELSEWHERE
from vfoa_ros.core.timeline import Mask
from vfoa_ros.inference.adaptive.cues import cue_count, input_count
from vfoa_ros.inference.model_file import Parameters

MOST_TARGETS = 6
INPUT_LIMIT = 3.0
"""Standard deviations."""
_STRANGE = 1.5
"""At this root mean square distance of a habit from the fitted ones, the network counts half."""


class Network(Parameters):
    """One hidden layer. Its scores add to `trust` times the logarithm of the probabilities."""

    mean: list[float]
    scale: list[PositiveFloat]
    hidden: list[list[float]]
    """(inputs + 1, units); the last row is the bias."""
    output: list[list[float]]
    """(units + 1, targets + 1)."""
    trust: float

    def fits(self, inputs: int, outputs: int) -> bool:
        return (
            len(self.mean) == len(self.scale) == len(self.hidden) - 1 == inputs
            and {len(row) for row in self.hidden} == {len(self.output) - 1}
            and {len(row) for row in self.output} == {outputs}
        )


class AdaptiveParameters(Parameters):
    """Without networks, this is the estimator that needs no labels."""

    people: tuple[str, ...] | None = None
    """The roles that were labelled; None for everyone."""
    targets: tuple[str, ...] = Field(default=(), max_length=MOST_TARGETS)
    causal: Network | None = None
    offline: Network | None = None

    @model_validator(mode="after")
    def _shapes_agree(self) -> "AdaptiveParameters":
        count = len(self.targets)
        for network, causal in ((self.causal, True), (self.offline, False)):
            if network and not network.fits(input_count(count, causal), count + 1):
                raise ValueError("a network's size does not match the targets")
        return self

    def correction(self, person: str, causal: bool) -> "FittedCorrection | None":
        network = self.causal if causal else self.offline
        if network is None or (self.people is not None and person not in self.people):
            return None
        return FittedCorrection(self.targets, network)


class FittedCorrection:
    def __init__(self, targets: tuple[str, ...], network: Network) -> None:
        self.targets = targets
        self.weight = 1.0
        """Of the network in the latest frames: near zero in a set-up unlike the fitted one."""
        self._network = network

    @cached_property
    def _arrays(self) -> list[Array]:
        network = self._network
        return [np.array(x) for x in (network.mean, network.scale, network.hidden, network.output)]

    def apply(self, names: tuple[str, ...], probabilities: Array, inputs: Array) -> Array:
        """A target that the network does not know keeps its probability."""
        mean, scale, hidden, output = self._arrays
        standard = (inputs - mean) / scale
        units = np.maximum(limited(standard) @ hidden[:-1] + hidden[-1], 0)
        slots, columns = known_columns(self.targets, names)
        before = probabilities[:, columns]
        scores = (units @ output[:-1] + output[-1])[:, slots]
        after = shares(scores + self._network.trust * log_odds(before), before > 0)
        after *= before.sum(axis=1, keepdims=True)

        novelty = (standard[:, -cue_count(len(self.targets)) :] ** 2).mean(axis=1, keepdims=True)
        weight = 1 / (1 + (novelty / _STRANGE**2) ** 2)
        self.weight = float(weight.mean())
        corrected = probabilities.copy()
        corrected[:, columns] = before + weight * (after - before)
        return corrected


def known_columns(targets: tuple[str, ...], names: tuple[str, ...]) -> tuple[list[int], list[int]]:
    """The network's outputs that a view has, and their columns in its probabilities."""
    outputs, columns = (*targets, ELSEWHERE), (*names, ELSEWHERE)
    slots = [slot for slot, name in enumerate(outputs) if name in columns]
    return slots, [columns.index(outputs[slot]) for slot in slots]


def limited(standard: Array) -> Array:
    return np.minimum(np.maximum(standard, -INPUT_LIMIT), INPUT_LIMIT)


def log_odds(probabilities: Array) -> Array:
    """With a floor, so that the network can overrule a certainty."""
    return np.log(probabilities + 0.02)


def shares(scores: Array, present: Mask) -> Array:
    scores = np.where(present, scores, -np.inf)
    weights = np.exp(scores - scores.max(axis=1, keepdims=True))
    return np.asarray(weights / weights.sum(axis=1, keepdims=True))
