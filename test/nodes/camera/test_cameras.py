"""Real images through the whole graph."""

import json
import time
from contextlib import closing
from importlib.util import find_spec
from itertools import cycle, islice

import numpy as np
import pandas as pd
import pytest
import yaml
from diagnostic_msgs.msg import DiagnosticArray
from sensor_msgs.msg import CameraInfo, CompressedImage, Image
from std_msgs.msg import Bool, Header, Int16MultiArray, String
from support.drivers import STAGE_TOPICS, Driver
from support.ros import VFOA, eventually, is_gone, more, named, seconds, wait_for
from support.sound import talk
from support.videos import write_video

from vfoa_ros import msg, srv
from vfoa_ros.bags.reader import Bag
from vfoa_ros.core.scene import Scene
from vfoa_ros.nodes.runtime import qos
from vfoa_ros.nodes.runtime.convert import image_message, time_message
from vfoa_ros.sources.opening import open_source
from vfoa_ros.sources.playback import Playback
from vfoa_ros.sources.presets import PRESETS
from vfoa_ros.sources.stamps import stamp_ns

PERIOD_NS = 66_666_667


@pytest.fixture(scope="module")
def frames(triad):
    """Two seconds at 15 Hz."""
    with open_source(triad / "bag") as source:
        return list(islice(source, 0, 60, 2))


def test_live_results_equal_causal_analysis(lab, triad, vfoa, tmp_path):
    live = lab.listen(msg.AttentionArray, "/vfoa/attention")
    scene = yaml.safe_load((triad / "scene.yaml").read_text())
    scene["targets"]["toy"] = {"box": [560, 560, 720, 700]}
    scene["targets"]["hands"] = {"hands_of": "therapist"}
    (scene_file := tmp_path / "boxes.yaml").write_text(yaml.safe_dump(scene))
    lab.run("--source", "azure_kinect", "--scene", scene_file)
    with Bag(triad / "bag") as bag:
        types = {name: topic.type.rpartition("/")[2] for name, topic in bag.topics.items()}
        publishers = {
            name: lab.publisher(
                CameraInfo if kind == "CameraInfo" else CompressedImage, name, qos.IMAGES
            )
            for name, kind in types.items()
        }
        lab.wait_for_chain(*STAGE_TOPICS)
        # One frame at a time, so that none is dropped however busy the machine is.
        for count, (topic, _, data) in enumerate(bag.messages(publishers), start=1):
            publishers[topic].publish(bytes(data))
            wait_for(lambda count=count: len(live) >= count // 3)

    assert (
        vfoa(
            "analyze", triad, "--scene", scene_file, "--out", tmp_path / "a", "--causal"
        ).returncode
        == 0
    )
    offline = pd.read_csv(tmp_path / "a/frames.csv")
    people = [person for frame in live for person in frame.people]
    assert "toy" in people[-1].targets
    for column in ("person", "target", "fixation"):
        assert [getattr(person, column) for person in people] == list(offline[column])
    probabilities = [person.probability for person in people]
    np.testing.assert_allclose(probabilities, offline["probability"], atol=1e-3)
    hidden = offline[(offline.person == "child") & offline.time_s.between(10.01, 10.95)]
    assert set(hidden.target) == {"unseen"}


def test_a_played_bag_is_stamped_now_recorded_and_ends_the_graph(lab, triad, tmp_path):
    live = lab.listen(msg.AttentionArray, "/vfoa/attention")
    room = lab.listen(msg.Snapshot, "/vfoa/room")
    overlay = lab.listen(Image, "/vfoa/overlay", qos.FROM_ANYONE)
    arguments = ["--scene", triad / "scene.yaml", "--record", tmp_path, "overlay:=true"]
    graph = lab.run("--source", triad / "bag", *arguments)
    assert seconds(more(live)[0].header.stamp) == pytest.approx(time.time(), abs=5)
    nodes = graph.children()
    assert graph.wait() == 0
    assert all(map(is_gone, nodes))
    at = named(room[-1].people, "child").position
    assert (at.x, at.y, at.z) == pytest.approx((-0.55, 0.0, 1.8), abs=0.05)
    assert (overlay[0].width, overlay[0].height) == (1280, 720)
    with Bag(tmp_path / "bag") as bag:
        assert set(bag.topics) == {"/vfoa/room", "/vfoa/attention", "/vfoa/fixations"}
    assert not list(tmp_path.glob("*.mp4"))
    assert "yunet" in (tmp_path / "summary.json").read_text(), "the weights' hashes"
    assert (tmp_path / "report.html").is_file()


def test_an_orbbec_gets_a_result_for_every_frame_whatever_it_does(lab, triad, frames):
    live = lab.listen(msg.AttentionArray, "/vfoa/attention")
    room = lab.listen(msg.Snapshot, "/vfoa/room")
    alive = lab.listen(Bool, "/vfoa/alive")
    target = lab.listen(String, "/vfoa/child/target", qos.LATCHED)
    graph = lab.run("--source", "orbbec", "--scene", triad / "scene.yaml")
    driver = Driver(lab)
    lab.wait_for_chain(*STAGE_TOPICS)
    nodes = graph.children()

    def play(stamps, lag=0, **options):
        start = len(live)
        for count, (frame, stamp) in enumerate(zip(frames, stamps, strict=False), start=1):
            driver.send(frame, stamp, **options)
            wait_for(lambda count=count: len(live) >= start + count - lag, "a result")
        wait_for(lambda: len(live) == len(room) == start + len(stamps), "every result")
        assert [stamp_ns(m) for m in live[start:]] == stamps
        assert [person.person for person in live[-1].people] == ["child", "therapist"]
        assert "unseen" not in [person.target for person in live[-1].people]
        return named(room[-1].people, "child").position

    def stamps_from(second, count=15):
        return [second * 10**9 + index * PERIOD_NS for index in range(count)]

    at = play(stamps_from(100, 30))
    assert (at.x, at.y, at.z) == pytest.approx((-0.55, 0.0, 1.8), abs=0.05)
    assert live[-1].header.frame_id == Driver.frame_id

    # The camera stalls: nothing latched may outlive its evidence.
    eventually(alive, lambda m: not m.data)
    wait_for(lambda: target[-1].data == "unseen")

    assert play(stamps_from(105), size=(960, 540)).z == pytest.approx(1.8, abs=0.05)
    play(stamps_from(50))  # Backwards, as a looped bag.
    play([51 * 10**9] * 5)  # Stuck.
    play(stamps_from(1_800_000_000))  # The clock is set.

    header = Header(stamp=time_message(1_800_000_001 * 10**9), frame_id=Driver.frame_id)
    driver.info.publish(CameraInfo(header=header, width=640, height=360, k=np.full(9, np.nan)))
    driver.depth.publish(image_message(header, np.zeros((4, 4), np.float32), "32FC1"))
    driver.color.publish(Image(header=header, width=640, height=360, encoding="rgb8", step=1920))
    wait_for(lambda: "was left out" in graph.log)

    assert play(stamps_from(1_800_000_002), lag=3, with_depth=False).z == pytest.approx(
        1.8, abs=0.3
    )
    assert graph.children() == nodes, "no node had to restart"


def test_roles_are_swapped_live_and_survive_the_death_of_each_perception_node(lab, triad):
    room = lab.listen(msg.Snapshot, "/vfoa/room")
    graph = lab.run("--source", triad / "bag", "--scene", triad / "scene.yaml", "--loop")

    def therapist_is_left(snapshot):
        return named(snapshot.people, "therapist").position.x < 0

    eventually(room, lambda m: named(m.people, "child").position.x < 0)
    assert lab.call(srv.SwapRoles, "/vfoa/swap_roles", first="child", second="therapist").success
    eventually(room, therapist_is_left)
    refusal = lab.call(srv.SwapRoles, "/vfoa/swap_roles", first="child", second="nobody")
    assert not refusal.success
    assert "nobody" in refusal.message

    for name in ("skeleton", "head_pose", "gaze", "capture"):
        graph.node(name).kill()
        killed_s = time.time()
        eventually(room, lambda m, t=killed_s: seconds(m.header.stamp) > t and therapist_is_left(m))
    assert [person.name for person in room[-1].people] == ["child", "therapist"]


def test_a_silent_topic_is_named_and_a_best_effort_camera_is_heard(lab, triad, frames):
    lab.node.create_publisher(Image, "/other/image_raw", qos.IMAGES)
    reports = lab.listen(DiagnosticArray, "/diagnostics")
    live = lab.listen(msg.AttentionArray, "/vfoa/attention")
    graph = lab.run("--source", "realsense", "--single-process")
    wait_for(lambda: "/camera/camera/color/image_raw" in graph.log)
    error = eventually(reports, lambda m: "/other/image_raw" in m.status[0].message).status[0]
    assert error.level == error.ERROR
    assert len(graph.children()) == 1

    driver = Driver(lab, PRESETS["realsense"], qos.FROM_ANYONE)

    def sees_two():
        driver.send(frames[0], time.time_ns(), size=(480, 270))
        time.sleep(0.05)
        return live and [p.person for p in live[-1].people] == ["person_1", "person_2"]

    wait_for(sees_two)
    assert "incompatible" not in graph.log


@pytest.mark.skipif(not find_spec("hri_msgs"), reason="hri_msgs is not installed")
def test_faces_are_published_as_rep_155_asks(lab, triad):
    from hri_msgs.msg import NormalizedRegionOfInterest2D

    regions = lab.listen(NormalizedRegionOfInterest2D, "/humans/faces/child/roi")
    crops = lab.listen(Image, "/humans/faces/child/cropped")
    lab.run("--source", triad / "bag", "--scene", triad / "scene.yaml", "--loop")
    region, crop = more(regions)[0], more(crops)[0]
    assert region.xmin < (640 - 900 * 0.55 / 1.8) / 1280 < region.xmax
    assert region.ymin < 0.5 < region.ymax
    assert (crop.width, crop.height) == (128, 128)


def test_the_doctor_examines_a_running_driver(lab, triad, frames):
    doctor = lab.start(*VFOA, "doctor", "--source", "orbbec", "--seconds", "1")
    driver = Driver(lab)

    def has_ended():
        driver.send(frames[0], time.time_ns())
        time.sleep(0.03)
        return doctor.process.poll() is not None

    wait_for(has_ended)
    assert "640x360 at" in doctor.log
    assert "Registered" in doctor.log


def test_a_sound_track_and_a_robots_sentence_reach_the_room(lab, weights, tmp_path):
    sound = talk(4, 0.5, 2.5, rate=48000)[:, None]
    video = write_video(tmp_path / "talk.mkv", range(0, 4000, 40), sound=sound)
    scene = tmp_path / "scene.yaml"
    scene.write_text(
        "people: {child: }\ntargets: {robot: {position: [0, 0, 1]}}\nvoices: {child: {channel: 0}}"
    )
    room = lab.listen(msg.Snapshot, "/vfoa/room")
    lab.run("--source", video, "--scene", scene, "--loop", "--single-process")
    for speaking in (1, 0):
        eventually(room, lambda m, value=speaking: named(m.people, "child").speaking == value)
    lab.publisher(String, "/speech").publish(String(data="Look at me, please."))
    for speaking in (1, 0):
        eventually(room, lambda m, value=speaking: named(m.targets, "robot").speaking == value)


def test_a_voice_on_an_audio_topic_reaches_the_room(lab, weights, tmp_path):
    scene = tmp_path / "scene.yaml"
    scene.write_text("people: {child: }\nvoices: {child: {audio_topic: /microphone}}")
    room = lab.listen(msg.Snapshot, "/vfoa/room")
    video = write_video(tmp_path / "empty.mkv", range(0, 4000, 40))
    lab.run("--source", video, "--scene", scene, "--loop", "--single-process")
    microphone = lab.publisher(Int16MultiArray, "/microphone")
    blocks = cycle(np.split((talk(4, 0, 4) * 2**15).astype(np.int16), 40))

    def is_heard():
        microphone.publish(Int16MultiArray(data=next(blocks).tolist()))
        time.sleep(0.1)
        return room and named(room[-1].people, "child").speaking == 1

    wait_for(is_heard)
    eventually(room, lambda m: np.isnan(named(m.people, "child").speaking))


def test_images_and_a_video_are_recorded_on_request_on_the_results_time_base(
    lab, weights, tmp_path, vfoa
):
    # A white bar grows by 100 pixels a second.
    pictures = [np.zeros((64, 400, 3), np.uint8) for _ in range(100)]
    for index, picture in enumerate(pictures):
        picture[:, : 4 * index] = 255
    video = write_video(tmp_path / "clock.mkv", range(0, 4000, 40), pictures)
    arguments = ["--record", tmp_path / "out", "record_images:=true", "--single-process"]
    assert lab.run("--source", video, *arguments, "--record-video").wait() == 0
    with Bag(tmp_path / "out/bag") as bag:
        assert bag.topics["/vfoa/camera/color"].messages > 25
        assert "/vfoa/camera/camera_info" in bag.topics
    start_ns = json.loads((tmp_path / "out/summary.json").read_text())["recording"]["start_ns"]
    with closing(Playback(open_source(tmp_path / "out/video.mp4"), Scene(), start_ns)) as playback:
        shown = [
            (frame.stamp_ns / 1e9, 4 * (frame.color > 128).mean()) for frame in playback.frames()
        ]
    assert len(shown) > 12
    np.testing.assert_allclose(*np.transpose(shown), atol=0.02)
    assert vfoa("analyze", tmp_path / "out", "--out", tmp_path / "new", "--overlay").returncode == 0
    assert (tmp_path / "new/overlay.mp4").is_file()


def test_a_kinect_recording_plays_live_with_its_depth_and_lens(lab, data):
    depth = lab.listen(Image, "/vfoa/camera/depth", qos.IMAGES)
    info = lab.listen(CameraInfo, "/vfoa/camera/camera_info")
    live = lab.listen(msg.AttentionArray, "/vfoa/attention")
    lab.run("--source", data / "rgbd/azure_kinect.mkv", "--loop", "--single-process")
    assert more(live)[0].people == []
    assert more(depth)[0].encoding == "16UC1"
    assert more(info)[0].distortion_model == "rational_polynomial"
