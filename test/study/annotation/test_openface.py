from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from vfoa_ros.core.errors import InputError
from vfoa_ros.core.geometry import unit
from vfoa_ros.core.scene import Scene
from vfoa_ros.study.tables.frames_reader import read_timeline

GAZE = unit([0.3, 0.2, -1])
TRIAD = Scene(people={"child": {"near": [-0.5, 0, 1.8]}, "therapist": {"near": [0.5, 0, 1.8]}})


def face(time_s, face_id=0, x_mm=0, angles=(0, 0, 0), **changes):
    row = {"frame": 1, "face_id": face_id, "timestamp": time_s, "confidence": 0.98, "success": 1}
    row |= {f"gaze_{eye}_{axis}": GAZE[n] for eye in (0, 1) for n, axis in enumerate("xyz")}
    row |= {"gaze_angle_x": np.arctan2(0.3, 1), "gaze_angle_y": np.arctan2(0.2, 1)}
    row |= {"eye_lmk_x_0": 1, "eye_lmk_X_0": 2, "pose_Tx": x_mm, "pose_Ty": 0, "pose_Tz": 1500}
    row |= dict(zip(["pose_Rx", "pose_Ry", "pose_Rz"], angles, strict=True))
    return row | {"y_67": 1, "Y_67": 2, "AU01_r": 0} | changes


def read(folder, rows, scene=None):
    lines = [rows[0], *(row.values() for row in rows)]
    (folder / "openface.csv").write_text(
        "".join(", ".join(map(str, line)) + "\n" for line in lines)
    )
    return read_timeline(folder / "openface.csv", scene or Scene())


def test_units_and_signs(tmp_path):
    angles = [(0, 0, 0), (0.3, 0, 0), (0, 0.3, 0), (0.4, -0.7, 0.5)]
    rows = [face(n / 30, x_mm=200, angles=turn) for n, turn in enumerate(angles)]
    person = read(tmp_path, rows).people["person_1"]
    assert person.position[0] == pytest.approx([0.2, -0.037, 1.503])
    assert person.gaze[0] == pytest.approx(GAZE)
    assert person.head[1, 1] > 0, "positive pose_Rx looks down"
    assert person.head[2, 0] < 0, "positive pose_Ry faces image left"
    assert person.head == pytest.approx(Rotation.from_euler("XYZ", angles).apply([0, 0, -1]))


def test_gaze_angles_alone_give_the_same_gaze(tmp_path):
    row = {key: value for key, value in face(0).items() if not key.startswith(("gaze_0", "gaze_1"))}
    assert read(tmp_path, [row]).people["person_1"].gaze[0] == pytest.approx(GAZE)


def test_a_lost_face_is_unseen_and_a_mirrored_one_is_turned_back(tmp_path):
    scene = Scene(people={"child": {}}, camera={"mirrored": True})
    child = read(tmp_path, [face(0, x_mm=200), face(0.1, success=0)], scene).people["child"]
    assert (child.position[0, 0], child.gaze[0, 0]) == pytest.approx((-0.2, -GAZE[0]))
    assert np.isnan([child.position[1], child.gaze[1], child.head[1]]).all()


def test_names_follow_seats_when_openface_hands_its_numbers_on(tmp_path):
    rows = [face(n / 10, int((n < 10) == (x < 0)), x) for n in range(20) for x in (-400, 400)]
    people = read(tmp_path, [*rows, face(0.5, 2, -450)], TRIAD).people
    assert list(people) == ["child", "therapist", "person_3"]
    assert people["child"].position[:, 0] == pytest.approx([-0.4] * 20)
    assert people["therapist"].position[:, 0] == pytest.approx([0.4] * 20)


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ([face(0), face(0)], "line 3.*timestamp"),
        ([face(0, pose_Tz=1.5)], "millimetres"),
        ([face(0, angles=(0, 30, 0))], "radians"),
        ([face(0, 10**6)], "face_id"),
    ],
)
def test_a_changed_file_is_explained(tmp_path, rows, cause):
    with pytest.raises(InputError, match=cause):
        read(tmp_path, rows)


@given(
    st.lists(
        st.dictionaries(
            st.sampled_from(list(face(0))),
            st.sampled_from(["", 0, -1, 1e308, "nan", "x"]),
            max_size=3,
        ),
        min_size=1,
        max_size=4,
    )
)
def test_any_cells_give_unit_vectors_or_a_message(tmp_path_factory, changes):
    rows = [face(n / 30) | changed for n, changed in enumerate(changes)]
    with suppress(InputError):
        for person in read(tmp_path_factory.getbasetemp(), rows, TRIAD).people.values():
            lengths = np.linalg.norm([person.gaze, person.head], axis=-1)
            assert lengths[~np.isnan(lengths)] == pytest.approx(1)
