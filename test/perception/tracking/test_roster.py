"""Who is who, on drawn detections."""

import pytest
from support.detections import BLUE, GREEN, RED, Figure, Room, drawn

from vfoa_ros.perception.tracking.head_tracker import HeadTracker
from vfoa_ros.perception.tracking.light import RoomLight

CHILD, PARENT = Figure(100, RED), Figure(220, BLUE)
SEATED = {"child": 100, "parent": 220}
EXCHANGED = Figure(220, RED), Figure(100, BLUE)


@pytest.fixture
def room():
    room = Room(child={}, parent={})
    assert room.show(CHILD, PARENT, seconds=2) == SEATED
    return room


@pytest.mark.parametrize("dark_s", [0, 1, 6])
@pytest.mark.parametrize("light", [(0.5, 0.5, 0.5), (0.9, 0.65, 0.4)])
def test_names_outlast_a_change_of_light(room, light, dark_s):
    room.show(seconds=dark_s, light=(0, 0, 0))
    assert room.show(CHILD, PARENT, light=light) == SEATED
    assert not room.alerts


def test_a_seat_counts_when_the_clothes_cannot_and_the_return_is_flagged(room):
    room.show(seconds=4, light=(0, 0, 0))
    repainted = Figure(100, GREEN), Figure(220, (200, 60, 200))
    assert room.show(*repainted, seconds=4, background=1) == SEATED
    assert {alert.split()[0] for alert in room.alerts} == {"'child'", "'parent'"}


def test_in_the_same_light_a_stranger_in_the_seat_stays_a_stranger(room):
    room.show(PARENT, seconds=4)
    assert room.show(Figure(100, GREEN), PARENT, seconds=10) == {"person_1": 100, "parent": 220}
    assert room.show(Figure(100, GREEN), PARENT, Figure(30, RED))["child"] == 30


@pytest.mark.parametrize("background", [0, 1], ids=["same view", "other view"])
def test_names_go_with_two_people_who_exchange_places_at_a_cut(room, background):
    names = room.show(*EXCHANGED, seconds=0.2, background=background)
    assert names == {"child": 220, "parent": 100}


def test_a_toy_in_front_of_the_chest_changes_no_name(room):
    assert room.show(Figure(100, BLUE), PARENT, seconds=2) == SEATED


@pytest.mark.parametrize(("u", "name"), [(100, "child"), (10, "person_1")], ids=["room", "door"])
def test_the_spot_where_someone_vanished_speaks_for_them_except_at_the_door(u, name):
    room = Room(child={})
    room.show(Figure(u), seconds=2)
    room.show(seconds=1)
    assert room.show(Figure(u, (75, 75, 75)), seconds=1) == {name: u}


def test_a_twin_who_was_there_all_along_does_not_inherit_the_name(room):
    room.show(CHILD, PARENT, Figure(30, RED), seconds=3)
    assert room.show(PARENT, Figure(30, RED), seconds=10) == {"person_1": 30, "parent": 220}


def test_two_in_one_uniform_who_return_elsewhere_are_flagged():
    room = Room(child={}, parent={})
    room.show(Figure(100), Figure(220), seconds=2)
    room.show(seconds=10)
    assert room.show(Figure(40), Figure(280)).keys() == SEATED.keys()
    assert len(room.alerts) == 2


@pytest.mark.parametrize("box", [(200, 40, 240, 80), (170, 40, 270, 180)], ids=["head", "body"])
def test_a_box_names_whoever_is_in_it(box):
    room = Room(parent={}, child={"box": box})
    assert room.show(CHILD, PARENT) == {"child": 220, "parent": 100}


def test_a_later_box_overrules_at_its_time_and_says_so():
    room = Room(child={"box": (200, 40, 240, 80), "at_s": 3}, parent={})
    room.show(CHILD, PARENT, seconds=2)
    assert room.show(*EXCHANGED, seconds=0.8) == {"child": 100, "parent": 220}
    assert room.show(*EXCHANGED, seconds=0.5) == {"child": 220, "parent": 100}
    assert len(room.alerts) == 1


def test_someone_met_at_a_later_box_has_their_name_from_the_start():
    room, later = (
        Room(child={"box": (200, 40, 240, 80), "at_s": 3}, parent={}),
        HeadTracker(RoomLight()),
    )
    later.update(drawn(EXCHANGED)[1], 0)
    room.roster.introduce(later.tracks, 3)
    assert room.show(CHILD, PARENT) == SEATED
    assert not room.alerts


def test_without_depth_a_small_head_beside_a_large_one_is_the_shorter_person():
    room = Room(child={"stature": "shortest"}, parent={"stature": "tallest"})
    assert room.show(Figure(100, v=60, height=20), Figure(220, v=54, height=28)) == SEATED
