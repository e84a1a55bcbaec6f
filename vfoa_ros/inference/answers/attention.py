"""All that is known of one person's attention over a recording: the estimate and the answers."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from vfoa_ros.core.geometry import Array
from vfoa_ros.core.records import Answer
from vfoa_ros.core.timeline import FocusSeries, Timeline
from vfoa_ros.inference.answers.cues import Cues, Moments, Spreads, smoothed
from vfoa_ros.inference.answers.decisions import Decisions, decide
from vfoa_ros.inference.answers.filter import AnswerFilter
from vfoa_ros.inference.answers.posterior import Posterior, normalised
from vfoa_ros.inference.answers.priors import PRIORS
from vfoa_ros.inference.answers.typical_error import typical_error_deg


@dataclass(frozen=True, eq=False)
class PersonAttention:
    estimate: FocusSeries
    """Before any answer."""
    measured: Cues
    cues: Cues
    spreads: Spreads
    error_deg: float
    """How far off the gaze or a target's direction typically is."""
    answers: tuple[Answer, ...] = ()

    @classmethod
    def of(cls, timeline: Timeline, name: str, estimate: FocusSeries) -> "PersonAttention":
        person = timeline.people[name]
        measured = Cues.measured(timeline.time_s[person.frames], person, estimate.probabilities)
        cues = smoothed(measured)
        cues = cues._replace(probabilities=_with_doubt_while_unseen(cues, measured))
        return cls(
            estimate,
            measured,
            cues,
            Moments().add(measured).spreads,
            typical_error_deg(timeline, name, estimate),
        )

    def given(self, answers: Sequence[Answer]) -> "PersonAttention":
        """Each answer's target is one of the estimate's names, `unsure` or `excluded`."""
        # Unchanged, it keeps its posterior.
        return self if tuple(answers) == self.answers else replace(self, answers=tuple(answers))

    @cached_property
    def decisions(self) -> Decisions:
        return decide(self.cues.time_s, self.estimate.names, self.answers)

    @cached_property
    def posterior(self) -> Posterior:
        rows = self.decisions.taught
        return Posterior(
            self.cues.take(rows),
            self.decisions.columns[rows],
            self.spreads,
            self.roughness / PRIORS.usual_roughness,
        )

    @property
    def roughness(self) -> float:
        """From 0 in a perfectly measured room to 1 in a hopeless one."""
        return self.error_deg**4 / (self.error_deg**4 + PRIORS.rough_deg**4)

    @property
    def is_known(self) -> bool:
        """Whether the camera or a coder ever told where this person looked."""
        return bool((self.estimate.chosen >= 0).any() or self.decisions.answered.any())

    def focus(self, causal: bool) -> FocusSeries:
        """A row without an estimate stays `unseen`, unless it was answered."""
        if not self.answers:
            return self.estimate
        decisions, unseen = self.decisions, self.estimate.chosen < 0
        found = self._filtered() if causal else self.posterior.probabilities(self.cues)
        probabilities = np.where((unseen | decisions.excluded)[:, None], np.nan, found)
        answered = decisions.answered
        probabilities[answered] = 0.0
        probabilities[answered, decisions.columns[answered]] = 1.0
        chosen = np.where(np.isnan(probabilities[:, 0]), -1, probabilities.argmax(axis=1))
        return FocusSeries(self.estimate.names, probabilities, chosen, answered, decisions.excluded)

    def _filtered(self) -> Array:
        causal, parts, start = AnswerFilter(), [], 0
        for row in self.decisions.taught.tolist():
            parts.append(causal.feed(self.measured.take(slice(start, row + 1))))
            causal.teach(self.measured.time_s[row], self.decisions.columns[row])
            start = row + 1
        if start < len(self.measured.time_s):
            parts.append(causal.feed(self.measured.take(slice(start, None))))
        return np.concatenate(parts)


def _with_doubt_while_unseen(cues: Cues, measured: Cues) -> Array:
    """People are lost because they look away from where they could be measured."""
    even = normalised(np.nansum(measured.probabilities, axis=0, keepdims=True) ** 0.5 + 1e-9)
    bridged = cues.probabilities if cues.probabilities.any() else even
    doubt = PRIORS.unseen_doubt * (cues.lost * measured.lost)[:, None]
    return np.asarray(bridged + doubt * (even - bridged))
