from dataclasses import replace
from itertools import islice

import cv2
import numpy as np
import pytest
from support.rooms import BLUE, RED, WALL_MM, Actor, render, seated

from vfoa_ros.core.frame import Depth
from vfoa_ros.core.geometry import angle_deg
from vfoa_ros.core.mounting import turned_picture
from vfoa_ros.core.scene import Scene
from vfoa_ros.core.settings import PerceptionSettings
from vfoa_ros.perception.camera.depth_check import DEPTH_ALERT
from vfoa_ros.perception.camera.orientation import turned_alert
from vfoa_ros.perception.camera.watch import MOVED_ALERT
from vfoa_ros.perception.frame_stage import FrameStage
from vfoa_ros.perception.pipeline import perceive
from vfoa_ros.sources.opening import open_source

SETTINGS = PerceptionSettings()


@pytest.fixture(scope="module")
def clip(data, weights):
    frames = islice(open_source(data / "video/father_daughter_toys.mp4"), 16)
    return [with_color(frame, cv2.resize(frame.color, (640, 360))) for frame in frames]


def with_color(frame, color):
    return replace(frame, color=color, camera=frame.camera.from_hfov(*color.shape[1::-1]))


def snapshots(frames):
    return [snapshot for *_, snapshot in perceive(frames, Scene(), SETTINGS)]


@pytest.mark.parametrize("rotation_deg", [90, 180])
def test_a_turned_camera_gives_the_upright_ones_result(clip, rotation_deg):
    turned = [with_color(f, turned_picture(f.color, 360 - rotation_deg)) for f in clip[:3]]
    expected, found = snapshots(clip[:3])[-1], snapshots(turned)[-1]
    assert found.alerts == (turned_alert(rotation_deg),)
    assert len(found.people) == 2
    for person, upright in zip(found.people, expected.people, strict=True):
        assert person.position == pytest.approx(upright.position)
        assert person.gaze == pytest.approx(upright.gaze)


def test_a_zoom_keeps_names_places_and_gazes_and_is_flagged(clip):
    zoomed = [with_color(f, cv2.resize(f.color[:225, 130:530], (640, 360))) for f in clip[8:]]
    expected, found = snapshots(clip)[-1], snapshots(clip[:8] + zoomed)[-1]
    assert found.alerts == (MOVED_ALERT,)
    for person, plain in zip(found.people, expected.people, strict=True):
        assert person.name == plain.name
        assert person.position == pytest.approx(plain.position, abs=0.05)
        assert angle_deg(person.gaze, plain.gaze) < 8
        assert person.pixel == pytest.approx((np.array(plain.pixel) - (130, 0)) * 1.6, abs=8)


@pytest.mark.parametrize("is_registered", [True, False])
def test_depth_that_puts_faces_on_the_wall_is_dropped(data, weights, is_registered):
    actors = {"a": Actor(1, seated(-0.5), RED, pan=0), "b": Actor(2, seated(0.5), BLUE, pan=0)}
    stage = FrameStage(Scene(), SETTINGS)
    for step in range(3):
        frame = render(data, actors, step / 15)[0]
        wall = Depth(np.full_like(frame.depth.values, WALL_MM), 0.001)
        tracks = stage.process(frame if is_registered else replace(frame, depth=wall))
        assert [t.person.position[2] for t in tracks.tracks] == pytest.approx([1.8] * 2, abs=0.4)
        assert (DEPTH_ALERT not in tracks.alerts) == is_registered
