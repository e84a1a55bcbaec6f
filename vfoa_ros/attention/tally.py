"""One person's measures over any stretch of time. docs/measures.md defines each."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from itertools import compress
from statistics import median
from typing import Any

import numpy as np

from vfoa_ros.attention.episodes import MUTUAL_GAZE, Episode, transitions
from vfoa_ros.attention.fixations import Fixation
from vfoa_ros.attention.history import History
from vfoa_ros.attention.phases import Phase
from vfoa_ros.attention.spans import (
    Spans,
    holds,
    intersection,
    length_s,
    seconds_within,
    spans_of,
    total_within,
    union,
    without,
)
from vfoa_ros.attention.trials import SCORED, Prompt, PromptOutcome, PromptResponse
from vfoa_ros.core.geometry import Array
from vfoa_ros.core.records import ELSEWHERE

Row = dict[str, Any]


class Tally:
    """A person's events as spans by target, to be summed over any phase."""

    def __init__(
        self,
        name: str,
        history: History,
        episodes: Sequence[Episode],
        responses: Mapping[Prompt, PromptResponse],
    ) -> None:
        self._name, self._history = name, history
        self._person = person = history.people[name]
        self._fixations = spans_of(person.fixations)
        self._fixated = _spans_by_target([(look.target, look) for look in person.fixations])
        self._transitions = transitions(person.fixations, person.observed, person.excluded)
        self._transition_times = np.array([each.time_s for each in self._transitions])
        self._responses = [
            (prompt, response)
            for prompt, response in responses.items()
            if response.outcome not in (PromptOutcome.EXCLUDED, PromptOutcome.NOT_SCORED)
        ]
        self._prompt_times = np.array([prompt.time_s for prompt, _ in self._responses])

        # In mutual gaze, this person's target is the other one of the pair.
        mutual = [e for e in episodes if e.kind == MUTUAL_GAZE]
        joint = [(e.target, e) for e in episodes if e.kind != MUTUAL_GAZE]
        self._mutual = _spans_by_target(
            [(e.partner if e.person == name else e.person, e) for e in mutual]
        )
        self._joint = _spans_by_target(joint)
        self._joint_led = _spans_by_target([(target, e) for target, e in joint if e.leader == name])
        # Episodes with several partners overlap, and their time counts once.
        self._joint_time = {target: union(spans) for target, spans in self._joint.items()}
        self._mutual_observed = intersection(person.observed, history.two_observed)
        self._joint_observed = intersection(self._mutual_observed, history.shared_target_present)
        self._observed_with = {
            other: intersection(person.observed, history.people[other].observed)
            for other in person.targets
            if other in history.people
        }

        weighted = ~np.isnan(person.eye_weight)
        self._on_eyes = union(person.rows[person.eye_weight > 0])
        self._on_head = union(person.rows[person.eye_weight == 0])
        rows = person.rows[weighted]
        # The integral of the weight over time, for `np.interp` to read at any phase's edges.
        steps = np.column_stack(
            [np.zeros(len(rows)), np.diff(rows)[:, 0] * person.eye_weight[weighted]]
        )
        self._weight_integral = rows.ravel(), np.cumsum(steps.ravel())

    def rows(self, phase: Phase, absent: Collection[str]) -> tuple[Row, list[Row]]:
        """The phase's row of totals.csv, and its rows of measures.csv. `absent` people get none."""
        spans, person = without(phase.spans, self._person.excluded), self._person
        keys = {"person": self._name, "phase": phase.name}
        observed_s = total_within(person.observed, spans)
        mutual_observed_s = total_within(self._mutual_observed, spans)
        joint_observed_s = total_within(self._joint_observed, spans)
        prompted = list(compress(self._responses, holds(spans, self._prompt_times)))
        fixations = seconds_within(self._fixations, spans)
        # A fixation's last lapse may reach into a phase that its target has left.
        fixated = {person.fixations[index].target for index in np.flatnonzero(fixations)}
        targets = [name for name in person.targets if name not in absent or name in fixated]

        by_target = []
        for target in (*targets, ELSEWHERE):
            looks = _lengths(self._fixated, target, spans)
            total_s = max(0.0, observed_s - fixations.sum()) if target == ELSEWHERE else looks.sum()
            together = self._observed_with.get(target)
            together_s = mutual_observed_s if together is None else total_within(together, spans)
            by_target.append(
                keys
                | {
                    "target": target,
                    "on_task": int(target in phase.on_task) if phase.on_task else None,
                    "total_s": total_s,
                    "observed_s": observed_s,
                    "share_of_observed": _ratio(total_s, observed_s),
                    "fixation_count": len(looks),
                    "mean_fixation_s": _ratio(looks.sum(), len(looks)),
                    "longest_fixation_s": looks.max() if len(looks) else np.nan,
                }
                | self._mutual_gaze([target], spans, together_s)
                | self._joint_attention([target], spans, joint_observed_s)
                | _prompt_counts([r for prompt, r in prompted if prompt.target == target])
            )
        totals = (
            keys
            | self._coverage(spans, observed_s)
            | {"excluded_s": total_within(person.excluded, phase.spans)}
            | {"fixation_count": np.count_nonzero(fixations)}
            | self._mutual_gaze(targets, spans, mutual_observed_s)
            | self._joint_attention(targets, spans, joint_observed_s)
            | _prompt_counts([response for _, response in prompted])
        )
        return totals, by_target

    def on_task(self, when: Mapping[str, Spans]) -> Row:
        """`when` has the time in which each target is on task."""
        if not when:
            return {}
        on_task_s = sum(_lengths(self._fixated, name, spans).sum() for name, spans in when.items())
        observed_s = total_within(self._person.observed, union(np.concatenate([*when.values()])))
        return {
            "on_task_s": on_task_s,
            "on_task_observed_s": observed_s,
            "on_task_share": _ratio(on_task_s, observed_s),
        }

    def transitions(self, phase: Phase) -> Counter[tuple[str, str]]:
        inside = compress(self._transitions, holds(phase.spans, self._transition_times))
        return Counter((each.from_target, each.to_target) for each in inside)

    def _coverage(self, spans: Spans, observed_s: float) -> Row:
        duration_s = length_s(spans)
        recorded_s = total_within(self._history.recorded, spans)
        in_view_s = total_within(self._person.in_view, spans)
        row = {
            "duration_s": duration_s,
            "observed_s": observed_s,
            "observed_share": _ratio(observed_s, duration_s),
            "lost_no_frames_s": max(0.0, duration_s - recorded_s),
            "lost_out_of_view_s": max(0.0, recorded_s - in_view_s),
            "lost_no_direction_s": max(0.0, in_view_s - observed_s),
            "answered_s": total_within(self._person.answered, spans),
        }
        eyes_s, head_only_s = total_within(self._on_eyes, spans), total_within(self._on_head, spans)
        if eyes_s + head_only_s:
            weight_s = np.diff(np.interp(spans, *self._weight_integral)).sum()
            row |= {"eyes_s": eyes_s, "head_only_s": head_only_s}
            row["mean_eye_weight"] = weight_s / (eyes_s + head_only_s)
        return row

    def _mutual_gaze(self, targets: Sequence[str], spans: Spans, observed_s: float) -> Row:
        row: Row = {"mutual_gaze_observed_s": observed_s}
        if observed_s:
            episodes = [_lengths(self._mutual, target, spans) for target in targets]
            row["mutual_gaze_s"] = sum(each.sum() for each in episodes)
            row["mutual_gaze_count"] = sum(map(len, episodes))
        return row

    def _joint_attention(self, targets: Sequence[str], spans: Spans, observed_s: float) -> Row:
        row: Row = {"joint_attention_observed_s": observed_s}
        if observed_s:
            row["joint_attention_s"] = sum(
                _lengths(self._joint_time, t, spans).sum() for t in targets
            )
            row["joint_attention_count"] = sum(
                len(_lengths(self._joint, t, spans)) for t in targets
            )
            row["joint_attention_led"] = sum(
                len(_lengths(self._joint_led, t, spans)) for t in targets
            )
        return row


def _prompt_counts(responses: Sequence[PromptResponse]) -> Row:
    latencies = [each.latency_s for each in responses if each.outcome == PromptOutcome.RESPONDED]
    scored = sum(each.outcome in SCORED for each in responses)
    return {
        "prompts": len(responses),
        "prompts_scored": scored,
        "responses": len(latencies),
        "response_rate": _ratio(len(latencies), scored),
        "median_latency_s": median(latencies) if latencies else np.nan,
    }


def _spans_by_target(events: Sequence[tuple[str, Fixation | Episode]]) -> dict[str, Spans]:
    grouped: dict[str, list[Fixation | Episode]] = {}
    for target, event in events:
        grouped.setdefault(target, []).append(event)
    return {target: spans_of(own) for target, own in grouped.items()}


def _lengths(events: Mapping[str, Spans], target: str, window: Spans) -> Array:
    """The length within the window of each of a target's events that reach into it."""
    if target not in events:
        return np.empty(0)
    seconds = seconds_within(events[target], window)
    return np.asarray(seconds[seconds > 0])


def _ratio(part: float, whole: float) -> float:
    return part / whole if whole > 0 else np.nan
