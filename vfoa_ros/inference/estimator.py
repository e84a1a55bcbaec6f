"""The interface of an estimator, and the part that all estimators share."""

from abc import ABC, abstractmethod
from collections.abc import Callable, ItemsView, Iterator
from typing import Any, ClassVar, Generic, Protocol, TypeVar

import numpy as np

from vfoa_ros.core.geometry import Array
from vfoa_ros.core.limits import MAX_PEOPLE_AT_ONCE
from vfoa_ros.core.records import ELSEWHERE, Focus, Snapshot
from vfoa_ros.core.timeline import FocusSeries, Timeline
from vfoa_ros.inference.view import View, target_names, views_of_snapshot, views_of_timeline

State = TypeVar("State")


class Estimator(Protocol):
    name: ClassVar[str]

    def step(self, snapshot: Snapshot) -> tuple[Focus, ...]:
        """The next live frame: one focus for each person, in order."""

    def run(self, timeline: Timeline, causal: bool) -> dict[str, FocusSeries]:
        """A whole recording, from a fresh start. A causal run equals stepping through it."""

    def learned(self) -> dict[str, Any]:
        """What the estimator found out about each person, ready for JSON."""

    def state(self) -> dict[str, Any]:
        """What stepping has taught it so far, ready for JSON."""

    def restore(self, state: dict[str, Any]) -> None:
        """Go on from the `state` of an estimator of the same kind."""


class ViewEstimator(ABC):
    """An estimator that treats each person apart. A subclass needs only `filter`."""

    name: ClassVar[str]

    def __init__(self) -> None:
        self._start_ns: int | None = None

    @abstractmethod
    def filter(self, view: View) -> Array:
        """Probabilities (n, k + 1), `elsewhere` last, that use no later frame.

        A person's views come in order. They hold only frames in which the person is seen, and
        are never empty. An absent target must get zero.
        """

    def smooth(self, timeline: Timeline, person: str) -> Iterator[Array]:
        """`filter` for each of `seen_views`, but free to use the whole recording."""
        return map(self.filter, seen_views(timeline, person))

    def reset(self) -> None:
        """Forget everyone."""
        self._start_ns = None

    def learned(self) -> dict[str, Any]:
        return {}

    def state(self) -> dict[str, Any]:
        return {"start_ns": self._start_ns}

    def restore(self, state: dict[str, Any]) -> None:
        self.reset()
        self._start_ns = state["start_ns"]

    def step(self, snapshot: Snapshot) -> tuple[Focus, ...]:
        if self._start_ns is None:
            self._start_ns = snapshot.stamp_ns
        return tuple(map(self._focus, views_of_snapshot(snapshot, self._start_ns)))

    def run(self, timeline: Timeline, causal: bool) -> dict[str, FocusSeries]:
        self.reset()
        return {person: self._series(timeline, person, causal) for person in timeline.people}

    def _focus(self, view: View) -> Focus:
        if not view.seen[0]:
            return Focus(view.person)
        entries = zip(
            (*view.names, ELSEWHERE),
            self.filter(view)[0].tolist(),
            (*view.present[0].tolist(), True),
            strict=True,
        )
        distribution = {name: value for name, value, present in entries if present}
        target = max(distribution, key=distribution.__getitem__)
        return Focus(view.person, target, distribution[target], distribution)

    def _series(self, timeline: Timeline, person: str, causal: bool) -> FocusSeries:
        names = (*target_names(timeline, person), ELSEWHERE)
        column_of = {name: column for column, name in enumerate(names)}
        count = len(timeline.people[person].frames)
        probabilities = np.full((count, len(names)), np.nan)
        chosen = np.full(count, -1, dtype=np.intp)
        smoothed = None if causal else self.smooth(timeline, person)
        start = 0
        for view in views_of_timeline(timeline, person):
            rows = start + np.flatnonzero(view.seen)
            start += len(view)
            if len(rows):
                found = self.filter(view.rows(view.seen)) if smoothed is None else next(smoothed)
                columns = np.array([column_of[name] for name in (*view.names, ELSEWHERE)])
                probabilities[rows] = 0.0
                probabilities[rows[:, None], columns] = found
                chosen[rows] = columns[found.argmax(axis=1)]
        return FocusSeries(names, probabilities, chosen)


class Memory(Generic[State]):
    """A state for each person. Passers-by get ever new names, so the longest unseen are dropped."""

    def __init__(self, create: Callable[[str], State]) -> None:
        self._create = create
        self._states: dict[str, State] = {}

    def of(self, person: str) -> State:
        state = self._states.pop(person) if person in self._states else self._create(person)
        self._states[person] = state
        if len(self._states) > 2 * MAX_PEOPLE_AT_ONCE:
            del self._states[next(iter(self._states))]
        return state

    def items(self) -> ItemsView[str, State]:
        return self._states.items()

    def clear(self) -> None:
        self._states.clear()


def seen_views(timeline: Timeline, person: str) -> Iterator[View]:
    """The views that `filter` would be given."""
    return (view.rows(view.seen) for view in views_of_timeline(timeline, person) if view.seen.any())


def probabilities_from_odds(log_odds: Array) -> Array:
    """(n, k + 1) from each target's log odds (n, k) against `elsewhere`. NaN means absent."""
    scores = np.zeros((len(log_odds), log_odds.shape[1] + 1))
    scores[:, :-1] = np.where(np.isnan(log_odds), -np.inf, log_odds)
    weights = np.exp(scores - scores.max(axis=1, keepdims=True))
    return np.asarray(weights / weights.sum(axis=1, keepdims=True))
