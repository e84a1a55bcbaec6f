"""The reasons to doubt a result, in plain words."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from vfoa_ros.attention.history import PASSER_BY_SHARE
from vfoa_ros.attention.spans import TINY_S, holds, length_s, union
from vfoa_ros.attention.trials import PromptOutcome
from vfoa_ros.core.geometry import Array, angle_deg, unit
from vfoa_ros.core.timeline import Indices, Timeline
from vfoa_ros.inference.answers.priors import MOST_ANSWERS_ADVISED
from vfoa_ros.study.analysis import Analysis
from vfoa_ros.study.shares import ShareAdvice

MIN_OBSERVED_SHARE = 0.5
MIN_FRAME_RATE_HZ = 4.5
MAX_SCATTER_DEG = 5.0
"""Past this, a fifth or more of the frames of simulated sessions get the wrong target."""
MIN_SEPARATION_DEG = 6.0
MAX_MAIN_PEOPLE = 8
TOO_UNCERTAIN = "too_uncertain"

_SAMPLED_FRAMES = 300
_SCATTER_LAG_S = 0.3
_MEDIAN_OF_DIFFERENCE = 1.665
"""The median distance between two draws from a round Gaussian, in standard deviations."""


@dataclass(frozen=True)
class QualityFlag:
    code: str
    message: str
    person: str = ""


def quality_flags(analysis: Analysis) -> list[QualityFlag]:
    flags = [QualityFlag("source", warning) for warning in analysis.origin.warnings]
    flags += _recording_flags(analysis)
    people = main_people(analysis)
    for person in people:
        flags += _person_flags(analysis, person)
    flags += [QualityFlag("input", note) for note in (*analysis.notes, *_protocol_notes(analysis))]
    for person in people:
        if len(analysis.history.people[person].observed) and not analysis.advice[person].usable:
            message = _uncertainty_message(person, analysis.advice[person])
            flags.append(QualityFlag(TOO_UNCERTAIN, message, person))
    return flags


def main_people(analysis: Analysis) -> list[str]:
    """Those whom a report shows: the scene's people, and others who are not passers-by."""
    history = analysis.history
    in_view_s = {name: length_s(person.in_view) for name, person in history.people.items()}
    about = (analysis.scene.about or "").casefold()
    named = [n for n in history.people if n in analysis.scene.people or n.casefold() == about]
    others = sorted(in_view_s.keys() - named, key=lambda name: (-in_view_s[name], name))
    least_s = PASSER_BY_SHARE * (history.end_s - history.start_s)
    staying = [name for name in others if in_view_s[name] >= least_s]
    chosen = [*named, *staying[: max(0, MAX_MAIN_PEOPLE - len(named))]] or others[:1]
    return [name for name in history.people if name in chosen]


def frame_rate_hz(timeline: Timeline) -> float:
    intervals = np.diff(timeline.time_s)
    return float(1 / np.median(intervals)) if len(intervals) else np.nan


def sight_lines(analysis: Analysis, person: str) -> tuple[Array, Indices]:
    """A person's gaze, or else head direction, in the rows that have one and a position."""
    series = analysis.timeline.people[person]
    directions = np.where(np.isnan(series.gaze), series.head, series.gaze)
    known = ~np.isnan(directions[:, 0] + series.position[:, 0])
    rows = np.flatnonzero(known & ~analysis.focus[person].excluded)
    return directions[rows], rows


def offsets_to_targets(analysis: Analysis, person: str) -> dict[str, Array]:
    """From a person to each target and main person (NaN while absent), in a sample of rows."""
    timeline = analysis.timeline
    series = timeline.people[person]
    rows = sight_lines(analysis, person)[1]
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
    return {name: v for name, v in offsets.items() if not np.isnan(unit(v)).all()}


def scatter_deg(analysis: Analysis, person: str) -> float:
    """The standard deviation of the measured gaze within a fixation, per axis.

    Most frames lie in the same fixation as one shortly before, so the median ignores gaze shifts.
    """
    directions, rows = sight_lines(analysis, person)
    time_s = analysis.timeline.time_s[analysis.timeline.people[person].frames[rows]]
    later = np.searchsorted(time_s, time_s + _SCATTER_LAG_S)
    first = np.flatnonzero(np.append(time_s, np.inf)[later] - time_s < 2 * _SCATTER_LAG_S)
    if not len(first):
        return np.nan
    angles = angle_deg(directions[first], directions[later[first]])
    return float(np.median(angles)) / _MEDIAN_OF_DIFFERENCE


def _recording_flags(analysis: Analysis) -> Iterator[QualityFlag]:
    people = analysis.history.people.values()
    if not any(len(person.in_view) for person in people):
        yield QualityFlag(
            "nobody", "Nobody was seen in this recording, so nothing could be measured."
        )
        return
    if not any(len(person.observed) or len(person.excluded) for person in people):
        yield QualityFlag("no_gaze", "People were seen, but nobody's gaze could be measured.")
    if not any(person.targets for person in people):
        yield QualityFlag(
            "no_targets",
            "There was nothing to look at: no second person, and no target in the scene file. "
            "Every look counts as elsewhere.",
        )
    if (rate := frame_rate_hz(analysis.timeline)) < MIN_FRAME_RATE_HZ:
        yield QualityFlag(
            "low_frame_rate",
            f"The recording has only {rate:.2g} frames a second, too few to time looks. "
            "If that is unexpected, check that its times are in seconds.",
        )


def _person_flags(analysis: Analysis, name: str) -> Iterator[QualityFlag]:
    history = analysis.history
    person = history.people[name]
    if not any(len(other.observed) or len(other.excluded) for other in history.people.values()):
        return
    # Someone behind the camera, such as an interviewer, is only a target.
    depths = analysis.timeline.people[name].position[:, 2]
    if not len(person.observed) and (depths <= 0).any() and not (depths > 0).any():
        return
    counted_s = history.end_s - history.start_s - length_s(person.excluded)
    if counted_s < TINY_S:
        yield QualityFlag("excluded", f"All the time of {name} was excluded by answers.", name)
        return
    if (share := length_s(person.observed) / counted_s) < MIN_OBSERVED_SHARE:
        yield QualityFlag(
            "little_observed",
            f"The gaze of {name} could be measured for only {share:.0%} of the recording. "
            "That is too little to trust the figures for the session as a whole.",
            name,
        )
    scatter = scatter_deg(analysis, name)
    if scatter > MAX_SCATTER_DEG:
        yield QualityFlag(
            "noisy_gaze",
            f"The measured gaze of {name} is unsteady (by about {scatter:.0f}°), "
            "so looks may often be credited to the wrong target.",
            name,
        )
    close = _close_pairs(analysis, name, np.fmax(MIN_SEPARATION_DEG, 3 * scatter))
    if close:
        pairs = [f"{one} and {other} ({apart:.0f}° apart)" for apart, one, other in close[:3]]
        more = f", and {len(close) - 3} more" if close[3:] else ""
        yield QualityFlag(
            "close_targets",
            f"From where {name} is, these lie too close together to be told apart: "
            f"{'; '.join(pairs)}{more}. Read their times together.",
            name,
        )


def _uncertainty_message(name: str, advice: ShareAdvice) -> str:
    message = (
        f"The shares of {name} are too uncertain to use: a range spans up to "
        f"{100 * advice.widest_range:.0f} points."
    )
    if not (needed := advice.answers_needed):
        return message
    about = "At least" if needed >= MOST_ANSWERS_ADVISED else "About"
    answers = "more " * bool(advice.answers) + ("answer" if needed == 1 else "answers")
    return (
        f"{message} {about} {needed} {answers} from a coder would narrow it enough: "
        "run `vfoa review .` in the result's folder."
    )


def _close_pairs(analysis: Analysis, name: str, limit_deg: float) -> list[tuple[float, str, str]]:
    offsets = offsets_to_targets(analysis, name)
    pairs = []
    for one, other in combinations(offsets, 2):
        angles = angle_deg(offsets[one], offsets[other])
        angles = angles[~np.isnan(angles)]
        if len(angles) and (apart_deg := float(np.median(angles))) < limit_deg:
            pairs.append((apart_deg, one, other))
    return sorted(pairs)


def _protocol_notes(analysis: Analysis) -> Iterator[str]:
    """Names and times in the scene and the marks that do not match the recording."""
    known = {*analysis.timeline.people, *analysis.timeline.targets}
    if never := [phase.name for phase in analysis.phases if not len(phase.spans)]:
        yield f"No part of the recording lies in the phase {', '.join(never)}."
    if unknown := {name for phase in analysis.phases for name in phase.on_task} - known:
        yield f"The scene has {', '.join(sorted(unknown))} as on task, but nothing has that name."
    if unplaced := [name for name in analysis.scene.targets if name not in known]:
        yield f"No position of {', '.join(unplaced)} was recorded, so no look counts for it."
    prompts = analysis.tables.prompts
    distractors = {name for cell in prompts["distractors"] if cell for name in cell.split(", ")}
    if unknown := distractors - known:
        yield f"Nothing has the name of the distractor {', '.join(sorted(unknown))}."
    about = analysis.scene.about
    if about and about.casefold() not in {name.casefold() for name in analysis.timeline.people}:
        yield f"The scene says that the report is about {about}, but nobody has that name."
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
