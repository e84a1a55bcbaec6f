"""The tables of a study: by person, phase and target. docs/measures.md defines each column."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd

from vfoa_ros.attention import episodes as ep
from vfoa_ros.attention.history import History, PersonHistory
from vfoa_ros.attention.phases import WHOLE, Phase
from vfoa_ros.attention.spans import Spans, holds, seconds_within, total_within, union
from vfoa_ros.core.records import ELSEWHERE

Row = dict[str, Any]

COUNTS = {
    *("on_task", "fixation_count", "transitions", "mutual_gaze_count", "joint_attention_count"),
    *("joint_attention_led", "prompts", "prompts_scored", "responses"),
}
"""The columns that hold whole numbers."""

_SOCIAL = [
    *("mutual_gaze_s", "mutual_gaze_count"),
    *("joint_attention_s", "joint_attention_count", "joint_attention_led"),
    *("prompts", "prompts_scored", "responses", "response_rate", "median_latency_s"),
]
_MEASURES = [
    *("person", "phase", "target", "on_task", "total_s", "observed_s", "share_of_observed"),
    *("fixation_count", "mean_fixation_s", "longest_fixation_s", *_SOCIAL),
]
_TOTALS = [
    *("person", "phase", "duration_s", "observed_s", "observed_share"),
    *("lost_no_frames_s", "lost_out_of_view_s", "lost_no_direction_s"),
    *("fixation_count", "transitions", "on_task_s", "on_task_observed_s", "on_task_share"),
    *_SOCIAL,
]


@dataclass(frozen=True, eq=False)
class Tables:
    """Each is written as the CSV file of its name."""

    fixations: pd.DataFrame
    measures: pd.DataFrame
    totals: pd.DataFrame
    transitions: pd.DataFrame
    episodes: pd.DataFrame
    prompts: pd.DataFrame

    def by_name(self) -> dict[str, pd.DataFrame]:
        return {field.name: getattr(self, field.name) for field in fields(self)}


def measure(history: History, phases: Sequence[Phase], prompts: Sequence[ep.Prompt]) -> Tables:
    """`prompts` are in time order, and not yet scored."""
    fixations = history.fixations
    episodes = ep.shared_episodes(fixations)
    episodes_of: dict[str, list[ep.Episode]] = {name: [] for name in history.people}
    for episode in episodes:
        episodes_of[episode.person].append(episode)
        episodes_of[episode.partner].append(episode)
    whole = Phase(WHOLE, union([(history.start_s, history.end_s)]))
    measures: list[Row] = []
    totals: list[Row] = []
    shifts: list[tuple[str, str, str, str, int]] = []
    scored = [prompt for prompt in prompts if not _can_score(prompt, history)]
    for name, person in history.people.items():
        own = [p for p in prompts if p.person == name and _can_score(p, history)]
        own = list(ep.scored_prompts(own, person.fixations, person.observed))
        scored += own
        tally = _Tally(name, person, episodes_of[name], own)
        for phase in (whole, *(phase for phase in phases if len(phase.spans))):
            measures += tally.by_target(phase)
            counts = tally.transitions(phase)
            shifts += [(name, phase.name, *pair, count) for pair, count in sorted(counts.items())]
            totals.append(
                tally.overall(phase, history.recorded)
                | tally.on_task(phases if phase is whole else [phase])
                | {"transitions": counts.total()}
            )
    return Tables(
        pd.DataFrame(fixations, columns=list(ep.Fixation._fields)),
        pd.DataFrame(measures, columns=_MEASURES).astype({"on_task": "Int64"}),
        pd.DataFrame(totals, columns=_TOTALS),
        pd.DataFrame(shifts, columns=["person", "phase", "from_target", "to_target", "count"]),
        pd.DataFrame(episodes, columns=list(ep.Episode._fields)),
        pd.DataFrame(sorted(scored, key=lambda p: p.time_s), columns=list(ep.Prompt._fields)),
    )


def _can_score(prompt: ep.Prompt, history: History) -> bool:
    person = history.people.get(prompt.person)
    return person is not None and prompt.target in person.targets


class _Tally:
    """One person's events in arrays, to be summed up over any phase."""

    def __init__(
        self,
        name: str,
        person: PersonHistory,
        episodes: Sequence[ep.Episode],
        prompts: Sequence[ep.Prompt],
    ) -> None:
        self._name, self._person, self._prompts = name, person, prompts
        self._fixations = _spans(person.fixations)
        self._fixated = np.array([fixation.target for fixation in person.fixations], dtype=object)
        self._transitions = ep.transitions(person.fixations, person.observed)
        self._episodes = _spans(episodes)
        self._mutual = np.array([e.kind == ep.MUTUAL_GAZE for e in episodes], dtype=bool)
        self._led = np.array([e.leader == name for e in episodes], dtype=bool)
        # In mutual gaze, this person's target is the other one of the pair.
        about = [e.target or (e.partner if e.person == name else e.person) for e in episodes]
        self._about = np.array(about, dtype=object)

    def by_target(self, phase: Phase) -> Iterator[Row]:
        observed_s = total_within(self._person.observed, phase.spans)
        seconds = seconds_within(self._fixations, phase.spans)
        for target in (*self._person.targets, ELSEWHERE):
            own = seconds[(self._fixated == target) & (seconds > 0)]
            total_s = max(0.0, observed_s - seconds.sum()) if target == ELSEWHERE else own.sum()
            yield {
                "person": self._name,
                "phase": phase.name,
                "target": target,
                "on_task": int(target in phase.on_task) if phase.on_task else None,
                "total_s": total_s,
                "observed_s": observed_s,
                "share_of_observed": _share(total_s, observed_s),
                "fixation_count": len(own),
                "mean_fixation_s": _share(own.sum(), len(own)),
                "longest_fixation_s": own.max() if len(own) else np.nan,
                **self._social(phase, target),
            }

    def overall(self, phase: Phase, recorded: Spans) -> Row:
        duration_s = total_within(phase.spans, phase.spans)
        recorded_s = total_within(recorded, phase.spans)
        in_view_s = total_within(self._person.in_view, phase.spans)
        observed_s = total_within(self._person.observed, phase.spans)
        return {
            "person": self._name,
            "phase": phase.name,
            "duration_s": duration_s,
            "observed_s": observed_s,
            "observed_share": _share(observed_s, duration_s),
            "lost_no_frames_s": max(0.0, duration_s - recorded_s),
            "lost_out_of_view_s": max(0.0, recorded_s - in_view_s),
            "lost_no_direction_s": max(0.0, in_view_s - observed_s),
            "fixation_count": np.count_nonzero(seconds_within(self._fixations, phase.spans)),
            **self._social(phase, None),
        }

    def on_task(self, phases: Sequence[Phase]) -> Row:
        """Over those of the phases that say what is on task. Overlapping phases count once."""
        phases = [phase for phase in phases if phase.on_task and len(phase.spans)]
        if not phases:
            return {}
        on_task_s = 0.0
        for target in {target for phase in phases for target in phase.on_task}:
            when = union(np.concatenate([p.spans for p in phases if target in p.on_task]))
            on_task_s += total_within(self._fixations[self._fixated == target], when)
        judged = union(np.concatenate([phase.spans for phase in phases]))
        observed_s = total_within(self._person.observed, judged)
        return {
            "on_task_s": on_task_s,
            "on_task_observed_s": observed_s,
            "on_task_share": _share(on_task_s, observed_s),
        }

    def transitions(self, phase: Phase) -> Counter[tuple[str, str]]:
        inside = holds(phase.spans, np.array([time_s for *_, time_s in self._transitions]))
        return Counter((a, b) for a, b, _ in compress(self._transitions, inside))

    def _social(self, phase: Phase, target: str | None) -> Row:
        """Episodes and prompts that are about one target, or about any."""
        counted = seconds_within(self._episodes, phase.spans) > 0
        if target is not None:
            counted &= self._about == target
        mutual, joint = counted & self._mutual, counted & ~self._mutual
        inside = holds(phase.spans, np.array([prompt.time_s for prompt in self._prompts]))
        prompts = [p for p in compress(self._prompts, inside) if target in (None, p.target)]
        latencies = [prompt.latency_s for prompt in prompts if prompt.outcome == ep.RESPONDED]
        scored = len(latencies) + sum(prompt.outcome == ep.NO_RESPONSE for prompt in prompts)
        return {
            "mutual_gaze_s": total_within(self._episodes[mutual], phase.spans),
            "mutual_gaze_count": int(mutual.sum()),
            "joint_attention_s": total_within(union(self._episodes[joint]), phase.spans),
            "joint_attention_count": int(joint.sum()),
            "joint_attention_led": int((joint & self._led).sum()),
            "prompts": len(prompts),
            "prompts_scored": scored,
            "responses": len(latencies),
            "response_rate": _share(len(latencies), scored),
            "median_latency_s": np.median(latencies) if latencies else np.nan,
        }


def _spans(events: Sequence[ep.Fixation | ep.Episode]) -> Spans:
    return np.array([(event.start_s, event.end_s) for event in events]).reshape(-1, 2)


def _share(part: float, whole: float) -> float:
    return part / whole if whole > 0 else np.nan
