import re
from dataclasses import fields, is_dataclass, replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rclpy.serialization import deserialize_message, serialize_message
from rosbags.typesys import Stores, get_types_from_msg, get_typestore
from std_msgs.msg import Header
from support.ros import ROOT

from vfoa_ros import msg
from vfoa_ros.core.geometry import unit
from vfoa_ros.core.records import Focus, Mark, Person, Snapshot, Target
from vfoa_ros.core.tracks import Face, HeadCrop, TrackedPerson, Tracks
from vfoa_ros.nodes.runtime.convert import (
    focus_message,
    mark_message,
    read_tracks,
    snapshot_message,
    tracks_message,
)
from vfoa_ros.nodes.runtime.feed import type_name
from vfoa_ros.sources.our_messages import read_mark, read_snapshot
from vfoa_ros.sources.stamps import stamp_ns

TYPES = get_typestore(Stores.ROS2_JAZZY)
for file in (ROOT / "msg").iterdir():
    TYPES.register(get_types_from_msg(file.read_text(), f"vfoa_ros/msg/{file.stem}"))

rng = np.random.default_rng(0)
SEEN = Person("Zoë", rng.random(3), *unit(rng.random((3, 3))), 4.0, 9.0, True, 0.1)
CHILD = replace(SEEN, pixel=(3.5, 0.0), eye_weight=0.0, hands=rng.random(3), distance_spread=0.2)
THINGS = (
    Target("toy", rng.random(3), (0.2, 0.1)),
    Target("box", rng.random(3), (0.2, 0.1), distance_spread=0.4),
)
FACE = Face(
    rng.integers(0, 255, (8, 8, 3), np.uint8),
    rng.random(4),
    rng.random((5, 2)),
    rng.random(3),
    9.0,
    0.8,
    1.5,
)
HEAD = HeadCrop(FACE.crop, rng.random(4), rng.random(3), 9.0, rng.random(4))
TRACK = TrackedPerson(CHILD, FACE, rng.random((33, 3)), rng.random((3, 3)), HEAD)


def over_the_wire(message):
    return deserialize_message(serialize_message(message), type(message))


def assert_same(a, b):
    if is_dataclass(a):
        for field in fields(a):
            assert_same(getattr(a, field.name), getattr(b, field.name))
    elif isinstance(a, tuple):
        for pair in zip(a, b, strict=True):
            assert_same(*pair)
    else:
        np.testing.assert_array_equal(a, b)


def test_the_samples_fill_every_field():
    assert all(value is not None for record in (CHILD, TRACK) for value in vars(record).values())


def test_snapshots_and_tracks_cross_the_wire_unchanged():
    up = unit([0.0, -1.0, -0.2])
    snapshot = Snapshot(5, (CHILD, Person("away")), THINGS, up, ("The camera moved.",))
    assert_same(snapshot, read_snapshot(over_the_wire(snapshot_message(Header(), snapshot)), 5))
    tracks = Tracks(5, (TRACK, TrackedPerson(Person("away"))), up, THINGS, ("The toy is lost.",))
    assert_same(tracks, read_tracks(over_the_wire(tracks_message(Header(), tracks, 64, 48)), 5))


@given(st.lists(st.tuples(st.text("abc", min_size=1), st.booleans()), max_size=3))
def test_rosbags_reads_what_rclpy_serialises_whatever_the_padding(people):
    room = Snapshot(5, tuple(replace(CHILD, name=n) if seen else Person(n) for n, seen in people))
    foci = [Focus(n, distribution={n: 1.0} if seen else {}) for n, seen in people]
    for message in (
        snapshot_message(Header(), room),
        msg.AttentionArray(people=[focus_message(Header(), focus, None) for focus in foci]),
    ):
        read = TYPES.deserialize_cdr(serialize_message(message), type_name(type(message)))
        assert len(read.people) == len(people)


def test_a_mark_crosses_the_wire_on_the_cameras_clock():
    mark = Mark(7, "prompt", "Look!", "child", "toy", 3.0, ("box",), "robot")
    message = over_the_wire(mark_message(mark, 2))
    assert read_mark(message, stamp_ns(message) + 2) == mark


def test_a_crop_of_the_wrong_size_is_refused():
    message = tracks_message(Header(), Tracks(0, (TRACK,)), 64, 48)
    message.tracks[0].face[0].side = 9
    with pytest.raises(ValueError, match="wrong size"):
        read_tracks(message, 0)


def test_every_field_of_every_interface_is_documented():
    files = [file for kind in ("msg", "srv", "action") for file in (ROOT / kind).iterdir()]
    lines = [line for file in files for line in file.read_text().splitlines()]
    fields = [line for line in lines if re.match(r"[\w/\[\]<=]+ [a-z]", line)]
    assert len(fields) > 50
    assert [line for line in fields if "#" not in line] == []
