"""Writing frames.csv, with all that it takes to get the same result from it again."""

from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from vfoa_ros.core.geometry import Array
from vfoa_ros.core.timeline import TargetSeries
from vfoa_ros.study.analysis import Analysis
from vfoa_ros.study.inputs.corrections import tracked_as
from vfoa_ros.study.tables.csv_writer import write_chunks
from vfoa_ros.study.tables.frames_reader import (
    ERROR_COLUMNS,
    HANDS_COLUMNS,
    PIXEL_COLUMNS,
    TARGET_PLACE,
    UP_COLUMNS,
    VECTOR_COLUMNS,
    same_place,
)

Columns = dict[str, NDArray[Any]]

_HEADER = (
    *("time_s", "person", *chain(*VECTOR_COLUMNS.values()), "speaking"),
    *("target", "probability", "fixation", "p_elsewhere", *ERROR_COLUMNS),
    *(*PIXEL_COLUMNS, "eye_weight", "answered"),
)
_FRAMES_AT_ONCE = 10_000


def write_frames(analysis: Analysis, path: Path) -> None:
    write_chunks(_chunks(analysis), path)


def frames_table(analysis: Analysis) -> pd.DataFrame:
    return pd.concat(map(pd.DataFrame, _chunks(analysis)), ignore_index=True)


def _chunks(analysis: Analysis) -> Iterator[Columns]:
    """The table in pieces, of which there is at least one. Rows go by frame, then by person."""
    timeline = analysis.timeline
    by_frame = _room_columns(analysis)
    known = {
        key
        for key in ("distance_spread", "hands")
        if not all(np.isnan(getattr(series, key)).all() for series in timeline.people.values())
    }
    people = {name: _person_columns(analysis, name, known) for name in timeline.people}
    if not people:
        yield {name: np.empty(0) for name in _HEADER}
        return
    for first in range(0, len(timeline.time_s), _FRAMES_AT_ONCE):
        parts, frames = [], []
        for name, series in timeline.people.items():
            rows = slice(*np.searchsorted(series.frames, [first, first + _FRAMES_AT_ONCE]))
            parts.append({key: values[rows] for key, values in people[name].items()})
            frames.append(series.frames[rows])
        order = np.argsort(np.concatenate(frames), kind="stable")
        frame = np.concatenate(frames)[order]
        yield {
            "time_s": timeline.time_s[frame],
            **{key: np.concatenate([part[key] for part in parts])[order] for key in parts[0]},
            **{key: values[frame] for key, values in by_frame.items()},
        }


def _person_columns(analysis: Analysis, name: str, known: set[str]) -> Columns:
    series, focus = analysis.timeline.people[name], analysis.focus[name]
    history = analysis.history.people[name]
    columns: Columns = {"person": np.broadcast_to(np.array(name, dtype=object), len(series.frames))}
    for key, names in VECTOR_COLUMNS.items():
        columns |= _split(names, getattr(series, key))
    columns |= {
        "speaking": series.speaking,
        "target": focus.target,
        "probability": focus.probability,
        "fixation": history.live_fixation if analysis.options.causal else history.fixation,
        "p_elsewhere": focus.probabilities[:, -1],
        **{key: getattr(series, key) for key in ERROR_COLUMNS},
        **_split(PIXEL_COLUMNS, series.pixel),
        "eye_weight": series.eye_weight,
        "answered": (focus.answered | focus.excluded).astype(np.int8),
    }
    if "distance_spread" in known:
        columns["distance_spread"] = series.distance_spread
    if "hands" in known:
        columns |= _split(HANDS_COLUMNS, series.hands)
    if analysis.scene.corrections:
        time_s = analysis.timeline.time_s[series.frames]
        columns["tracked_as"] = tracked_as(name, time_s, analysis.scene)
    return columns


def _room_columns(analysis: Analysis) -> Columns:
    """What the scene file does not say: measured tilt, and targets that move or speak."""
    timeline = analysis.timeline
    count = len(timeline.time_s)
    columns: Columns = {}
    if not np.allclose(timeline.up, analysis.scene.camera.up):
        columns |= _split(UP_COLUMNS, np.broadcast_to(timeline.up, (count, 3)))
    placed = {t.name: TargetSeries.still(t, count) for t in analysis.scene.placed_targets()}
    hands = analysis.scene.hand_targets()
    for name, series in timeline.targets.items():
        if name in hands:
            continue
        if name not in placed or not same_place(series, placed[name]):
            headers = [f"{name}:{key}" for key in TARGET_PLACE]
            columns |= _split(headers, np.hstack([series.position, series.size]))
        for key in ("distance_spread", "speaking"):
            if not np.isnan(getattr(series, key)).all():
                columns[f"{name}:{key}"] = getattr(series, key)
    return columns


def _split(names: Sequence[str], vectors: Array) -> Columns:
    return dict(zip(names, vectors.T, strict=True))
