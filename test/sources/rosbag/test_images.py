import re
import shutil
import sqlite3
from contextlib import closing

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rosbags.rosbag2 import CompressionMode
from support.bags import (
    PERIOD_NS,
    START_NS,
    camera_info,
    color,
    compressed,
    depth,
    image,
    message,
    png,
    rgbd,
    write_bag,
)

from vfoa_ros.core.errors import InputError
from vfoa_ros.sources.opening import open_source
from vfoa_ros.sources.presets import PRESETS, CameraTopics

STORAGES = ["MCAP", "SQLITE3"]
GREY = np.zeros((48, 64), np.uint8)


def numbers(frames):
    """The number of each colour image, and of its depth."""
    return [(f.color[0, 0, 0], f.depth and f.depth.values[0, 0] - 1000) for f in frames]


def paired(count):
    return [(number, number) for number in range(count)]


def data_file(folder):
    return next(path for path in folder.iterdir() if path.suffix != ".yaml")


def at(number):
    return START_NS + number * PERIOD_NS


def bag_of(tmp_path, messages):
    return write_bag(tmp_path / "bag", [(topic, START_NS, m) for topic, m in messages.items()])


@pytest.mark.parametrize(
    ("storage", "compression"),
    [
        *((s, c) for s in STORAGES for c in (None, CompressionMode.FILE, CompressionMode.MESSAGE)),
        ("MCAP", CompressionMode.STORAGE),
    ],
)
def test_a_bag_reads_the_same_however_it_is_stored_and_named(tmp_path, storage, compression):
    folder = write_bag(tmp_path / "bag", rgbd(5), storage, compression)
    odd = shutil.copytree(folder, tmp_path / "séance #1?%41")
    for path in (tmp_path, odd, odd / "metadata.yaml", data_file(odd)):
        source = open_source(path)
        frames = list(source)
        assert numbers(frames) == paired(5)
        assert [frame.stamp_ns for frame in frames] == [at(number) for number in range(5)]
        assert (frames[0].camera.fx, source.frame_count, source.warnings) == (50, 5, [])


def test_parts_are_read_in_the_order_of_their_numbers(tmp_path):
    (tmp_path / "bag").mkdir()
    for number in range(12):
        part = write_bag(tmp_path / "part", [("/image", at(number), color(number))])
        data_file(part).rename(tmp_path / f"bag/rec_{number}.mcap")
        shutil.rmtree(part)
    (tmp_path / "bag/rec_12.mcap").touch()
    assert numbers(open_source(tmp_path / "bag")) == [(number, None) for number in range(12)]


@pytest.mark.parametrize("zeros", [0, 50_000])
@pytest.mark.parametrize("storage", STORAGES)
def test_a_bag_cut_by_a_power_loss_is_read_up_to_the_cut(tmp_path, storage, zeros):
    folder = write_bag(tmp_path / "bag", rgbd(100), storage)
    (folder / "metadata.yaml").unlink()
    file = data_file(folder)
    file.write_bytes(file.read_bytes()[: file.stat().st_size // 2] + bytes(zeros))
    for path in (folder, file):
        source = open_source(path)
        found = numbers(source)
        assert 46 <= len(found) <= 51
        assert found[:45] == paired(45)
        assert "cut short" in source.warnings[0]


def test_messages_that_are_only_in_sqlites_log_are_read(tmp_path):
    folder = write_bag(tmp_path / "bag", rgbd(1), "SQLITE3")
    with closing(sqlite3.connect(data_file(folder))) as database:
        database.executescript(
            "PRAGMA journal_mode = WAL;"
            "INSERT INTO messages SELECT id + 3, topic_id, timestamp + 1000, data FROM messages;"
        )
        killed = shutil.copytree(
            folder, tmp_path / "killed", ignore=shutil.ignore_patterns("*-shm")
        )
    assert len(list(open_source(killed))) == 2


@pytest.fixture(
    scope="module", params=[*((s, None) for s in STORAGES), ("MCAP", CompressionMode.STORAGE)]
)
def intact(request, tmp_path_factory):
    tiny = np.zeros((2, 2, 3), np.uint8)
    entries = [("/image", at(n), image(tiny, "bgr8", stamp_ns=at(n))) for n in range(20)]
    return data_file(write_bag(tmp_path_factory.mktemp("intact") / "bag", entries, *request.param))


@given(
    changes=st.lists(st.tuples(st.floats(0, 0.999), st.integers(0, 255)), max_size=30),
    kept=st.just(1) | st.floats(0, 1),
)
def test_damage_gives_rising_frames_or_a_message(intact, changes, kept):
    data = bytearray(intact.read_bytes())
    for place, value in changes:
        data[int(place * len(data))] = value
    damaged = intact.with_stem("damaged")
    damaged.write_bytes(data[: int(kept * len(data))])
    try:
        stamps = [frame.stamp_ns for frame in open_source(damaged)]
    except InputError:
        return
    assert stamps == sorted(set(stamps))


@pytest.mark.parametrize("lag", [-8, 8])
def test_depth_that_is_recorded_early_or_late_and_then_stops(tmp_path, lag):
    entries = [("/color", at(n), color(n)) for n in range(80)]
    entries += [
        ("/depth", at(n + lag), depth(n, stamp_ns=at(n) + 4_000_000)) for n in range(40) if n != 7
    ]
    source = open_source(write_bag(tmp_path / "bag", sorted(entries, key=lambda entry: entry[1])))
    colors, depths = zip(*numbers(source), strict=True)
    assert colors == tuple(range(80))
    # A frame without depth of its own may borrow a neighbour's, from up to two frames away.
    assert depths[7] in (6, 8, None)
    assert depths[:7] + depths[8:] == (*range(7), *range(8, 40), 39, 39, *[None] * 38)
    assert re.search("Only 4[12] of 80", source.warnings[-1])


def test_late_intrinsics_serve_from_the_first_frame(tmp_path):
    entries = [("/cam/image", at(n), color(n)) for n in range(40)]
    entries.insert(0, ("/cam/camera_info", at(0), camera_info(0)))
    entries.append(("/cam/camera_info", at(40), camera_info(77)))
    source = open_source(write_bag(tmp_path / "bag", entries))
    assert {frame.camera.fx for frame in source} == {77}
    assert source.warnings == []


@pytest.mark.parametrize("storage", STORAGES)
@pytest.mark.parametrize(
    "stamp_of", [lambda n: at(n % 10), lambda n: 0, lambda n: at(n) + 10**12 * (n > 9)]
)
def test_bad_stamps_are_bridged_and_keep_their_depth(tmp_path, storage, stamp_of):
    entries = [
        (topic, at(n), make(n, stamp_ns=stamp_of(n)))
        for n in range(20)
        for topic, make in [("/color", color), ("/depth", depth)]
    ]
    frames = list(open_source(write_bag(tmp_path / "bag", entries, storage)))
    assert [frame.stamp_ns for frame in frames] == [at(n) for n in range(20)]
    assert numbers(frames) == paired(20)


def test_a_broken_image_costs_only_itself(tmp_path):
    entries = list(rgbd(4))
    entries[1][2].step = entries[8][2].step = 9999
    source = open_source(write_bag(tmp_path / "bag", entries))
    assert numbers(source) == [(1, 1), (2, None), (3, 3)]
    assert any("colour images were left out" in warning for warning in source.warnings)


@pytest.mark.parametrize("driver", PRESETS)
def test_a_drivers_topics_are_found_among_all_that_it_publishes(tmp_path, driver):
    preset = PRESETS[driver]
    others = {
        "/depth/image_raw_unaligned": depth(0, frame="depth"),
        "/depth/camera_info": camera_info(frame="depth"),
        "/ir/image_raw": image(GREY.astype(np.uint16), "mono16", frame="depth"),
        "/camera/camera/infra1/image_rect_raw": image(GREY, "mono8", frame="depth"),
        "/rgb_to_depth/image_raw": color(0, frame="depth"),
        "/vfoa/overlay": color(0),
        "/vfoa/child/maps": image(GREY.astype(np.float32), "32FC1"),
        f"{preset.color}/compressed": compressed(png(GREY), "bgr8; png compressed bgr8"),
        f"{preset.color}/compressedDepth": compressed(b"", "bgr8; compressedDepth"),
    }
    own = {preset.color: color(0), preset.depth: depth(0), preset.info: camera_info()}
    with open_source(bag_of(tmp_path, others | own)) as source:
        assert source.topics == preset


def test_unregistered_depth_is_used_only_when_chosen(tmp_path):
    orbbec = PRESETS["orbbec"]
    folder = bag_of(tmp_path, {orbbec.color: color(0), orbbec.depth: depth(0, frame="depth")})
    source = open_source(folder)
    assert numbers(source) == [(0, None)]
    assert "not registered" in source.warnings[0]
    assert numbers(open_source(folder, topics=CameraTopics(depth=orbbec.depth))) == [(0, 0)]


def test_of_two_cameras_the_user_chooses(tmp_path):
    cameras = {f"/{side}/rgb": color(n, frame=side) for n, side in enumerate(["left", "right"])}
    cameras |= {f"/{side}/depth": depth(n, frame=side) for n, side in enumerate(["left", "right"])}
    folder = bag_of(tmp_path, cameras)
    with pytest.raises(InputError, match=r"/left/rgb, /right/rgb.*--color-topic"):
        open_source(folder)
    assert numbers(open_source(folder, topics=CameraTopics("right/rgb"))) == [(1, 1)]
    assert numbers(open_source(folder, topics=CameraTopics("right/rgb", "none"))) == [(1, None)]
    with pytest.raises(InputError, match="Did you mean '/right/rgb'"):
        open_source(folder, topics=CameraTopics("/rigth/rgb"))


def test_two_cameras_in_one_namespace_are_not_guessed_between(tmp_path):
    with pytest.raises(InputError, match="several cameras"):
        open_source(bag_of(tmp_path, {"/front": color(0), "/side": color(1)}))


def test_a_bag_without_images_lists_its_topics(tmp_path):
    with pytest.raises(InputError, match=r"no image topic.*/speech"):
        open_source(bag_of(tmp_path, {"/speech": message("std_msgs/String", "Hello")}))


def test_a_ros_1_bag_reads_as_a_ros_2_one(tmp_path):
    source = open_source(write_bag(tmp_path / "bag", rgbd(5), "ROS1"))
    frames = list(source)
    assert numbers(frames) == paired(5)
    assert [frame.stamp_ns for frame in frames] == [at(number) for number in range(5)]
    assert (frames[0].camera.fx, source.warnings) == (50, [])


def test_a_ros_1_bag_without_its_index_names_the_remedy(tmp_path):
    path = write_bag(tmp_path / "bag", rgbd(5), "ROS1")
    path.write_bytes(path.read_bytes()[:50_000])
    with pytest.raises(InputError, match="rosbag reindex"):
        open_source(path)


@pytest.mark.parametrize(("depth_focal", "found"), [(35, None), (50, 0)])
def test_under_one_placeholder_frame_the_lenses_say_if_depth_is_registered(
    tmp_path, depth_focal, found
):
    color_stream, depth_stream = "/device_0/sensor_1/Color_0", "/device_0/sensor_0/Depth_0"
    messages = {
        f"{depth_stream}/info/camera_info": camera_info(depth_focal, frame=""),
        f"{color_stream}/info/camera_info": camera_info(50, frame=""),
        f"{depth_stream}/image/data": depth(0, frame="0"),
        f"{color_stream}/image/data": color(0, frame="0"),
    }
    source = open_source(
        write_bag(tmp_path / "bag", [(t, START_NS, m) for t, m in messages.items()], "ROS1")
    )
    frames = list(source)
    assert (numbers(frames), frames[0].camera.fx) == ([(0, found)], 50)
    assert any("not registered" in warning for warning in source.warnings) == (found is None)
