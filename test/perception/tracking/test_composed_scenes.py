"""Who is who, from pixels to names, in composed scenes."""

from dataclasses import replace

import cv2
import numpy as np
import pytest
from support.rooms import (
    BLUE,
    GREEN,
    GREY,
    RED,
    WHITE,
    Actor,
    actor_at,
    play,
    render,
    score,
    seated,
    storylines,
)

from vfoa_ros.core.errors import InputError
from vfoa_ros.core.scene import Scene
from vfoa_ros.core.settings import PerceptionSettings
from vfoa_ros.perception.skeleton import SkeletonStage
from vfoa_ros.perception.tracking import observer

pytestmark = pytest.mark.usefixtures("weights")

BY_PLACE = {"child": {"near": (-0.55, 0, 1.8)}, "therapist": {"near": (0.55, -0.1, 1.8)}}
PAIR = {"child": Actor(1, seated(-0.55), RED), "therapist": Actor(2, seated(0.55, -0.1), BLUE)}


def stage(people=BY_PLACE, **scene):
    return SkeletonStage(Scene(people=people, **scene), PerceptionSettings())


def last_names(rows):
    """Which actor goes by each name at the end."""
    *_, (_, truth, people) = rows
    return {name: min(actor_at(person.position, truth)) for name, person in people.items()}


@pytest.mark.parametrize(
    ("story", "with_depth"),
    [
        ("crossing", False),
        ("meet and turn back", True),
        ("exchange at a cut", False),
        ("passer-by in front", False),
        ("absence with a passer-by", True),
    ],
)
def test_roles_hold(data, story, with_depth):
    actors, end_s = storylines((2, 4, 7), (RED, GREY, GREEN))[story]
    counts = score(play(stage(), data, actors, end_s, fps=15, with_depth=with_depth), BY_PLACE)
    assert counts["swapped"] == 0
    assert counts["lost"] < 0.05 * counts["visible"]


def test_a_passer_by_whom_no_search_has_noticed_does_not_keep_the_childs_name(data, monkeypatch):
    actors, end_s = storylines((4, 6, 3), (WHITE, GREEN, BLUE))["passer-by in front"]
    # The search comes just before the stranger enters, and the next only after they have passed.
    monkeypatch.setattr(observer, "_CALM_PERIOD_S", 1.45)
    rows = list(play(stage(), data, actors, end_s, with_depth=False))
    assert score(rows, BY_PLACE)["swapped"] < 20
    assert last_names(rows)["child"] == "child"


def test_motion_alone_carries_two_people_in_one_uniform_past_each_other(data):
    actors, _ = storylines((3, 8), (GREY, GREY))["crossing"]
    rows = play(stage(), data, actors, 3.2, start_s=1, with_depth=False)
    assert last_names(rows) == {"child": "child", "therapist": "therapist"}


def test_numbers_outlive_an_absence_and_a_stranger_gets_a_new_one(data):
    actors = PAIR | {
        "child": replace(PAIR["child"], away=(0.5, 4.0)),
        "stranger": Actor(5, seated(-0.55, start_s=1.5, end_s=3), GREEN),
    }
    rows = list(play(stage({}), data, actors, 4.6, fps=10))
    assert last_names(rows[:28]) == {"person_2": "therapist", "person_3": "stranger"}
    assert last_names(rows) == {"person_1": "child", "person_2": "therapist"}


def test_walking_through_an_empty_place_does_not_earn_its_role(data):
    actors = {
        "stranger": Actor(5, ((0.2, -1.5, 0, 1.8), (2.2, 0.2, 0, 1.8)), GREEN),
        "child": Actor(1, seated(-0.5, start_s=2.5), RED),
    }
    rows = list(play(stage(), data, actors, 3.5, fps=15))
    assert last_names(rows[:25]) == {"person_1": "stranger"}
    assert score(rows, BY_PLACE)["swapped"] == 0
    assert last_names(rows) == {"child": "child"}


@pytest.mark.parametrize("with_depth", [True, False])
@pytest.mark.parametrize(
    "people",
    [
        {"child": {"stature": "shortest"}, "therapist": {"stature": "tallest"}},
        {"therapist": {}, "child": {"stature": "shortest"}},
        {"therapist": {"wears": "red"}, "child": {}},
    ],
)
def test_roles_by_stature_or_a_scarf(data, people, with_depth):
    actors = {
        "child": Actor(1, seated(0.5, 0.15), GREY, scale=0.85),
        "therapist": Actor(2, seated(-0.5, -0.15), GREY, scarf=RED),
    }
    rows = play(stage(people), data, actors, 0.1, with_depth=with_depth)
    assert last_names(rows) == {"child": "child", "therapist": "therapist"}


def test_stature_allows_for_the_cameras_tilt(data):
    """Seen from above, the far child is higher in the image than the near adult."""
    actors = {
        "child": Actor(1, seated(0.5, -0.3, 2.6)),
        "therapist": Actor(2, seated(-0.5, -0.1, 1.4)),
    }
    people = {"child": {"stature": "shortest"}, "therapist": {}}
    rows = play(stage(people, camera={"tilt_deg": 25}), data, actors, 0.1)
    assert last_names(rows) == {"child": "child", "therapist": "therapist"}


def test_a_role_that_nobody_fits_is_reported_and_can_be_assigned(data):
    running = stage({"child": {"near": (-1.4, 0, 1.8)}, "parent": {"wears": "pink"}})
    actors = {"child": PAIR["therapist"]}
    assert last_names(play(running, data, actors, 6, fps=2)) == {"person_1": "child"}
    assert "people.child" in running.process(render(data, actors, 5.9)[0]).alerts[0]
    with pytest.raises(InputError, match="Nobody is"):
        running.swap("child", "parent")
    with pytest.raises(InputError, match="Did you mean 'child'"):
        running.swap("chlid", "person_1")
    running.swap("person_1", "child")
    assert last_names(play(running, data, actors, 7, start_s=6, fps=2)) == {"child": "child"}


def test_a_swap_lasts_and_survives_a_restart_during_which_people_move(data):
    first = stage()
    list(play(first, data, PAIR, 1.5, fps=10))
    first.swap("child", "therapist")
    swapped = {"child": "therapist", "therapist": "child"}
    assert last_names(play(first, data, PAIR, 2, start_s=1.5, fps=10)) == swapped

    second = stage()
    second.restore_state(first.save_state())
    moved = {"child": Actor(1, seated(0.5), RED), "therapist": Actor(2, seated(-0.6, -0.1), BLUE)}
    rows = list(play(second, data, moved, 5, start_s=4, fps=10))
    assert last_names(rows) == swapped
    for row in rows:
        assert last_names([row]).items() <= swapped.items()
    with pytest.raises(InputError, match="damaged"):
        second.restore_state('{"format": 2}')


@pytest.mark.parametrize("with_depth", [True, False])
def test_a_board_that_is_carried_past_does_not_take_the_name_along(data, with_depth):
    running = stage()
    board = cv2.resize(np.random.default_rng(0).integers(0, 256, (4, 4, 3), np.uint8), (130, 130))
    frame, truth = render(data, PAIR, 0, with_depth)
    for step in range(75):
        color = frame.color.copy()
        color[205:335, 6 * step : 6 * step + 130] = board
        child = running.process(replace(frame, stamp_ns=step * 33_333_333, color=color)).tracks[0]
        if step > 62:
            assert actor_at(child.person.position, truth) == {"child"}
