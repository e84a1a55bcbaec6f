import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from vfoa_ros.perception.pixels import cut_out, cut_square, cut_whole_pixels

NOISE = np.random.default_rng(0).integers(0, 256, (96, 128, 3), np.uint8)
centres = st.tuples(st.floats(-200, 300), st.floats(-200, 300)).map(np.array)
scales = st.floats(0.2, 40)


@given(st.floats(100, 150), st.floats(100, 150), st.floats(0.3, 9))
def test_each_pixel_comes_from_where_it_should(u, v, scale):
    rows, columns = np.mgrid[:256, :256].astype(np.uint8)
    picture = cut_out(np.dstack([columns, rows, rows]), np.array([u, v]), scale, (16, 8))
    np.testing.assert_allclose(picture[0, :, 0], u + scale * (np.arange(16) - 7.5), atol=2)
    np.testing.assert_allclose(picture[:, 0, 1], v + scale * (np.arange(8) - 3.5), atol=2)


def views(image):
    """The same BGR image, laid out in memory as drivers and mirrored cameras leave it."""
    alpha = image[..., :1]
    yield image[..., ::-1].copy()[..., ::-1]
    yield np.dstack([image, alpha])[..., :3]
    yield np.dstack([image[..., ::-1], alpha])[..., 2::-1]
    yield np.dstack([alpha, image])[..., 1:]
    yield np.dstack([image, alpha])[:, ::-1].copy()[:, ::-1, :3]
    yield np.hstack([image, image[:, :3]])[:, :-3]
    yield image[::-1].copy()[::-1]


@given(centres, scales)
def test_the_layout_in_memory_makes_no_difference(centre, scale):
    expected = cut_out(NOISE, centre, scale, (20, 12))
    for view in views(NOISE):
        np.testing.assert_array_equal(cut_out(view, centre, scale, (20, 12)), expected)


@given(centres, scales)
def test_a_mirrored_image_gives_a_mirrored_picture(centre, scale):
    mirrored = cut_out(NOISE[:, ::-1], np.array([127 - centre[0], centre[1]]), scale, (20, 12))
    np.testing.assert_allclose(
        mirrored[:, ::-1], cut_out(NOISE, centre, scale, (20, 12)) * 1.0, atol=9
    )


@pytest.mark.parametrize("shape", [(1, 1, 3), (3, 500, 3), (500, 2, 3)])
def test_slivers_of_images_can_be_cut(shape):
    assert (cut_out(np.full(shape, 7, np.uint8), np.zeros(2), 30, (8, 8)) == 7).all()


@given(st.floats(0, 255), st.floats(0, 255), st.floats(4, 300))
def test_whole_pixels_come_from_the_window_that_is_stated(u, v, side):
    rows, columns = np.mgrid[:256, :256].astype(np.uint8)
    image = np.dstack([columns, rows, rows])
    square, (left, top, side) = cut_whole_pixels(image, np.array([u, v]), side, 64)
    steps = (np.arange(len(square)) + 0.5) * side / len(square)
    assert 32 <= len(square) <= 64 or side == len(square)
    # The edge is repeated from the first whole block, whose middle is up to 1.5 blocks inside.
    reach = 1.5 * side / len(square)
    np.testing.assert_allclose(square[0, :, 0], (left + steps).clip(0, 255), atol=reach)
    np.testing.assert_allclose(square[:, 0, 1], (top + steps).clip(0, 255), atol=reach)
    np.testing.assert_allclose((left + side / 2, top + side / 2), (u, v), atol=0.51)


def test_a_window_turned_clockwise_shows_the_image_turned_back():
    centre = np.array([63.5, 47.5])
    turned = cut_square(NOISE, centre, 1, 20, np.pi / 2)
    np.testing.assert_array_equal(turned, np.rot90(cut_square(NOISE, centre, 1, 20, 0)))
