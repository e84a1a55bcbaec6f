import pytest
from support.detections import CAMERA, Figure, drawn

from vfoa_ros.core.scene import Scene
from vfoa_ros.perception.detection.admission import is_person
from vfoa_ros.perception.detection.lookalikes import target_showing

BOX = (75, 35, 125, 85)


@pytest.mark.parametrize(
    ("figure", "expected"),
    [
        (Figure(110, v=100, height=9, has_face=False, score=0.78), False),
        (Figure(110, v=100, height=15, has_face=False, score=0.6), True),
        (Figure(250, height=9, has_face=False, score=0.6), True),
        (Figure(250, has_face=False, score=0.5, body_score=None), False),
    ],
    ids=["doll in hand", "infant on the lap", "far away", "faint and without a body"],
)
def test_who_is_believed_beside_an_adult(figure, expected):
    _, everyone = drawn([Figure(100), figure])
    assert is_person(everyone[1], everyone, 0.88, is_other_view=False) == expected


@pytest.mark.parametrize(
    ("name", "box", "figure", "is_nobody"),
    [
        ("screen", BOX, Figure(100, body_score=0.7), True),
        ("cartoon", BOX, Figure(100, body_score=None), True),
        ("screen", BOX, Figure(100), False),
        ("screen", BOX, Figure(100, has_face=False, body_score=0.7), False),
        ("screen", BOX, Figure(200, body_score=None), False),
        ("mat", (0, 0, 320, 180), Figure(100), False),
        ("robot", BOX, Figure(100, has_face=False), True),
    ],
)
def test_a_head_on_a_target_is_nobody_unless_its_body_is_in_front(name, box, figure, is_nobody):
    _, (seen,) = drawn([figure])
    shown_by = target_showing(seen, Scene(targets={name: {"box": box}}), CAMERA)
    assert shown_by == (name if is_nobody else None)
