"""Reading OpenFace's CSV as features.

Its camera frame is ours. Lengths are millimetres, and a head's rotation is Rx Ry Rz in radians.
"""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from vfoa_ros.core import limits
from vfoa_ros.core.errors import InputError
from vfoa_ros.core.geometry import Array, angle_deg, unit
from vfoa_ros.core.scene import Scene
from vfoa_ros.core.timeline import Indices, PersonSeries, TargetSeries, Timeline
from vfoa_ros.study.tables.csv_file import Names, Table, read_table

_TRANSLATION = ["pose_tx", "pose_ty", "pose_tz"]
_ROTATION = ["pose_rx", "pose_ry", "pose_rz"]
# Landmarks in pixels and in millimetres differ only in letter case, and neither is needed.
_ALIASES = {
    f"{part}{axis}_{n}": "" for part in ("", "eye_lmk_") for axis in "xy" for n in range(68)
}
_ALIASES["gaze_2_z"] = "gaze_1_z"  # As early releases misspell it.

# Between the eye corners of OpenFace's mean face, whose nose points along -z.
_EYES_M = np.array([0.0, -0.037, 0.003])
# OpenFace gives a free face_id to the next face that it finds, so a track ends at a gap or a jump.
_TRACK_GAP_S, _TRACK_JUMP_DEG = 1.0, 10.0
# Seen from the camera, since OpenFace guesses distances from an adult's face and a default lens.
_ROLE_REACH_DEG = 20.0


def read_openface(path: Path, scene: Scene) -> Timeline:
    table = read_table(path, ["timestamp", *_TRANSLATION, *_ROTATION], (), _ALIASES)
    written_s = table.seconds("timestamp")
    table.refuse(
        ~(np.abs(written_s) <= limits.MAX_DURATION_S),
        f"timestamp is empty, or past the limit of {limits.MAX_DURATION_S // 3600} hours",
    )
    time_s, frames = np.unique(written_s, return_inverse=True)
    limits.check_frame_rate(path, time_s)
    vectors = _vectors(table)
    if scene.camera.mirrored:
        vectors = {key: value * (-1, 1, 1) for key, value in vectors.items()}
    names = _names(table, written_s, vectors["position"], scene)
    people = {}
    for name in filter(None, dict.fromkeys([*scene.people, *sorted(set(names))])):
        rows = np.flatnonzero(names == name)
        people[name] = _series(len(time_s), frames[rows], {k: v[rows] for k, v in vectors.items()})
    targets = {t.name: TargetSeries.still(t, len(time_s)) for t in scene.placed_targets()}
    return Timeline(time_s, people, targets, scene.camera.up)


def _vectors(table: Table) -> dict[str, Array]:
    """Position, gaze and head of each row; NaN where OpenFace says that it lost the face."""
    from scipy.spatial.transform import Rotation  # Slow to import, and few tables need it.

    centre = _columns(table, _TRANSLATION) / 1000
    angles = _columns(table, _ROTATION)
    plausible = (np.abs(centre) < limits.MAX_DISTANCE_M).all(axis=1) & (centre[:, 2] > 0)
    found = plausible & (table.numbers("success") != 0) & ~np.isnan(angles).any(axis=1)
    if found.any() and np.median(centre[found, 2]) < 0.05:
        raise InputError(f"{table.path}: pose_Tz is not in millimetres. Give OpenFace's own file.")
    table.refuse(
        found & (np.abs(angles) > 2 * np.pi).any(axis=1),
        "pose_Rx, pose_Ry and pose_Rz are not in radians. Give OpenFace's own file",
    )
    camera_from_head = np.full((len(table), 3, 3), np.nan)
    camera_from_head[found] = Rotation.from_euler("XYZ", angles[found]).as_matrix()
    position = centre + camera_from_head @ _EYES_M
    return {
        "position": position,
        "gaze": np.where(found[:, None], _gaze(table), np.nan),
        "head": -camera_from_head[:, :, 2],
    }


def _columns(table: Table, names: list[str]) -> Array:
    # Clipping keeps later squares finite; such values are refused or left out anyway.
    return np.column_stack([table.numbers(name) for name in names]).clip(-1e9, 1e9)


def _gaze(table: Table) -> Array:
    if "gaze_0_x" in table:
        return unit(sum(_columns(table, [f"gaze_{eye}_{a}" for a in "xyz"]) for eye in (0, 1)))
    # Each angle is that of the vector's shadow on a plane through the optical axis.
    tangents = np.tan(_columns(table, ["gaze_angle_x", "gaze_angle_y"]))
    return unit(np.column_stack([tangents, -np.ones(len(table))]))


def _names(table: Table, time_s: Array, position: Array, scene: Scene) -> Names:
    """Each row's person, or empty. Long tracks choose first among the scene's people."""
    face_ids = np.nan_to_num(table.numbers("face_id"))
    table.refuse(
        (face_ids < 0) | (face_ids >= limits.MAX_PEOPLE_AT_ONCE) | (face_ids % 1 != 0),
        f"face_id must be a whole number below {limits.MAX_PEOPLE_AT_ONCE}",
    )
    names = np.full(len(table), "", dtype=object)
    taken: dict[str, NDArray[np.bool_]] = {}
    _, frames = np.unique(time_s, return_inverse=True)
    alone = len(scene.people) == 1 and len(np.unique(face_ids)) == 1
    for rows in sorted(_tracks(table, face_ids, time_s, position), key=len, reverse=True):
        roles = (
            list(scene.people) if alone else _roles_near(np.median(position[rows], axis=0), scene)
        )
        number = int(face_ids[rows[0]]) + 1
        # The further numbers serve a scene that itself uses a name like person_1.
        others = (
            f"person_{number + n * limits.MAX_PEOPLE_AT_ONCE}" for n in range(limits.MAX_TARGETS)
        )
        unused = next(n for n in others if n not in scene.people and n not in scene.targets)
        free = (role for role in roles if role not in taken or not taken[role][frames[rows]].any())
        names[rows] = name = next(free, unused)
        taken.setdefault(name, np.zeros(len(table), dtype=bool))[frames[rows]] = True
    return names


def _tracks(table: Table, face_ids: Array, time_s: Array, position: Array) -> list[Indices]:
    order = np.lexsort((time_s, face_ids))
    repeated = np.zeros(len(table), dtype=bool)
    repeated[order[1:]] = (np.diff(face_ids[order]) == 0) & (np.diff(time_s[order]) == 0)
    table.refuse(repeated, "this face already has this timestamp. Run OpenFace on a video")
    order = order[~np.isnan(position[order, 0])]
    breaks = (
        (np.diff(face_ids[order]) != 0)
        | (np.diff(time_s[order]) > _TRACK_GAP_S)
        | (angle_deg(position[order[1:]], position[order[:-1]]) > _TRACK_JUMP_DEG)
    )
    return np.split(order, np.flatnonzero(breaks) + 1) if len(order) else []


def _roles_near(position: Array, scene: Scene) -> list[str]:
    angles = {n: float(angle_deg(p.near, position)) for n, p in scene.people.items() if p.near}
    return sorted((n for n in angles if angles[n] < _ROLE_REACH_DEG), key=angles.__getitem__)


def _series(count: int, frames: Indices, vectors: dict[str, Array]) -> PersonSeries:
    """A row in every frame, so that the time in which a face was lost counts as `unseen`."""
    return PersonSeries(frames, **vectors).over(np.arange(count))
