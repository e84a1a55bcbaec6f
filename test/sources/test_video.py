import itertools
import shutil
import threading
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.videos import marked_picture, write_video

from vfoa_ros.core import limits
from vfoa_ros.core.errors import InputError
from vfoa_ros.core.scene import Scene
from vfoa_ros.sources import source as source_module
from vfoa_ros.sources.opening import open_source

EVEN_MS = list(range(0, 400, 40))


def noisy_video(path, frames=50, **options):
    rng = np.random.default_rng(0)
    pictures = [rng.integers(0, 255, (32, 32, 3), np.uint8) for _ in range(frames)]
    return write_video(path, range(0, 40 * frames, 40), pictures, **options)


@pytest.mark.parametrize("suffix", [".mp4", ".mkv", ".ts"])
def test_uneven_frames_keep_their_times_counted_from_the_first(tmp_path, suffix):
    times_ms = [500, 540, 560, 700, 740, 2740, 2780]
    source = open_source(write_video(tmp_path / f"vidéo: 1{suffix}", times_ms))
    assert [frame.stamp_ns for frame in source] == [(t - 500) * 10**6 for t in times_ms]
    assert source.warnings == []


def test_an_avi_whose_pictures_are_stored_out_of_order_is_on_time(tmp_path):
    frames = open_source(write_video(tmp_path / "v.avi", EVEN_MS))
    assert [frame.stamp_ns for frame in frames] == [time_ms * 10**6 for time_ms in EVEN_MS]


@pytest.mark.parametrize("degrees", [0, 90, 180, -90])
def test_a_phone_video_comes_out_upright(tmp_path, degrees):
    stored = np.ascontiguousarray(np.rot90(marked_picture(), -degrees // 90))
    frame, *_ = open_source(write_video(tmp_path / "v.mp4", EVEN_MS, [stored] * 10, degrees))
    assert (frame.camera.width, frame.camera.height) == (96, 64)
    assert np.abs(frame.color.astype(int) - marked_picture()).mean() < 3


def test_wide_pixels_become_square(tmp_path):
    frame, *_ = open_source(write_video(tmp_path / "v.mp4", EVEN_MS, aspect=Fraction(4, 3)))
    assert frame.color.shape == (64, 128, 3)


def test_a_change_of_size_keeps_the_field_of_view_and_the_time_rising(tmp_path):
    small = write_video(tmp_path / "a.ts", EVEN_MS)
    large = write_video(tmp_path / "b.ts", EVEN_MS, [marked_picture((192, 128))] * 10)
    small.write_bytes(small.read_bytes() + large.read_bytes())
    frames = list(open_source(small, hfov_deg=90))
    assert (frames[0].camera.fx, frames[-1].camera.fx) == pytest.approx((48, 96))
    assert np.diff([frame.stamp_ns for frame in frames]) == pytest.approx(40e6, rel=0.1)


def test_the_option_outranks_the_scenes_field_of_view(tmp_path):
    path, scene = write_video(tmp_path / "v.mp4", [0]), Scene(camera={"hfov_deg": 90})
    assert next(iter(open_source(path, scene))).camera.fx == pytest.approx(48)
    assert next(iter(open_source(path, scene, 60))).camera.fx == pytest.approx(48 * 3**0.5)


@pytest.mark.parametrize(
    ("name", "options"), [("v.mkv", None), ("v.mp4", {"movflags": "faststart"})]
)
def test_a_cut_video_is_read_up_to_the_cut_and_says_so(tmp_path, name, options):
    path = noisy_video(tmp_path / name, options=options)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    source = open_source(path)
    assert 15 < len(list(source)) < 30
    assert any("cut short" in warning for warning in source.warnings)


def test_sound_that_outlasts_the_picture_is_no_cut(tmp_path):
    source = open_source(write_video(tmp_path / "v.mkv", EVEN_MS, sound=np.zeros((96000, 1))))
    assert len(list(source)) == 10
    assert source.warnings == []


def test_an_mp4_without_its_index_is_explained(tmp_path):
    path = noisy_video(tmp_path / "v.mp4")
    path.write_bytes(path.read_bytes()[:20000])
    with pytest.raises(InputError, match="copied whole"):
        open_source(path)


@pytest.fixture(scope="module", params=["v.mkv", "v.mp4"])
def intact(request, tmp_path_factory):
    return noisy_video(tmp_path_factory.mktemp("video") / request.param, frames=6)


@given(changes=st.lists(st.tuples(st.floats(0, 0.999), st.integers(0, 255)), max_size=20))
def test_damage_gives_rising_frames_or_a_message(intact, changes):
    data = bytearray(intact.read_bytes())
    for place, value in changes:
        data[int(place * len(data))] = value
    damaged = intact.with_stem("damaged")
    damaged.write_bytes(data)
    try:
        stamps = [frame.stamp_ns for frame in open_source(damaged)]
    except InputError:
        return
    assert stamps
    assert all(a < b for a, b in itertools.pairwise(stamps))


@pytest.mark.parametrize(
    ("limit", "text"), [("MAX_IMAGE_PIXELS", "96x64"), ("MAX_DURATION_S", "hours")]
)
def test_limits_are_checked_on_opening(tmp_path, monkeypatch, limit, text):
    monkeypatch.setattr(source_module if limit == "MAX_DURATION_S" else limits, limit, 0.1)
    with pytest.raises(InputError, match=text):
        open_source(write_video(tmp_path / "v.mp4", EVEN_MS))


def test_a_playlist_is_not_followed(tmp_path):
    write_video(tmp_path / "other.mp4", EVEN_MS)
    (tmp_path / "list.mp4").write_text("ffconcat version 1.0\nfile other.mp4\n")
    with pytest.raises(InputError, match="not a video"):
        open_source(tmp_path / "list.mp4")


def test_leaving_early_ends_the_thread(tmp_path):
    before = threading.active_count()
    with open_source(noisy_video(tmp_path / "v.mp4")) as source:
        frames = iter(source)
        next(frames)
    assert threading.active_count() == before
    assert list(frames) == []


def test_real_clips_are_read_whole(data, tmp_path):
    source = open_source(shutil.copy(data / "video/nobody.mp4", tmp_path / "子.mp4"))
    assert len(list(source)) == 95
    assert source.warnings == []
