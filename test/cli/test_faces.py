import csv

import cv2
import numpy as np
import pytest
from support.portraits import EYES_LEFT, EYES_RIGHT, faces_rows, head_photo, vector

from vfoa_ros.core.geometry import angle_deg, camera_from_ray
from vfoa_ros.perception.face.angles import MIRROR, facing, turn_and_lift_deg

pytestmark = pytest.mark.usefixtures("weights")


def labels(folder):
    return list(csv.DictReader((folder / "labels.csv").read_text().splitlines()))


def saved(path, image):
    cv2.imwrite(str(path), image)
    return path


def test_head_and_gaze_hold_over_the_whole_range(vfoa, data):
    photos = labels(data / "head_pose")[::11]
    rows = faces_rows(
        vfoa("faces", *(data / "head_pose" / p["file"] for p in photos), "--hfov", 17)
    )
    truth = np.array([facing(-int(p["pan_deg"]), int(p["tilt_deg"])) for p in photos])
    in_profile = np.array([abs(int(photo["pan_deg"])) > 45 for photo in photos])
    assert angle_deg([vector(row, "head_") for row in rows], truth).mean() <= 13
    assert angle_deg([vector(row, "gaze_") for row in rows], truth)[in_profile].mean() <= 18


@pytest.mark.parametrize(("model_set", "limit_deg"), [("default", 5), ("mediapipe", 12)])
def test_eyes_are_read_on_a_still_head(vfoa, data, model_set, limit_deg):
    photos = labels(data / "eye_gaze")[::3]
    files = [data / "eye_gaze" / photo["file"] for photo in photos]
    rows = faces_rows(vfoa("faces", *files, "--hfov", 17, "--model-set", model_set))
    truth = [facing(int(photo["gaze_right_deg"]), 0) for photo in photos]
    assert angle_deg([vector(row, "gaze_") for row in rows], truth).mean() <= limit_deg


def test_both_axes_have_the_right_sign_on_a_screen(vfoa, data):
    folder = data / "rgbd/screen_gaze"
    photos = labels(folder)
    rows = faces_rows(vfoa("faces", *(folder / photo["rgb"] for photo in photos), "--hfov", 43.75))
    for axis in "xy":
        read = [float(row[f"gaze_{axis}"]) for row in rows]
        assert np.corrcoef(read, [float(photo[f"cam_{axis}_mm"]) for photo in photos])[0, 1] > 0.9


# To the irises of the mediapipe set, a degree is a third of a pixel of the detector's box.
@pytest.mark.parametrize(("model_set", "limit_deg"), [("default", 2), ("mediapipe", 3)])
def test_mirroring_a_photo_mirrors_every_direction(vfoa, data, tmp_path, model_set, limit_deg):
    poses = [(1, 15, -15), (3, -45, 15), (6, 90, 0)]
    for path in [data / EYES_LEFT, *(head_photo(data, *pose) for pose in poses)]:
        image = cv2.imread(str(path))
        pair = saved(tmp_path / "a.png", image), saved(tmp_path / "b.png", image[:, ::-1])
        direct, mirrored = faces_rows(vfoa("faces", *pair, "--hfov", 17, "--model-set", model_set))
        for prefix in ("", "head_", "gaze_"):
            assert angle_deg(vector(direct, prefix) * MIRROR, vector(mirrored, prefix)) < limit_deg


def test_moving_a_face_turns_its_directions_only_with_the_ray(vfoa, data, tmp_path):
    face = cv2.imread(str(head_photo(data, 2, 30, 15)))
    files = []
    for left, top in [(448, 216), (0, 0), (896, 432)]:
        borders = top, 720 - 288 - top, left, 1280 - 384 - left
        image = cv2.copyMakeBorder(face, *borders, cv2.BORDER_CONSTANT, value=(170,) * 3)
        files.append(saved(tmp_path / f"{left}.png", image))
    rows = faces_rows(vfoa("faces", *files, "--hfov", 90))
    for prefix in ("head_", "gaze_"):
        centre, *corners = (camera_from_ray(vector(row)).T @ vector(row, prefix) for row in rows)
        assert angle_deg(corners, centre).max() < 2
        turns = [turn_and_lift_deg(vector(row, prefix))[0] for row in rows]
        assert turns[1] - turns[2] > 50


def test_faces_come_largest_first_and_photos_stand_alone(vfoa, data, tmp_path):
    small, large = cv2.imread(str(data / EYES_LEFT)), cv2.imread(str(data / EYES_RIGHT))
    small = cv2.copyMakeBorder(small, 56, 56, 0, 0, cv2.BORDER_REPLICATE)
    both = saved(tmp_path / "both.png", np.hstack([small, cv2.resize(large, (336, 336))]))
    nobody = saved(tmp_path / "nobody.png", np.zeros((90, 90, 3), np.uint8))

    result = vfoa("faces", data / EYES_LEFT, both, nobody, "--hfov", 17)

    rows = faces_rows(result)[1:]
    assert [row["file"] for row in rows] == [str(both)] * 2
    assert float(rows[0]["x"]) > 0 > float(rows[1]["x"])
    assert rows == faces_rows(vfoa("faces", both, "--hfov", 17))
    assert f"No face in {nobody}" in result.stderr


def test_a_head_without_a_face_is_listed_with_its_pixel(vfoa, data):
    rows = faces_rows(vfoa("faces", data / "rgbd/five_from_behind/color.png"))
    assert len(rows) >= 3
    for row in rows:
        assert 0 < float(row["u"]) < 640
        assert 0 < float(row["v"]) < 480
    coarse = [row for row in rows if float(row["gaze_error_deg"] or 0) > 35]
    assert len(coarse) >= 2
    assert {row["eye_weight"] for row in coarse} == {"0.00"}


def test_an_unreadable_photo_loses_none_of_the_others(vfoa, data, tmp_path):
    (tmp_path / "broken.jpg").write_text("not a picture")
    result = vfoa("faces", tmp_path / "broken.jpg", data / EYES_LEFT)
    assert result.returncode == 2
    assert "broken.jpg" in result.stderr
    assert len(result.stdout.splitlines()) == 2


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["absent.jpg"], "absent.jpg does not exist"),
        (["--hfov", "0"], "field of view"),
        (["--model-set", "mediapip"], "Did you mean 'mediapipe'"),
        (["--gaze-backend", "gazenet"], "--gaze-model"),
    ],
)
def test_bad_input_prints_no_table(vfoa, data, options, message):
    result = vfoa("faces", data / EYES_LEFT, *options)
    assert (result.returncode, result.stdout) == (2, "")
    assert message in result.stderr
