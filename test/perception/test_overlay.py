import numpy as np

from vfoa_ros.core.camera import Camera
from vfoa_ros.core.records import Person, Snapshot, Target
from vfoa_ros.perception.canvas import Canvas
from vfoa_ros.perception.overlay import draw_overlay, draw_room

CAMERA = Camera.from_hfov(640, 480)
BLACK = np.zeros((480, 640, 4), np.uint8)[..., :3]


def test_the_gaze_arrow_points_the_way_on_a_copy():
    person = Person("child", np.array([0, 0, 1.5]), gaze=np.array([1.0, 0, 0]))
    drawn = draw_overlay(BLACK, CAMERA, Snapshot(0, (person,)), {"child": "robot"})
    assert drawn[240, 330:400].any(axis=-1).all()
    assert not drawn[240, 200:310].any()
    assert not BLACK.any()


def test_what_cannot_be_projected_is_left_out():
    people = (Person("Zoë 子"), Person("lost", np.full(3, np.nan), gaze=np.ones(3)))
    targets = (
        Target("behind", np.array([0, 0, -1.0]), (1, 1)),
        Target("aside", np.array([1, 0, 1e-9]), (1, 1)),
    )
    drawn = draw_overlay(BLACK, CAMERA, Snapshot(0, people, targets), {})
    assert drawn[:100, :200].any()
    assert not drawn[100:].any()


def test_labels_of_a_crowd_in_a_corner_never_overlap():
    corner = CAMERA.unproject([5, 5])
    people = tuple(Person(f"person_{n}", corner * (1 + n / 100)) for n in range(12))
    canvas = Canvas(BLACK, CAMERA.project)
    draw_room(canvas, Snapshot(0, people, (Target("toy", corner, (0.1, 0.1)),)), {})
    covered = np.zeros(BLACK.shape[:2], int)
    for left, top, right, bottom in canvas.labels:
        covered[top : bottom + 1, left : right + 1] += 1
    assert (len(canvas.labels), covered.max()) == (3 + 12 + 1, 1)
