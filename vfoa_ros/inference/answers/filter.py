"""One person's answers, each applied from its moment on. Live nodes and `--causal` share this."""

from typing import Any

import numpy as np

from vfoa_ros.core.geometry import Array
from vfoa_ros.inference.answers.cues import WINDOW_S, Cues, Moments, filtered
from vfoa_ros.inference.answers.posterior import MOST_TAUGHT, Posterior

MEMORY_S = 30.0
"""How late an answer may come."""
REACH_S = 0.5
"""An answer goes to the nearest frame, if that is this near."""

_START = Cues(
    np.array([-np.inf]), np.zeros((1, 3)), np.zeros((1, 3)), np.zeros((1, 0)), *np.zeros((3, 1))
)
_NOTHING = _START.take(slice(0))


class AnswerFilter:
    """Columns of the probabilities keep their meaning, and new ones are added at the end."""

    def __init__(self) -> None:
        self._measured, self._recent = _NOTHING, _START
        self._moments = Moments()
        self._taught = _NOTHING
        self._answers = np.empty(0, dtype=np.intp)
        self._posterior: Posterior | None = None

    @property
    def has_answers(self) -> bool:
        return bool(len(self._answers))

    def feed(self, measured: Cues) -> Array:
        """The corrected probabilities of the next frames. Rows that were NaN stay so."""
        start_s = measured.time_s[0]
        window = Cues.joined([_since(self._measured, start_s - WINDOW_S), measured])
        cues = filtered(window, len(measured.time_s), self._recent.take(slice(-1, None)))
        self._measured = window
        self._recent = Cues.joined([_since(self._recent, start_s - MEMORY_S), cues])
        self._moments.add(measured)
        if not self.has_answers:
            return measured.probabilities
        columns = cues.probabilities.shape[1]
        if self._posterior is None or self._taught.probabilities.shape[1] < columns:
            self._fit(columns)
        assert self._posterior is not None
        return np.where(measured.lost[:, None] > 0, np.nan, self._posterior.probabilities(cues))

    def teach(self, time_s: float, column: int) -> bool:
        """False if no recent frame is near that time."""
        apart_s = np.abs(self._recent.time_s - time_s)
        row = int(apart_s.argmin())
        if apart_s[row] > REACH_S:
            return False
        taught = Cues.joined([self._taught, self._recent.take(slice(row, row + 1))])
        self._taught = taught.take(slice(-MOST_TAUGHT, None))
        self._answers = np.append(self._answers, column)[-MOST_TAUGHT:]
        self._fit(max(column + 1, self._taught.probabilities.shape[1]))
        return True

    def state(self) -> dict[str, Any]:
        return {
            "taught": [values.tolist() for values in self._taught],
            "last": [values[-1:].tolist() for values in self._recent],
            "answers": self._answers.tolist(),
            "moments": self._moments.sums.tolist(),
        }

    @classmethod
    def restored(cls, state: dict[str, Any]) -> "AnswerFilter":
        restored = cls()
        restored._taught = Cues(*map(np.array, state["taught"]))
        restored._recent = Cues(*map(np.array, state["last"]))
        restored._answers = np.array(state["answers"], dtype=np.intp)
        restored._moments = Moments(np.array(state["moments"]))
        return restored

    def _fit(self, columns: int) -> None:
        self._taught = self._taught.widened(columns)
        self._posterior = Posterior(self._taught, self._answers, self._moments.spreads)


def _since(cues: Cues, time_s: float) -> Cues:
    return cues.take(slice(np.searchsorted(cues.time_s, time_s), None))
