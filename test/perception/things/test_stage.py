import json

import numpy as np
import pytest
from support.playroom import CAMERA, TOY_PX, box_around, frame

from vfoa_ros.core.frame import Depth
from vfoa_ros.core.records import Person
from vfoa_ros.core.scene import Scene
from vfoa_ros.core.settings import PerceptionSettings
from vfoa_ros.core.tracks import TrackedPerson, Tracks
from vfoa_ros.perception.things.stage import ThingsStage
from vfoa_ros.perception.things.thing import lost_alert

CHILD = TrackedPerson(Person("child", np.array([0.2, 0, 2.0])))


def stage_for(**toy):
    return ThingsStage(Scene(targets={"toy": toy}), PerceptionSettings())


def seen(stage, each):
    return stage.process(each, Tracks(each.stamp_ns, (CHILD,)), each.stamp_ns / 1e9)


def pixel_of(tracks):
    return CAMERA.project(tracks.targets[0].position)


def test_without_depth_a_box_lies_on_its_ray_before_the_people_with_a_wide_spread():
    tracks = seen(stage_for(box=box_around(100, 300), at_s=6), frame(0))
    [toy] = tracks.targets
    assert pixel_of(tracks) == pytest.approx([100, 300])
    assert 1.4 < toy.position[2] < 1.9
    assert toy.size == pytest.approx([TOY_PX / CAMERA.fx * toy.position[2]] * 2)
    assert toy.distance_spread > 0.3


def test_depth_is_measured_at_the_time_of_the_box_and_not_on_whoever_passes():
    stage = stage_for(box=box_around(100, 300), at_s=1)
    for number, millimetres in [(0, 700), (25, 3000), (50, 900)]:
        depth = Depth(np.full((90, 160), millimetres, np.uint16), 0.001)
        [toy] = seen(stage, frame(number, depth=depth)).targets
    assert toy.position[2] == pytest.approx(3)
    assert toy.distance_spread < 0.05


def test_a_still_thing_goes_to_its_later_box():
    stage = stage_for(box=box_around(100, 300), later=[{"at_s": 1, "box": box_around(500, 100)}])
    assert pixel_of(seen(stage, frame(24))) == pytest.approx([100, 300])
    assert pixel_of(seen(stage, frame(25))) == pytest.approx([500, 100])


def test_a_box_for_a_larger_picture_is_named():
    tracks = seen(stage_for(box=box_around(1000, 600)), frame(0))
    assert not tracks.targets
    assert "640x360" in tracks.alerts[0]


def test_a_toy_is_followed_lost_and_found_again_elsewhere(weights):
    stage = stage_for(box=box_around(100, 200), moves=True)
    for number in range(0, 20, 2):
        place = (100 + 10 * number, 200 + 40 * np.sin(number / 4))
        assert pixel_of(seen(stage, frame(number, place))) == pytest.approx(place, abs=10)
    *_, hidden = (seen(stage, frame(number)) for number in range(20, 32, 2))
    assert (hidden.targets, hidden.alerts) == ((), (lost_alert("toy"),))
    back = seen(stage, frame(40, (560, 60)))
    assert pixel_of(back) == pytest.approx([560, 60], abs=10)
    assert back.alerts == ()


def test_a_later_box_replaces_what_was_followed(weights):
    stage = stage_for(
        box=box_around(400, 80), moves=True, later=[{"at_s": 1, "box": box_around(100, 200)}]
    )
    for number, place in [(0, (50, 50)), (25, (100, 200)), (27, (115, 200))]:
        tracks = seen(stage, frame(number, place))
    assert pixel_of(tracks) == pytest.approx([115, 200], abs=8)


def test_a_restart_goes_on_without_the_first_picture(weights):
    stage, restarted = (stage_for(box=box_around(100, 200), moves=True) for _ in range(2))
    seen(stage, frame(0, (100, 200)))
    restarted.restore(json.loads(json.dumps(stage.saved())), 0.0)
    assert pixel_of(seen(restarted, frame(50, (400, 100)))) == pytest.approx([400, 100], abs=10)
