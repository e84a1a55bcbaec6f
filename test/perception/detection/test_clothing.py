import numpy as np
import pytest

from vfoa_ros.perception.detection.clothing import difference, outfit, share_of

CLOTH = {
    "red": (40, 35, 190),
    "orange": (20, 120, 240),
    "yellow": (60, 210, 225),
    "green": (70, 140, 60),
    "blue": (160, 90, 40),
    "purple": (140, 50, 110),
    "pink": (190, 140, 240),
}
SKIN_AND_GREYS = [(170, 195, 240), (110, 145, 200), (55, 75, 120), (20, 20, 24), (235, 240, 240)]


def dressed(colors):
    return outfit(colors, colors)


def cloth(bgr, light=1.0):
    folds = np.linspace(0.8, 1.0, 50)[:, None]
    return (np.array(bgr) * folds * light).astype(np.uint8)


@pytest.mark.parametrize("name", CLOTH)
def test_a_colour_has_one_name_and_skin_has_none(name):
    assert [other for other, bgr in CLOTH.items() if share_of(name, cloth(bgr)) > 0] == [name]
    assert not any(share_of(name, cloth(bgr)) for bgr in SKIN_AND_GREYS)


@pytest.mark.parametrize("name", CLOTH)
def test_dimmer_light_matters_less_than_other_clothes(name):
    own = dressed(cloth(CLOTH[name]))
    assert difference(own, dressed(cloth(CLOTH[name], light=0.8))) < 0.22
    others = [dressed(cloth(bgr)) for other, bgr in CLOTH.items() if other != name]
    assert min(difference(own, other) for other in others) > 0.5
