"""Puts right, offline, the stretches in which two people had each other's names."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from vfoa_ros.core.errors import InputError, suggestion
from vfoa_ros.core.geometry import Array
from vfoa_ros.core.scene import Correction, Scene
from vfoa_ros.core.timeline import PERSON_FIELDS, Indices, PersonSeries, Timeline
from vfoa_ros.study.tables.csv_file import Names
from vfoa_ros.study.tables.intervals import covering


def corrected(timeline: Timeline, scene: Scene) -> Timeline:
    """The timeline after the scene's `corrections`, in their order."""
    check_swaps(scene, [*scene.people, *timeline.people])
    new_names = {
        name: _after_swaps(name, timeline.time_s[series.frames], scene.corrections)
        for name, series in timeline.people.items()
    }
    return reassigned(timeline, new_names, scene) if scene.corrections else timeline


def check_swaps(scene: Scene, people: Sequence[str]) -> None:
    for name in (name for correction in scene.corrections for name in correction.swap):
        if name not in people:
            raise InputError(
                f"The scene's corrections swap '{name}', who is not in the recording. "
                f"{suggestion(name, dict.fromkeys(people))}"
            )


def tracked_as(name: str, time_s: Array, scene: Scene) -> Names:
    """The name that a person had at each time, before the corrections."""
    return _after_swaps(name, time_s, scene.corrections[::-1])


def reassigned(timeline: Timeline, new_names: Mapping[str, Names], scene: Scene) -> Timeline:
    """Gives each row of each person to the person that `new_names` has for it."""
    incoming: dict[str, list[tuple[str, Indices]]] = {name: [] for name in timeline.people}
    for old, names in new_names.items():
        for new in dict.fromkeys(names):
            incoming.setdefault(new, []).append((old, np.flatnonzero(names == new)))
    people = {}
    for name, parts in incoming.items():
        own = timeline.people.get(name, unknown_person(np.empty(0, dtype=np.intp)))
        frames = [own.frames, *(timeline.people[old].frames[rows] for old, rows in parts)]
        series = people[name] = unknown_person(np.unique(np.concatenate(frames)))
        series.speaking[np.searchsorted(series.frames, own.frames)] = own.speaking
        for old, rows in parts:
            source = timeline.people[old]
            into = np.searchsorted(series.frames, source.frames[rows])
            # A voice belongs to its name, unless lips told it from another on one microphone.
            by_lips = name in scene.voices and scene.voices[name] == scene.voices.get(old)
            for key in PERSON_FIELDS:
                if key != "speaking" or by_lips:
                    getattr(series, key)[into] = getattr(source, key)[rows]
    return replace(timeline, people=people)


def unknown_person(frames: Indices) -> PersonSeries:
    """Rows in which nothing is known."""
    return PersonSeries(frames[:0]).over(frames)


def with_rows(series: PersonSeries, frames: Indices) -> PersonSeries:
    """The series with an empty row in each of `frames` in which it had none."""
    frames = np.union1d(series.frames, frames)
    return series if len(frames) == len(series.frames) else series.over(frames)


def _after_swaps(name: str, time_s: Array, corrections: tuple[Correction, ...]) -> Names:
    names = np.full(len(time_s), name, dtype=object)
    for correction in corrections:
        span = np.array([[correction.start_s], [correction.end_s or np.inf]])
        during = covering(span[0], span[1], time_s) == 0
        one, other = correction.swap
        was_one, was_other = during & (names == one), during & (names == other)
        names[was_one], names[was_other] = other, one
    return names
