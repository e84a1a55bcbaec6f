"""The reasons to doubt a result, in words for the people who read it."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from vfoa_ros.attention.spans import holds, total_within, union
from vfoa_ros.attention.trials import PromptOutcome
from vfoa_ros.core.geometry import Array, angle_deg, unit
from vfoa_ros.core.timeline import Indices, Timeline
from vfoa_ros.study.analysis import Analysis

MIN_OBSERVED_SHARE = 0.5
MIN_FRAME_RATE_HZ = 4.5
MAX_SCATTER_DEG = 5.0
"""Past this, a fifth or more of the frames of simulated sessions get the wrong target."""
MIN_SEPARATION_DEG = 6.0
MAX_MAIN_PEOPLE = 8

_MAIN_SHARE = 0.2
"""Someone without a role who is in view for less of the recording is a passer-by."""
_SAMPLED_FRAMES = 300
_SCATTER_LAG_S = 0.3
_MEDIAN_OF_DIFFERENCE = 1.665
"""The median distance between two draws from a round Gaussian, in standard deviations."""


@dataclass(frozen=True)
class Flag:
    code: str
    message: str
    person: str = ""


def quality_flags(analysis: Analysis) -> list[Flag]:
    flags = [Flag("source", warning) for warning in analysis.origin.warnings]
    flags += _recording_flags(analysis)
    for person in main_people(analysis):
        flags += _person_flags(analysis, person)
    flags += [Flag("input", note) for note in (*analysis.notes, *_protocol_notes(analysis))]
    return flags


def main_people(analysis: Analysis) -> list[str]:
    """Those whom a report is about: the scene's people, and others who stay a good while."""
    history = analysis.history
    in_view_s = {
        name: total_within(person.in_view, history.recorded)
        for name, person in history.people.items()
    }
    named = [name for name in analysis.scene.people if name in history.people]
    others = sorted(in_view_s.keys() - named, key=lambda name: (-in_view_s[name], name))
    least_s = _MAIN_SHARE * (history.end_s - history.start_s)
    staying = [name for name in others if in_view_s[name] >= least_s]
    chosen = [*named, *staying[: max(0, MAX_MAIN_PEOPLE - len(named))]] or others[:1]
    return [name for name in history.people if name in chosen]


def frame_rate_hz(timeline: Timeline) -> float:
    intervals = np.diff(timeline.time_s)
    return float(1 / np.median(intervals)) if len(intervals) else np.nan


def sight_lines(timeline: Timeline, person: str) -> tuple[Array, Indices]:
    """A person's gaze, or else head direction, in the rows that have one and a position."""
    series = timeline.people[person]
    directions = np.where(np.isnan(series.gaze), series.head, series.gaze)
    rows = np.flatnonzero(~np.isnan(directions[:, 0] + series.position[:, 0]))
    return directions[rows], rows


def offsets_to_targets(analysis: Analysis, person: str) -> tuple[dict[str, Array], Indices]:
    """From a person to each target and main person (NaN while absent), in a sample of rows."""
    timeline = analysis.timeline
    series = timeline.people[person]
    rows = sight_lines(timeline, person)[1]
    rows = rows[:: len(rows) // _SAMPLED_FRAMES + 1]
    frames = series.frames[rows]
    places = {name: target.position[frames] for name, target in timeline.targets.items()}
    for name in main_people(analysis):
        other = timeline.people[name]
        index = np.minimum(np.searchsorted(other.frames, frames), len(other.frames) - 1)
        if name != person:
            there = other.frames[index] == frames
            places[name] = np.where(there[:, None], other.position[index], np.nan)
    offsets = {name: place - series.position[rows] for name, place in places.items()}
    return {name: v for name, v in offsets.items() if not np.isnan(unit(v)).all()}, rows


def scatter_deg(timeline: Timeline, person: str) -> float:
    """How far the measured gaze wanders while the eyes rest, whichever estimator is used.

    Most moments lie in the same look as the moment just before, so the median ignores shifts.
    """
    directions, rows = sight_lines(timeline, person)
    time_s = timeline.time_s[timeline.people[person].frames[rows]]
    later = np.searchsorted(time_s, time_s + _SCATTER_LAG_S)
    first = np.flatnonzero(np.append(time_s, np.inf)[later] - time_s < 2 * _SCATTER_LAG_S)
    if not len(first):
        return np.nan
    angles = angle_deg(directions[first], directions[later[first]])
    return float(np.median(angles)) / _MEDIAN_OF_DIFFERENCE


def _recording_flags(analysis: Analysis) -> Iterator[Flag]:
    people = analysis.history.people.values()
    if not any(len(person.in_view) for person in people):
        yield Flag("nobody", "Nobody was seen in this recording, so nothing could be measured.")
        return
    if not any(len(person.observed) for person in people):
        yield Flag("no_gaze", "People were seen, but nobody's gaze could be measured.")
    if not any(person.targets for person in people):
        yield Flag(
            "no_targets",
            "There was nothing to look at: no second person, and no target in the scene file. "
            "Every look counts as elsewhere.",
        )
    if (rate := frame_rate_hz(analysis.timeline)) < MIN_FRAME_RATE_HZ:
        yield Flag(
            "low_frame_rate",
            f"The recording has only {rate:.2g} frames a second, too few to time looks. "
            "If that is unexpected, check that its times are in seconds.",
        )


def _person_flags(analysis: Analysis, name: str) -> Iterator[Flag]:
    history = analysis.history
    person = history.people[name]
    if not any(len(other.observed) for other in history.people.values()):
        return
    # Someone with a place and no gaze, such as an interviewer behind the camera, is only a target.
    if len(person.in_view) and not len(person.observed) and name not in analysis.scene.people:
        return
    share = total_within(person.observed, history.recorded) / (history.end_s - history.start_s)
    if share < MIN_OBSERVED_SHARE:
        yield Flag(
            "little_observed",
            f"The gaze of {name} could be measured for only {share:.0%} of the recording. "
            "That is too little to trust the figures for the session as a whole.",
            name,
        )
    scatter = scatter_deg(analysis.timeline, name)
    if scatter > MAX_SCATTER_DEG:
        yield Flag(
            "noisy_gaze",
            f"The measured gaze of {name} is unsteady (by about {scatter:.0f}°), "
            "so looks may often be credited to the wrong target.",
            name,
        )
    close = _close_pairs(analysis, name, np.fmax(MIN_SEPARATION_DEG, 3 * scatter))
    if close:
        pairs = [f"{one} and {other} ({apart:.0f}° apart)" for apart, one, other in close[:3]]
        more = f", and {len(close) - 3} more" if close[3:] else ""
        yield Flag(
            "close_targets",
            f"From where {name} is, these lie too close together to be told apart: "
            f"{'; '.join(pairs)}{more}. Read their times together.",
            name,
        )


def _close_pairs(analysis: Analysis, name: str, limit_deg: float) -> list[tuple[float, str, str]]:
    offsets, _ = offsets_to_targets(analysis, name)
    pairs = []
    for one, other in combinations(offsets, 2):
        angles = angle_deg(offsets[one], offsets[other])
        angles = angles[~np.isnan(angles)]
        if len(angles) and (apart_deg := float(np.median(angles))) < limit_deg:
            pairs.append((apart_deg, one, other))
    return sorted(pairs)


def _protocol_notes(analysis: Analysis) -> Iterator[str]:
    """Phases and prompts that are missing from the measures."""
    known = {*analysis.timeline.people, *analysis.timeline.targets}
    if never := [phase.name for phase in analysis.phases if not len(phase.spans)]:
        yield f"No part of the recording lies in the phase {', '.join(never)}."
    if unknown := {name for phase in analysis.phases for name in phase.on_task} - known:
        yield f"The scene has {', '.join(sorted(unknown))} as on task, but nothing has that name."
    if unplaced := [name for name in analysis.scene.targets if name not in known]:
        yield f"No position of {', '.join(unplaced)} was recorded, so no look counts for it."
    prompts = analysis.tables.prompts
    history = analysis.history
    outside = ~holds(union([(history.start_s, history.end_s)]), prompts["time_s"].to_numpy(float))
    if outside.any():
        yield (
            f"{outside.sum()} of {len(prompts)} prompts lie outside the recording, and count in no "
            "measure. Check that their times are seconds from the first frame."
        )
    if unscored := int((prompts["outcome"] == PromptOutcome.NOT_SCORED.value).sum()):
        yield (
            f"{unscored} of {len(prompts)} prompts were not scored: "
            "they do not name a person and a target in this recording."
        )
