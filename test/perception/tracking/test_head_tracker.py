from dataclasses import replace

import numpy as np
from support.detections import Figure, Room, drawn

from vfoa_ros.perception.tracking.track import TrackState


def states(room):
    return [track.state for track in room.tracker.tracks]


def test_a_track_is_tentative_then_confirmed_then_lost_then_gone():
    room, faint = Room(), Figure(100, has_face=False, score=0.5)
    room.show(faint, seconds=0.5)
    assert states(room) == [TrackState.TENTATIVE]
    room.show(faint, seconds=0.5)
    assert states(room) == [TrackState.CONFIRMED]
    room.show(seconds=1)
    assert states(room) == [TrackState.LOST]
    room.show(seconds=1.5)
    assert states(room) == []


def test_a_head_that_flickers_is_nobody():
    room = Room()
    for _ in range(10):
        assert room.show(Figure(100, has_face=False, score=0.75), seconds=0.4) == {}
        room.show()


def test_a_faint_head_that_turns_up_in_mid_room_is_nobody():
    room = Room()
    room.show()
    assert room.show(Figure(100, has_face=False, score=0.65), seconds=5) == {}


def test_a_clear_head_without_a_face_is_someone_at_once():
    room = Room()
    room.show()
    assert room.show(Figure(100, has_face=False)) == {"person_1": 100}


def test_a_doubtful_head_that_never_stirs_is_furniture_until_it_does():
    room, coat = Room(), Figure(100, has_face=False, score=0.6)
    assert room.show(coat, seconds=1) == {"person_1": 100}
    frame, (seen,) = drawn([coat])
    (track,) = room.tracker.tracks
    for _ in range(100):
        room.step(frame, [seen.carried(frame, np.zeros(2), track)])
    assert room.tracker.confirmed == []
    room.step(frame, [seen.carried(frame, np.ones(2), track)])
    assert room.tracker.confirmed == [track]


def test_motion_carries_two_in_one_uniform_past_each_other():
    room = Room()
    for u in range(100, 221, 8):
        names = room.show(Figure(u), Figure(320 - u, v=64))
    assert names == {"person_1": 220, "person_2": 100}


def test_what_only_follows_from_an_earlier_frame_starts_no_track():
    room = Room()
    frame, (seen,) = drawn([Figure(100)])
    room.step(frame, [replace(seen, may_be_new=False)])
    assert states(room) == []
