import json
from dataclasses import replace

import numpy as np
import pytest
from support.playroom import CAMERA, frame

from vfoa_ros.core.geometry import angle_deg
from vfoa_ros.core.records import Person
from vfoa_ros.perception.camera.move import CameraMove
from vfoa_ros.perception.camera.watch import MOVED_ALERT, UNMATCHED_ALERT, CameraWatch

PIXELS = np.array([[60, 40], [320, 180], [580, 320]])
BUMPED = CameraMove(turn_x=0.06, turn_y=-0.2, roll=0.05).applied_to(CAMERA)


def watched(watch, frames, people=()):
    """The corrected camera and the alert of each frame."""
    results = []
    for each in frames:
        results.append((watch.corrected(each).camera, watch.alert))
        watch.note(people)
    return results


def error_deg(camera, true):
    return angle_deg(camera.rays(PIXELS), true.rays(PIXELS)).max()


@pytest.mark.parametrize(
    "moved",
    [
        BUMPED,
        CameraMove(log_zoom=-0.4).applied_to(CAMERA),
        CameraMove(log_zoom=0.47, shift_x=-0.1, shift_y=0.15).applied_to(CAMERA),
    ],
)
def test_a_sudden_move_is_corrected_in_its_first_frame_and_undone_when_put_back(moved):
    views = [CAMERA, moved, CAMERA]
    before, during, after = watched(
        CameraWatch(), [frame(5 * n, seen_by=v) for n, v in enumerate(views)]
    )
    assert before == (CAMERA, None)
    assert error_deg(during[0], moved) < 0.4
    assert during[0].fx == pytest.approx(moved.fx, rel=0.02)
    assert during[1] == MOVED_ALERT
    assert error_deg(after[0], CAMERA) < 0.4
    assert after[1] is None


def test_a_slow_pan_is_followed():
    views = [CameraMove(turn_y=0.006 * n).applied_to(CAMERA) for n in range(40)]
    results = watched(CameraWatch(), [frame(3 * n, seen_by=v) for n, v in enumerate(views)])
    assert max(error_deg(c, v) for (c, _), v in zip(results, views, strict=True)) < 1.5


def test_darkness_and_other_light_are_no_move():
    lit = frame(0)
    gains = [1, 0, 0, 0, 0, 0.4, 0.4, 1]
    frames = [
        replace(lit, stamp_ns=n * 400_000_000, color=(lit.color * gain).astype(np.uint8))
        for n, gain in enumerate(gains)
    ]
    assert set(watched(CameraWatch(), frames)) == {(CAMERA, None)}


def test_a_patterned_person_who_fills_the_picture_and_sways_is_no_move():
    frames = [frame(5 * n) for n in range(4)]
    shirt = frame(0, seed=1).color
    for n, each in enumerate(frames):
        each.color[60:, 100:540] = shirt[60:, 12 * n : 440 + 12 * n]
    person = Person("child", CAMERA.unproject([320, 0]) * 0.7)
    assert set(watched(CameraWatch(), frames, [person])) == {(CAMERA, None)}


def test_a_zoom_that_leaves_only_a_person_in_sight_is_corrected():
    zoomed = CameraMove(log_zoom=0.6, shift_y=-0.2).applied_to(CAMERA)
    person = Person("child", CAMERA.unproject([320, 60]) * 0.8)
    frames = [frame(0), frame(99), frame(100, seen_by=zoomed), frame(200)]
    *_, (during, _), (after, _) = watched(CameraWatch(), frames, [person])
    assert max(error_deg(during, zoomed), error_deg(after, CAMERA)) < 0.4


def test_a_film_that_pans_on_a_screen_before_a_bare_wall_is_no_move():
    frames, film = [frame(20 * n) for n in range(8)], frame(0).color
    for n, each in enumerate(frames):
        each.color[:] = 150
        each.color[40:160, 60:270] = film[40:160, 10 * n : 210 + 10 * n]
    assert set(watched(CameraWatch(), frames)) == {(CAMERA, None)}


def test_another_room_is_flagged_until_the_first_is_back():
    seeds = [*[0] * 6, *[1] * 5, *[0] * 6]
    results = watched(CameraWatch(), [frame(10 * n, seed=seed) for n, seed in enumerate(seeds)])
    assert {camera for camera, _ in results} == {CAMERA}
    assert (results[6][1], results[10][1], results[-1][1]) == (None, UNMATCHED_ALERT, None)


def test_whoever_covers_the_first_picture_is_not_taken_for_the_room():
    frames = [frame(0, seed=1), frame(20), frame(60), frame(100), frame(120, seen_by=BUMPED)]
    assert [alert for _, alert in watched(CameraWatch(), frames)] == [*[None] * 4, MOVED_ALERT]


def test_a_restart_keeps_the_first_frame_of_reference():
    watch, restarted = CameraWatch(), CameraWatch()
    watched(watch, [frame(0)])
    restarted.restore(json.loads(json.dumps(watch.saved())))
    [(camera, alert)] = watched(restarted, [frame(50, seen_by=BUMPED)])
    assert error_deg(camera, BUMPED) < 0.4
    assert alert == MOVED_ALERT
