"""`vfoa analyze` on a live recording's bag, and on a bag of images."""

from dataclasses import replace

import av
import numpy as np
import pytest
from rosbags.rosbag2 import Writer
from rosbags.typesys import Stores, get_types_from_msg, get_typestore
from support.bags import START_NS, STORE, header, image, write_bag
from support.study import PLACES, SCENE_TEXT, contents, person_looking
from support.videos import marked_picture

from vfoa_ros import api
from vfoa_ros.study.analysis import analyze_input
from vfoa_ros.study.results.writer import write_results

RELEASED_MESSAGES = {
    "Person": "string name, geometry_msgs/Point position, geometry_msgs/Vector3 gaze, "
    "geometry_msgs/Vector3 head, geometry_msgs/Vector3 body, float64 gaze_error_deg, "
    "float64 head_error_deg, float64 speaking, float64 mouth_opening",
    "Target": "string name, geometry_msgs/Point position, float64 width, float64 height, float64 "
    "speaking",
    "Snapshot": "std_msgs/Header header, Person[] people, Target[] targets, geometry_msgs/Vector3 "
    "up",
    "Mark": "std_msgs/Header header, string kind, string label, string person, string target",
}


def record(folder, robot_places, images=False):
    """The child looks at the robot's usual place, and is prompted to at the start."""
    store = get_typestore(Stores.ROS2_JAZZY)
    for name, fields in RELEASED_MESSAGES.items():
        store.register(get_types_from_msg(fields.replace(", ", "\n"), f"vfoa_ros/msg/{name}"))
    point, vector = (store.types[f"geometry_msgs/msg/{name}"] for name in ("Point", "Vector3"))

    def ours(kind, *fields):
        return store.types[f"vfoa_ros/msg/{kind}"](*fields)

    child = person_looking("child", "r")
    directions = [vector(*child.gaze)] * 3
    person = ours("Person", "child", point(*child.position), *directions, 3.0, 3.0, 0.0, 0.0)
    with Writer(folder / "bag", version=9) as bag:
        rooms = bag.add_connection("/vfoa/room", "vfoa_ros/msg/Snapshot", typestore=store)
        marks = bag.add_connection("/vfoa/marks", "vfoa_ros/msg/Mark", typestore=store)
        pictures = bag.add_connection("/image", "sensor_msgs/msg/Image", typestore=store)
        mark = ours("Mark", header(START_NS), "prompt", "", "child", "robot")
        bag.write(marks, START_NS, store.serialize_cdr(mark, marks.msgtype))
        for frame, place in enumerate(robot_places):
            stamp = START_NS + frame * 10**8
            robot = ours("Target", "robot", point(*place), 0.3, 0.3, 0.0)
            room = ours("Snapshot", header(stamp), [person], [robot], vector(0.0, -1.0, 0.0))
            bag.write(rooms, stamp, store.serialize_cdr(room, rooms.msgtype))
            if images:
                picture = image(marked_picture(), "bgr8", stamp_ns=stamp)
                bag.write(pictures, stamp, STORE.serialize_cdr(picture, pictures.msgtype))
    (folder / "scene.yaml").write_text(SCENE_TEXT)
    return folder


def robot_seconds(*arguments):
    result = api.analyze(*arguments, estimator="cone", causal=True)
    return result.summary["people"]["child"]["targets"]["robot"]["total_s"]


def test_a_target_that_a_controller_moved_stays_as_recorded(tmp_path):
    folder = record(tmp_path, [(2.0, 0.0, 3.0)] * 10 + [PLACES["robot"]] * 10)
    assert robot_seconds(folder) == robot_seconds(folder / "bag", folder / "scene.yaml") == 1.0
    result = api.analyze(folder, estimator="cone", causal=True)
    assert result.prompts["latency_s"].tolist() == [1.0]
    result.save(folder)
    assert (folder / "scene.yaml").read_text() == SCENE_TEXT
    assert robot_seconds(folder / "frames.csv") == 1.0


def test_a_corrected_scene_moves_a_misplaced_target(tmp_path):
    folder = record(tmp_path, [(2.0, 0.0, 3.0)] * 10)
    assert robot_seconds(folder) == 0.0
    assert any("with --scene" in text for text in api.analyze(folder).summary["warnings"])
    assert robot_seconds(folder, {"targets": {"robot": {"position": [0, 0.31, 0.8]}}}) == 1.0


def test_a_recording_that_is_analysed_again_still_says_what_made_it(tmp_path):
    folder = record(tmp_path, [PLACES["robot"]] * 10)
    live = analyze_input(folder)
    origin = replace(live.origin, simulated=True, weights={"face.onnx": "0" * 64})
    write_results(replace(live, origin=origin), folder)
    summary = api.analyze(folder, estimator="cone").summary
    assert (summary["recording"]["simulated"], summary["weights"]) == (True, origin.weights)


def test_the_overlay_keeps_the_times_of_uneven_frames_of_odd_size(vfoa, weights, tmp_path):
    times_ms = [0, 40, 60, 200, 233]
    stamps = [START_NS + time_ms * 10**6 for time_ms in times_ms]
    images = [("/image", t, image(marked_picture((97, 65)), "bgr8", stamp_ns=t)) for t in stamps]
    write_bag(tmp_path / "bag", images)
    assert vfoa("analyze", tmp_path / "bag", "--out", tmp_path / "out", "--overlay").returncode == 0
    with av.open(str(tmp_path / "out/overlay.mp4")) as overlay:
        times = [frame.time for frame in overlay.decode(video=0)]
    assert times == pytest.approx(np.array(times_ms) / 1000)


def test_a_target_edited_in_the_recordings_own_scene_moves_and_stays_moved(vfoa, tmp_path):
    folder = record(tmp_path, [(2.0, 0.0, 3.0)] * 10)
    (folder / "scene.yaml").write_text(SCENE_TEXT.replace("0.0, 0.3, 0.8", "2.0, 0.0, 3.0"))
    api.analyze(folder, estimator="cone").save(folder)
    (folder / "scene.yaml").write_text(SCENE_TEXT)
    assert robot_seconds(folder / "frames.csv") == 1.0
    assert vfoa("analyze", folder, "--out", folder).returncode == 0
    assert robot_seconds(folder) == 1.0


def test_the_advice_to_give_the_scene_works(vfoa, tmp_path):
    folder = record(tmp_path, [(2.0, 0.0, 3.0)] * 10)
    assert "with --scene" in vfoa("analyze", folder, "--out", folder).stderr
    (copy := tmp_path / "copy.yaml").write_text(SCENE_TEXT)
    assert "--scene" not in vfoa("analyze", folder, "--out", folder, "--scene", copy).stderr
    assert robot_seconds(folder) == 1.0


def test_an_overlay_on_a_live_recording_changes_no_number(vfoa, tmp_path):
    folder = record(tmp_path, [(2.0, 0.0, 3.0)] * 10 + [PLACES["robot"]] * 10, images=True)
    (folder / "scene.yaml").write_text(SCENE_TEXT + "camera: {rotation_deg: 0}")
    assert vfoa("analyze", folder, "--out", tmp_path / "plain").returncode == 0
    assert vfoa("analyze", folder, "--out", tmp_path / "drawn", "--overlay").returncode == 0
    plain, drawn = contents(tmp_path / "plain"), contents(tmp_path / "drawn")
    assert drawn["overlay.mp4"]
    assert all(drawn[name] == plain[name] for name in plain if name.endswith(".csv"))
