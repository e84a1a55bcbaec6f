"""Reading frames.csv: a result of ours, or the features of any other tracker."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from vfoa_ros.core import limits
from vfoa_ros.core.errors import InputError
from vfoa_ros.core.geometry import Array, unit
from vfoa_ros.core.scene import DEFAULT_TARGET_SIZE, Scene, checked_name
from vfoa_ros.core.timeline import Indices, PersonSeries, TargetSeries, Timeline, spread_out
from vfoa_ros.study.annotation.openface import read_openface
from vfoa_ros.study.inputs.corrections import reassigned
from vfoa_ros.study.tables.cells import spellings
from vfoa_ros.study.tables.csv_file import MissingColumnsError, Names, Table, column_key, read_table

REQUIRED = ("time_s", "person", "x", "y", "z")
TEXT = ("person", "target", "fixation", "tracked_as")
VECTOR_COLUMNS = {
    "position": ("x", "y", "z"),
    **{key: (f"{key}_x", f"{key}_y", f"{key}_z") for key in ("gaze", "head", "body")},
}
ERROR_COLUMNS = ("gaze_error_deg", "head_error_deg")
PIXEL_COLUMNS = ("u", "v")
HANDS_COLUMNS = ("hands_x", "hands_y", "hands_z")
UP_COLUMNS = ("up_x", "up_y", "up_z")
TARGET_PLACE = ("x", "y", "z", "width", "height")
"""A target that moves has these columns, and one that speaks has `speaking`: `robot:x`."""

_ALIASES = {"time": "time_s", "x_m": "x", "y_m": "y", "z_m": "z"}
_MAX_DIRECTION_LENGTH = 1000.0


def read_timeline(path: Path, scene: Scene) -> Timeline:
    """The people of a table, with the scene's targets. The scene's corrections are not applied."""
    try:
        table = read_table(path, REQUIRED, TEXT, _ALIASES)
    except MissingColumnsError:
        with suppress(MissingColumnsError):
            return read_openface(path, scene)
        raise
    return timeline_from(table, scene)


def timeline_from(table: Table, scene: Scene) -> Timeline:
    time_s, frames, start_ns = _frame_times(table)
    names = table.names("person", [*scene.people, *scene.targets])
    values = _person_values(table)
    table.refuse(
        (names == "") & ~np.isnan(values["position"][:, 0]),
        "person is empty. Name the person on every row",
    )
    rows_of = _rows_by_person(table, names, frames, scene)
    people = {
        name: PersonSeries(frames[rows], **{key: value[rows] for key, value in values.items()})
        for name, rows in rows_of.items()
    }
    targets = _targets(table, frames, len(time_s), scene)
    timeline = Timeline(time_s, people, targets, scene.camera.up, start_ns)
    up = _vectors(table, UP_COLUMNS)
    up = unit(up[np.abs(up).sum(axis=1) > 0][:1])
    if scene.camera.tilt_deg is None and len(up):
        timeline = replace(timeline, up=up[0])
    if "tracked_as" not in table:
        return timeline
    # Undo earlier corrections, so that the scene's apply once however often a table is analysed.
    original = table.names("tracked_as", people)
    original = np.where(original == "", names, original)
    return reassigned(timeline, {name: original[rows] for name, rows in rows_of.items()}, scene)


def same_place(one: TargetSeries, other: TargetSeries) -> bool:
    """Whether a target has the same position and size in every frame, but for rounding."""
    return all(
        np.allclose(a, b, rtol=0, atol=1e-5)
        for a, b in ((one.position, other.position), (one.size, other.size))
    )


def _frame_times(table: Table) -> tuple[Array, Indices, int]:
    """The distinct times, each row's frame, and the stamp that the times count from."""
    written = table.seconds("time_s")
    table.refuse(np.isnan(written), "time_s is empty. Give every row a time")
    table.refuse(np.abs(written) > 4e9, "time_s is too large. Give seconds from the first frame")
    time_s, frames = np.unique(written.round(6), return_inverse=True)
    if len(time_s) and time_s[-1] - time_s[0] > limits.MAX_DURATION_S:
        raise InputError(
            f"{table.path} spans more than the limit of {limits.MAX_DURATION_S // 3600} hours. "
            "Check that time_s is in seconds, or split the file."
        )
    limits.check_frame_rate(table.path, time_s)
    # Times of a cut recording stay, since its labels use them; clock stamps start from zero.
    first = float(time_s[0]) if len(time_s) and abs(time_s[0]) > limits.MAX_DURATION_S else 0.0
    return (time_s - first).round(6), frames, round(first * 1e9)


def _person_values(table: Table) -> dict[str, Array]:
    values = {key: _vectors(table, columns) for key, columns in VECTOR_COLUMNS.items()}
    _check_metres(table, values["position"], "x, y and z")
    # Trackers write zeros where they found nobody, and nobody sits inside the camera.
    values["position"][(values["position"] == 0).all(axis=1)] = np.nan
    for key in ("gaze", "head", "body"):
        table.refuse(
            (np.abs(values[key]) > _MAX_DIRECTION_LENGTH).any(axis=1),
            f"{key}_x, {key}_y and {key}_z are far from a unit vector. Check the decimal marks",
        )
        # Vectors that are unit but for rounding stay, so a table is written as it was read.
        scale = np.abs(np.linalg.norm(values[key], axis=1) - 1) > 1e-5
        values[key][scale] = unit(values[key][scale])
    for column in (*ERROR_COLUMNS, "eye_weight", "distance_spread"):
        values[column] = table.numbers(column)
        table.refuse(values[column] < 0, f"{column} is negative. Leave it empty if it is unknown")
    table.refuse(values["eye_weight"] > 1, "eye_weight is over 1. Give a share from 0 to 1")
    if all(column in table for column in PIXEL_COLUMNS):  # A lone `v` is something else.
        values["pixel"] = _vectors(table, PIXEL_COLUMNS)
    if any(column in table for column in HANDS_COLUMNS):
        values["hands"] = _vectors(table, HANDS_COLUMNS)
        _check_metres(table, values["hands"], "hands_x, hands_y and hands_z")
    return values | {"speaking": table.flags("speaking")}


def _vectors(table: Table, columns: tuple[str, ...]) -> Array:
    absent = [column for column in columns if column not in table]
    if 0 < len(absent) < len(columns):
        raise InputError(
            f"{table.path} has no column named {absent[0]}. Give {', '.join(columns)}."
        )
    vectors = np.column_stack([table.numbers(column) for column in columns])
    unknown = np.isnan(vectors)
    table.refuse(
        unknown.any(axis=1) & ~unknown.all(axis=1),
        f"only some of {', '.join(columns)} are filled in. Fill in all of them, or none",
    )
    return vectors


def _check_metres(table: Table, values: Array, what: str) -> None:
    table.refuse(
        (np.abs(values) > limits.MAX_DISTANCE_M).any(axis=1),
        f"{what} look like millimetres or centimetres. Give them in metres",
    )


def _rows_by_person(
    table: Table, names: Names, frames: Indices, scene: Scene
) -> dict[str, Indices]:
    codes, people = pd.factorize(names)
    if len(people) > limits.MAX_PEOPLE_PER_RECORDING:
        raise InputError(
            f"{table.path} names more than the limit of {limits.MAX_PEOPLE_PER_RECORDING} people. "
            "Check the person column, or split the file."
        )
    table.refuse(
        np.bincount(frames)[frames] > limits.MAX_PEOPLE_AT_ONCE,
        f"over {limits.MAX_PEOPLE_AT_ONCE} rows, the limit of people at once, have this time. "
        "Check that time_s has not been rounded",
    )
    order = np.lexsort((frames, codes))
    repeated = np.zeros(len(names), dtype=bool)
    repeated[order[1:]] = (np.diff(codes[order]) == 0) & (np.diff(frames[order]) == 0)
    table.refuse(
        repeated & (names != ""),
        "this person already has a row at this time. Remove one, "
        "or check that time_s has not been rounded",
    )
    groups = np.split(order, np.flatnonzero(np.diff(codes[order])) + 1)
    rows_of = {name: rows for name, rows in zip(people, groups, strict=False) if name}
    for name in rows_of:
        try:
            checked_name(name)
        except ValueError as error:
            table.refuse(names == name, str(error))
        if name in scene.targets:
            table.refuse(names == name, f"'{name}' is a target in the scene. Rename one of them")
    return rows_of


def _targets(table: Table, frames: Indices, count: int, scene: Scene) -> dict[str, TargetSeries]:
    """The scene's targets, changed by any columns on where they were and when they spoke."""

    def by_frame(values: Array) -> Array:
        return spread_out(values, frames, count)

    targets = {target.name: TargetSeries.still(target, count) for target in scene.placed_targets()}
    moving = [header[:-2] for key, header in table.headers.items() if key.endswith(":x")]
    if len({*moving, *targets}) > limits.MAX_TARGETS:
        raise InputError(f"{table.path} has over {limits.MAX_TARGETS} targets. Remove some.")
    for name in spellings(moving, scene.targets).values():
        columns = tuple(column_key(f"{name}:{key}") for key in TARGET_PLACE)
        position = _vectors(table, columns[:3])
        _check_metres(table, position, f"the positions of '{name}'")
        usual = scene.targets[name].size if name in scene.targets else DEFAULT_TARGET_SIZE
        size = by_frame(_vectors(table, columns[3:]))
        position = by_frame(position)
        size = np.where(np.isnan(size) & ~np.isnan(position[:, :1]), usual, size)
        spread = by_frame(table.numbers(column_key(f"{name}:distance_spread")))
        targets[name] = TargetSeries(position, size, distance_spread=spread)
    for name, series in targets.items():
        if (column := column_key(f"{name}:speaking")) in table:
            targets[name] = replace(series, speaking=by_frame(table.flags(column)))
    return targets
