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
from vfoa_ros.study.tables.cells import as_text
from vfoa_ros.study.tables.frames_reader import (
    ERROR_COLUMNS,
    TARGET_PLACE,
    UP_COLUMNS,
    VECTOR_COLUMNS,
    same_place,
)

Columns = dict[str, NDArray[Any]]

_HEADER = (
    *("time_s", "person", *chain(*VECTOR_COLUMNS.values()), "speaking"),
    *("target", "probability", "fixation", "p_elsewhere", *ERROR_COLUMNS),
)
_DECIMALS = 6
_FRAMES_AT_ONCE = 10_000


def write_frames(analysis: Analysis, path: Path) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        for index, columns in enumerate(_chunks(analysis)):
            if index == 0:
                file.write(",".join(map(_text, columns)) + "\n")
            # Joining ready-made cells is several times faster than DataFrame.to_csv.
            rows = zip(*map(_cells, columns.values()), strict=True)
            file.writelines(f"{','.join(row)}\n" for row in rows)


def frames_table(analysis: Analysis) -> pd.DataFrame:
    return pd.concat(map(pd.DataFrame, _chunks(analysis)), ignore_index=True)


def _chunks(analysis: Analysis) -> Iterator[Columns]:
    """The table in pieces, of which there is at least one. Rows go by frame, then by person."""
    timeline = analysis.timeline
    by_frame = _room_columns(analysis)
    people = {name: _person_columns(analysis, name) for name in timeline.people}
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


def _person_columns(analysis: Analysis, name: str) -> Columns:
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
    }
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
    for name, series in timeline.targets.items():
        if name not in placed or not same_place(series, placed[name]):
            headers = [f"{name}:{key}" for key in TARGET_PLACE]
            columns |= _split(headers, np.hstack([series.position, series.size]))
        if not np.isnan(series.speaking).all():
            columns[f"{name}:speaking"] = series.speaking
    return columns


def _split(names: Sequence[str], vectors: Array) -> Columns:
    return dict(zip(names, vectors.T, strict=True))


def _cells(values: NDArray[Any]) -> list[str]:
    """Each distinct value is formatted once."""
    if values.dtype == object:
        codes, names = pd.factorize(values)
        cells = list(map(_text, names))
    else:
        # Adding zero turns -0 into 0.
        codes, numbers = pd.factorize(values.round(_DECIMALS) + 0.0)
        cells = list(map("{:.12g}".format, numbers.tolist()))
    return list(np.array([*cells, ""], dtype=object)[codes].tolist())


def _text(name: str) -> str:
    name = as_text(name)
    return '"' + name.replace('"', '""') + '"' if set(name) & set('",;\t') else name
