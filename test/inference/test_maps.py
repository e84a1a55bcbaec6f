from dataclasses import replace

import numpy as np
import pytest

from vfoa_ros.core.errors import InputError
from vfoa_ros.core.geometry import direction_from
from vfoa_ros.core.records import Person, Snapshot, Target
from vfoa_ros.inference.maps import render_maps

AHEAD = np.array([0.0, 0.0, 1.0])
# With their back to the camera, a person's body frame is the camera's.
ME = Person("me", AHEAD, direction_from((30.5, 10.5)), direction_from((15.5, 0.5)), AHEAD)


def target(name, angles, speaking=None, size=(0.1, 0.1)):
    return Target(name, ME.position + direction_from(angles), size, speaking)


def peak(image):
    row, column = np.unravel_index(image.argmax(), image.shape)
    return column - 89.5, 89.5 - row


def test_the_five_maps_are_those_of_the_paper():
    targets = target("quiet", (-40.5, 0.5)), target("loud", (-30.5, 0.5), speaking=True)
    maps = render_maps(Snapshot(0, (replace(ME, speaking=True),), targets), "me")
    head, gaze, visual, audio, speaking = maps
    assert (maps.shape, maps.dtype) == ((5, 180, 180), np.float32)
    assert [peak(head), peak(gaze), peak(audio)] == [(15.5, 0.5), (30.5, 10.5), (-30.5, 0.5)]
    assert [head[89, 105 + 20], gaze[79 + 10, 120]] == pytest.approx([np.exp(-0.5)] * 2)
    # The larger of two blobs, and not their sum.
    assert visual[89, [49, 54, 59]] == pytest.approx([1, np.exp(-0.125), 1])
    assert (speaking == 1).all()


def test_the_maps_do_not_depend_on_where_the_camera_stands():
    thing = target("toy", (-40, -20))
    turn = np.array([[0.0, 0, 1], [0, 1, 0], [-1, 0, 0]])
    turned = Person("me", turn @ ME.position + 1, *(turn @ v for v in (ME.gaze, ME.head, ME.body)))
    moved = replace(thing, position=turn @ thing.position + 1)
    np.testing.assert_allclose(
        render_maps(Snapshot(0, (turned,), (moved,)), "me"),
        render_maps(Snapshot(0, (ME,), (thing,)), "me"),
        atol=1e-6,
    )


def test_a_look_over_the_shoulder_turns_the_maps():
    person = replace(ME, gaze=direction_from((170, 0.5)))
    maps = render_maps(Snapshot(0, (person,), (target("door", (-175, 0.5)),)), "me")
    assert [peak(maps[1])[0], peak(maps[2])[0]] == pytest.approx([60, 75], abs=0.5)


def test_a_large_target_and_a_poor_gaze_are_drawn_wider():
    small = render_maps(Snapshot(0, (ME,), (target("toy", (0, 0)),)), "me")
    wall = target("wall", (0, 0), size=(1, 1))
    large = render_maps(Snapshot(0, (replace(ME, gaze_error_deg=8),), (wall,)), "me")
    assert (large[1:3].sum(axis=(1, 2)) > 4 * small[1:3].sum(axis=(1, 2))).all()


def test_what_is_unknown_is_blank():
    snapshot = Snapshot(0, (Person("me"), replace(ME, name="you")), (target("toy", (0, 0)),))
    assert not render_maps(snapshot, "me").any()
    with pytest.raises(InputError, match="Choose from: me, you"):
        render_maps(snapshot, "him")
