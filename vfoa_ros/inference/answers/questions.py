"""Which moments to ask a coder about, and how many answers a usable figure needs.

A question depends on the cues and on earlier answers, never on its own answer. The posterior
therefore needs no correction for the choice, and the shares stay unbiased.
"""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from vfoa_ros.core.geometry import Array
from vfoa_ros.inference.answers.attention import PersonAttention
from vfoa_ros.inference.answers.cues import WINDOW_S
from vfoa_ros.inference.answers.decisions import OPEN, evenly
from vfoa_ros.inference.answers.priors import MOST_ANSWERS_ADVISED, PRIORS, USABLE_RANGE
from vfoa_ros.inference.answers.shares import beta_range, share_variance, unaided_variance

_CANDIDATES, _CANDIDATE_EVERY_S = 400, 0.3


class Candidate(NamedTuple):
    gain: float
    """How much of the error's variance an answer would remove, summed over the recording."""
    time_s: float


class Questioner:
    """Asks greedily, each time where an answer cuts most of the variance around close calls."""

    def __init__(self, person: PersonAttention, pending_s: Sequence[float] = ()) -> None:
        """`pending_s` are the times of questions that have been put and not yet answered."""
        time_s = person.cues.time_s
        rows = np.flatnonzero(person.decisions.columns == OPEN)
        count = min(int((time_s[-1] - time_s[0]) / _CANDIDATE_EVERY_S) + 1, _CANDIDATES)
        pool = evenly(rows, count)
        # An answer of `unsure` teaches nothing, but its like is not worth asking about again.
        pending = np.abs(np.subtract.outer(pending_s, time_s)).argmin(axis=1)
        put = np.concatenate([person.decisions.unsure, pending])
        cues = person.cues.take(np.concatenate([pool, put]))
        self._time_s, self._count = cues.time_s, len(pool)
        self._probabilities = person.posterior.probabilities(cues)[: len(pool)]
        self._covariance = person.posterior.covariance(cues)
        self._unaided = unaided_variance(person, person.cues, time_s[-1] - time_s[0] + WINDOW_S)
        self._put = len(put)
        self._asked = np.isin(pool, put)
        doubt = 1 - (self._probabilities**2).sum(axis=1) + PRIORS.least_doubt
        self._weights = doubt**PRIORS.close_call_power * len(rows) / max(len(pool), 1)

    def __iter__(self) -> Iterator[Candidate]:
        for index in range(self._count, self._count + self._put):
            self._condition(index)
        return self._greedily()

    def answers_needed(self, widest_range: float) -> int:
        """To bring the widest range, which is now this wide, down to `USABLE_RANGE`."""
        if widest_range <= USABLE_RANGE or not self._count:
            return 0
        goal, count = USABLE_RANGE * self._widest_range() / widest_range, 0
        for _ in islice(self._greedily(), MOST_ANSWERS_ADVISED):
            count += 1
            if self._widest_range() <= goal:
                break
        return count

    def _greedily(self) -> Iterator[Candidate]:
        while not self._asked.all():
            covariance = self._pooled()
            gains = self._weights @ covariance**2 / (covariance.diagonal() + PRIORS.answer_variance)
            best = int(np.where(self._asked, -np.inf, gains).argmax())
            self._asked[best] = True
            self._condition(best)
            yield Candidate(float(gains[best]), float(self._time_s[best]))

    def _pooled(self) -> Array:
        return self._covariance[: self._count, : self._count]

    def _condition(self, index: int) -> None:
        column = self._covariance[index].copy()
        self._covariance -= np.outer(column, column / (column[index] + PRIORS.answer_variance))

    def _widest_range(self) -> float:
        variance = share_variance(self._probabilities, self._pooled(), self._unaided)
        low, high = beta_range(self._probabilities.mean(axis=0), variance)
        return float((high - low).max())
