"""Labelled frames to train the map network on, from recordings or from the simulator."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, fields, replace

import numpy as np

from vfoa_ros.core.errors import InputError
from vfoa_ros.core.records import ELSEWHERE
from vfoa_ros.core.timeline import Indices
from vfoa_ros.inference.maps import MapFeatures, features_of
from vfoa_ros.inference.view import View, view_of_rows
from vfoa_ros.simulation.room import Layout
from vfoa_ros.simulation.sensor import CLEAN, NOISY, Noise
from vfoa_ros.simulation.session import random_session
from vfoa_ros.study.fitting.examples import Example
from vfoa_ros.study.tables.csv_file import Names

SetUp = tuple[Noise, Layout]

AVERTED = -1
FRAMES_PER_ROOM = 240

_ROOM_S = 40
_LACKING = {"gaze": 0.05, "head": 0.15, "body": 0.3}
_SILENT_SHARE = 0.25


@dataclass(frozen=True, eq=False)
class Examples:
    features: MapFeatures
    focus: Indices
    """(n,) indices of targets, or `AVERTED`."""

    def __len__(self) -> int:
        return len(self.focus)

    def rows(self, rows: Indices) -> "Examples":
        return Examples(self.features.rows(rows), self.focus[rows])


def recorded_examples(people: Sequence[Example]) -> Examples:
    return _gather((person.view, person.truth) for person in people)


def simulated_examples(rooms: int, seed: int, set_ups: Sequence[SetUp] = ()) -> Examples:
    """Frames from random rooms, some of which lack an input. No `set_ups` means all kinds."""
    return _gather(_simulated_views(np.random.default_rng(seed), rooms, set_ups))


def _simulated_views(
    rng: np.random.Generator, rooms: int, set_ups: Sequence[SetUp]
) -> Iterator[tuple[View, Names]]:
    for room in range(rooms):
        noise, layout = set_ups[room % len(set_ups)] if set_ups else (_any_sensor(rng), None)
        session = random_session(_ROOM_S, int(rng.integers(2**32)), noise, layout)
        for person, truth in session.truth.items():
            rows = np.sort(rng.choice(len(truth), FRAMES_PER_ROOM // len(session.truth)))
            view = view_of_rows(session.timeline, person, rows)
            for name, share in _LACKING.items():
                getattr(view, name)[rng.random(len(rows)) < share] = np.nan
            silent = rng.random(len(rows)) < _SILENT_SHARE
            view.speaking[silent] = view.target_speaking[silent] = np.nan
            yield view, truth[rows]


def _any_sensor(rng: np.random.Generator) -> Noise:
    """From perfect to `NOISY`. Those worse than `CLEAN` show as a wider blob of gaze."""
    share = rng.uniform(-1, 1)
    return CLEAN.toward(Noise(), -share) if share < 0 else CLEAN.toward(NOISY, share**1.5)


def _gather(views: Iterable[tuple[View, Names]]) -> Examples:
    """Keeps the frames in which the person is seen and the labelled target has a direction."""
    parts, focuses = [], []
    for view, truth in views:
        matches = (truth[:, None] == np.array(view.names, dtype=object)) & view.present
        usable = view.seen & (matches.any(axis=1) | (truth == ELSEWHERE))
        if usable.any() and view.names:
            parts.append(features_of(view.rows(usable)))
            focuses.append(np.where(matches.any(axis=1), matches.argmax(axis=1), AVERTED)[usable])
    if not parts:
        raise InputError(
            "No frame has a label, a target, and a gaze or head direction. "
            "Check that the labels' names and times match the recordings."
        )
    most = max(part.targets.shape[1] for part in parts)
    parts = [_padded(part, most) for part in parts]
    columns = ([getattr(part, field.name) for part in parts] for field in fields(MapFeatures))
    return Examples(MapFeatures(*map(np.concatenate, columns)), np.concatenate(focuses))


def _padded(features: MapFeatures, count: int) -> MapFeatures:
    """With absent targets added, up to `count`."""
    pad = ((0, 0), (0, count - features.targets.shape[1]), (0, 0))
    return replace(
        features,
        targets=np.pad(features.targets, pad, constant_values=np.nan),
        target_spreads=np.pad(features.target_spreads, pad, mode="edge"),
        target_speaking=np.pad(features.target_speaking, pad[:2]),
    )
