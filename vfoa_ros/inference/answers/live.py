"""An estimator that takes answers while it runs."""

from collections import defaultdict
from typing import Any

import numpy as np

from vfoa_ros.core.limits import MAX_PEOPLE_AT_ONCE
from vfoa_ros.core.records import ANSWER_WORDS, ELSEWHERE, Focus, Mark, Person, Snapshot
from vfoa_ros.core.timeline import PersonSeries
from vfoa_ros.inference.answers.cues import Cues
from vfoa_ros.inference.answers.filter import MEMORY_S, AnswerFilter
from vfoa_ros.inference.estimator import Estimator

_BATCH_FRAMES = 60
"""Until someone has an answer, their frames are only kept, and worked through this many at once."""
_UNKNOWN = np.full(3, np.nan)


class _Learner:
    """One person's filter, with names for its columns."""

    def __init__(self) -> None:
        self.filter = AnswerFilter()
        self.columns = {ELSEWHERE: 0}
        self._waiting: list[tuple[float, Person, Focus]] = []

    def step(self, time_s: float, person: Person, focus: Focus) -> Focus:
        self._waiting.append((time_s, person, focus))
        if not self.filter.has_answers and len(self._waiting) < _BATCH_FRAMES:
            return focus
        corrected = self._feed()
        if not (self.filter.has_answers and focus.distribution):
            return focus
        distribution = {name: p for name, p in corrected.items() if p or name in focus.distribution}
        target = max(distribution, key=distribution.__getitem__)
        return Focus(focus.person, target, distribution[target], distribution)

    def teach(self, time_s: float, target: str) -> bool:
        if self._waiting:
            self._feed()
        return self.filter.teach(time_s, self._column(target))

    def _column(self, name: str) -> int:
        return self.columns.setdefault(name, len(self.columns))

    def _feed(self) -> dict[str, float]:
        """The corrected probabilities of the newest frame."""
        times_s, people, foci = zip(*self._waiting, strict=True)
        self._waiting = []
        columns = [list(map(self._column, focus.distribution)) for focus in foci]
        probabilities = np.zeros((len(foci), len(self.columns)))
        for row, own, focus in zip(probabilities, columns, foci, strict=True):
            row[own or slice(None)] = list(focus.distribution.values()) or np.nan
        vectors = [
            [_UNKNOWN if vector is None else vector for vector in (p.position, p.gaze, p.head)]
            for p in people
        ]
        series = PersonSeries(np.arange(len(people)), *np.array(vectors).swapaxes(0, 1))
        corrected = self.filter.feed(Cues.measured(np.array(times_s), series, probabilities))
        return dict(zip(self.columns, corrected[-1].tolist(), strict=True))


class AnsweredEstimator:
    def __init__(self, estimator: Estimator) -> None:
        self.estimator = estimator
        self._learners: dict[str, _Learner] = defaultdict(_Learner)
        self._latest = Snapshot(0)

    def step(self, snapshot: Snapshot) -> tuple[Focus, ...]:
        return self.correct(snapshot, self.estimator.step(snapshot))

    def correct(self, snapshot: Snapshot, foci: tuple[Focus, ...]) -> tuple[Focus, ...]:
        """`step`, for a caller that has run the estimator itself."""
        self._latest, time_s = snapshot, snapshot.stamp_ns / 1e9
        if len(self._learners) > 2 * MAX_PEOPLE_AT_ONCE:
            self._forget_passers_by()
        return tuple(
            self._learners[person.name].step(time_s, person, focus)
            for person, focus in zip(snapshot.people, foci, strict=True)
        )

    def answer(self, mark: Mark) -> None:
        """Raises ValueError, with the reason, for an answer that cannot be used."""
        if mark.person not in self._learners:
            raise ValueError(f"nobody is called '{mark.person}'; choose from {[*self._learners]}")
        if mark.target in ANSWER_WORDS:
            return
        learner = self._learners[mark.person]
        in_room = [p.name for p in self._latest.people] + [t.name for t in self._latest.targets]
        choices = sorted({*learner.columns, *in_room} - {mark.person})
        if mark.target not in choices:
            raise ValueError(f"nothing is called '{mark.target}'; choose from {choices}")
        if not learner.teach(mark.stamp_ns / 1e9, mark.target):
            raise ValueError(f"its stamp is not that of a frame of the last {MEMORY_S:g} s")

    def state(self) -> dict[str, Any]:
        """What the answers have taught, ready for JSON."""
        return {
            name: {"columns": learner.columns, "filter": learner.filter.state()}
            for name, learner in self._learners.items()
            if learner.filter.has_answers
        }

    def restore(self, state: dict[str, Any]) -> None:
        for name, saved in state.items():
            self._learners[name].columns = dict(saved["columns"])
            self._learners[name].filter = AnswerFilter.restored(saved["filter"])

    def _forget_passers_by(self) -> None:
        present = {person.name for person in self._latest.people}
        for name, learner in list(self._learners.items()):
            if name not in present and not learner.filter.has_answers:
                del self._learners[name]
