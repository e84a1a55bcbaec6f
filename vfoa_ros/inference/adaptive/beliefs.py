"""One person's evidence, averaged over time, with the inputs that a fitted network needs."""

from collections.abc import Iterable, Iterator
from itertools import repeat
from typing import NamedTuple

import numpy as np

from vfoa_ros.core.geometry import Array
from vfoa_ros.core.records import ELSEWHERE
from vfoa_ros.inference.adaptive.cues import CueReader, causal_inputs, offline_inputs
from vfoa_ros.inference.adaptive.evidence import Evidence
from vfoa_ros.inference.adaptive.smoothing import LeakySum, Stretch, both_ways


class Belief(NamedTuple):
    names: tuple[str, ...]
    probabilities: Array
    """(n, k + 1). Only an absent target has zero."""
    inputs: Array | None


class CausalBeliefs:
    """`cued` names the targets of a network; None leaves the inputs out."""

    def __init__(self, cued: tuple[str, ...] | None) -> None:
        self._reader = None if cued is None else CueReader(cued)
        self._votes, self._cues = LeakySum(), LeakySum()

    def feed(self, evidence: Evidence) -> Belief:
        inputs = None
        if self._reader is not None:
            inputs = causal_inputs(self._cues.feed(self._reader.feed(evidence)))
        return Belief(evidence.view.names, _normalised(self._votes.feed(_votes(evidence))), inputs)


def offline_beliefs(evidence: Iterable[Evidence], cued: tuple[str, ...] | None) -> Iterator[Belief]:
    reader = None if cued is None else CueReader(cued)
    votes, cues = [], []
    for part in evidence:
        votes.append(_votes(part))
        if reader is not None:
            cues.append(reader.feed(part))
    inputs = (offline_inputs(*sums) for sums in both_ways(cues)) if cues else repeat(None)
    for own, (past, future), cued_inputs in zip(votes, both_ways(votes), inputs, strict=False):
        total = past + future - np.nan_to_num(own.values)
        yield Belief(own.names[:-1], _normalised(total), cued_inputs)


def _votes(evidence: Evidence) -> Stretch:
    # Probabilities are averaged, not multiplied: errors persist, so frames are not independent.
    votes = (evidence.probabilities + 1e-9) * evidence.weight[:, None]
    votes[:, :-1][~evidence.view.present] = np.nan
    names = (*evidence.view.names, ELSEWHERE)
    return Stretch(names, evidence.view.time_s, votes, evidence.fade_s[:, None])


def _normalised(sums: Array) -> Array:
    return np.asarray(sums / sums.sum(axis=1, keepdims=True))
