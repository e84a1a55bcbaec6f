"""The tables of a study: by person, phase and target. docs/measures.md defines each column."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields

import numpy as np
import pandas as pd

from vfoa_ros.attention.episodes import Episode, shared_episodes
from vfoa_ros.attention.fixations import Fixation
from vfoa_ros.attention.history import History
from vfoa_ros.attention.phases import WHOLE, Phase, on_task_spans
from vfoa_ros.attention.spans import Spans, holds, seconds_within, union
from vfoa_ros.attention.tally import Row, Tally
from vfoa_ros.attention.trials import Prompt, PromptOutcome, PromptResponse, score_prompt

COUNTS = {
    *("on_task", "fixation_count", "transitions", "mutual_gaze_count", "joint_attention_count"),
    *("joint_attention_led", "prompts", "prompts_scored", "responses", "looked_back"),
}
"""The columns that hold whole numbers."""

_SOCIAL = [
    *("mutual_gaze_s", "mutual_gaze_count"),
    *("joint_attention_s", "joint_attention_count", "joint_attention_led"),
    *("prompts", "prompts_scored", "responses", "response_rate", "median_latency_s"),
    *("mutual_gaze_observed_s", "joint_attention_observed_s"),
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
    *("excluded_s", "answered_s", "eyes_s", "head_only_s", "mean_eye_weight"),
]
_PROMPTS = [
    *("time_s", "label", "person", "target", "outcome", "latency_s"),
    *("looked_back", "window_s", "distractors"),
]

UNVERIFIED = (
    *("total_s", "share_of_observed", "fixation_count", "mean_fixation_s", "longest_fixation_s"),
    *("transitions", "transitions_to", "on_task_s", "on_task_share"),
    *("mutual_gaze_s", "mutual_gaze_count"),
    *("joint_attention_s", "joint_attention_count", "joint_attention_led"),
    *("prompts_scored", "responses", "response_rate", "median_latency_s"),
)
"""The measures that are counted from each frame's likeliest target, and have no range."""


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


def measure(history: History, phases: Sequence[Phase], prompts: Sequence[Prompt]) -> Tables:
    """`prompts` are in time order."""
    fixations = history.fixations
    episodes = shared_episodes(fixations)
    episodes_of: dict[str, list[Episode]] = defaultdict(list)
    for episode in episodes:
        episodes_of[episode.person].append(episode)
        episodes_of[episode.partner].append(episode)
    responses = _responses(prompts, history)

    phases = [phase for phase in phases if len(phase.spans)]
    whole = Phase(WHOLE, union([(history.start_s, history.end_s)]))
    on_task = {whole: on_task_spans(phases)} | {phase: on_task_spans([phase]) for phase in phases}
    absent = {whole: set[str]()} | _absent_passers_by(history, phases)
    measures: list[Row] = []
    totals: list[Row] = []
    shifts: list[tuple[str, str, str, str, int]] = []
    for name in history.people:
        tally = Tally(name, history, episodes_of[name], responses[name])
        for phase in (phase for phase in (whole, *phases) if name not in absent[phase]):
            counts = tally.transitions(phase)
            # The phase's first transition may come from someone who has left.
            total, by_target = tally.rows(phase, absent[phase] - {source for source, _ in counts})
            totals.append(total | tally.on_task(on_task[phase]) | {"transitions": counts.total()})
            measures += by_target
            shifts += [(name, phase.name, *pair, count) for pair, count in sorted(counts.items())]
    return Tables(
        pd.DataFrame(fixations, columns=list(Fixation._fields)),
        _table(measures, _MEASURES),
        _table(totals, _TOTALS),
        pd.DataFrame(shifts, columns=["person", "phase", "from_target", "to_target", "count"]),
        pd.DataFrame(episodes, columns=list(Episode._fields)),
        _table((_prompt_row(each, responses[each.person][each]) for each in prompts), _PROMPTS),
    )


def _responses(
    prompts: Sequence[Prompt], history: History
) -> dict[str, dict[Prompt, PromptResponse]]:
    """By the prompted person."""
    responses: dict[str, dict[Prompt, PromptResponse]] = defaultdict(dict)
    next_prompt_s: dict[str, float] = {}
    for prompt in reversed(prompts):
        person = history.people.get(prompt.person)
        if person is None or prompt.target not in person.targets:
            responses[prompt.person][prompt] = PromptResponse(PromptOutcome.NOT_SCORED)
            continue
        if holds(person.excluded, np.array([prompt.time_s]))[0]:
            response = PromptResponse(PromptOutcome.EXCLUDED)
        else:
            until_s = next_prompt_s.get(prompt.person, history.end_s)
            response = score_prompt(prompt, person.fixations, person.observed, until_s)
            if response.outcome is PromptOutcome.INTERRUPTED and until_s >= history.end_s:
                response = PromptResponse(PromptOutcome.NOT_OBSERVED)
        responses[prompt.person][prompt] = response
        next_prompt_s[prompt.person] = prompt.time_s
    return responses


def _prompt_row(prompt: Prompt, response: PromptResponse) -> Row:
    texts = {"outcome": response.outcome.value, "distractors": ", ".join(prompt.distractors)}
    return vars(prompt) | response._asdict() | texts


def _absent_passers_by(history: History, phases: Sequence[Phase]) -> dict[Phase, set[str]]:
    """Rows for them would make the tables grow as passers-by times phases."""
    passing = {name: p.in_view for name, p in history.people.items() if p.is_passer_by}
    names = np.repeat(np.array([*passing], dtype=object), [len(s) for s in passing.values()])
    stays: Spans = np.concatenate([np.empty((0, 2)), *passing.values()])
    return {
        phase: passing.keys() - set(names[seconds_within(stays, phase.spans) > 0])
        for phase in phases
    }


def _table(rows: Iterable[Row], columns: list[str]) -> pd.DataFrame:
    """A count is a plain integer unless some row leaves it undefined."""
    table = pd.DataFrame(rows, columns=columns)
    gaps = [name for name in COUNTS.intersection(columns) if table[name].dtype != np.int64]
    return table.astype(dict.fromkeys(gaps, "Int64"))
