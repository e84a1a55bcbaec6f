from contextlib import closing
from itertools import zip_longest

import pytest
from support.reviews import SCENE, clock_video

from vfoa_ros.pages.review.footage import Footage, SeparateVideo
from vfoa_ros.study.inputs.loaded import Origin


@pytest.fixture(scope="module")
def video(tmp_path_factory):
    return clock_video(tmp_path_factory.mktemp("footage") / "session.mp4")


def footage_of(path, video=None, folder=None):
    return closing(Footage(folder or path.parent, Origin(path=str(path)), SCENE, video))


def shown_s(picture):
    return pytest.approx(picture.frame.color[0, :, 0].argmax() / 10)


@pytest.mark.parametrize("offset_s", [0, 4, -4])
def test_a_separate_video_is_shifted_by_its_offset_and_marks_nobody(video, tmp_path, offset_s):
    with footage_of(tmp_path / "frames.csv", SeparateVideo(video, offset_s)) as footage:
        pictures = list(footage.pictures(8, 9, 0.2))
        assert [picture.time_s for picture in pictures] == pytest.approx([8, 8.2, 8.4, 8.6, 8.8, 9])
        assert all(picture.time_s + offset_s == shown_s(picture) for picture in pictures)
        assert not footage.marks_people
        for outside_s in (-3, 22):
            assert not list(footage.pictures(outside_s - offset_s, outside_s - offset_s + 1, 0.2))


@pytest.mark.parametrize("step_s", [0.05, 0.2, 3])
def test_two_readers_do_not_disturb_each_other(video, step_s):
    with footage_of(video) as footage:
        stretches = [(1, 1 + 4 * step_s), (7, 7 + 4 * step_s)]
        alone = [[p.time_s for p in footage.pictures(*stretch, step_s)] for stretch in stretches]
        in_turn = zip_longest(*(footage.pictures(*stretch, step_s) for stretch in stretches))
        assert [[p.time_s for p in own] for own in zip(*in_turn, strict=True)] == alone
    assert len(alone[0]) == len(set(alone[0])) >= 3


def test_a_moved_video_is_found_in_the_folder_or_said_to_be_missing(video, tmp_path):
    moved = tmp_path / "old" / video.name
    with footage_of(moved, folder=video.parent) as footage:
        assert footage.has_pictures
    with footage_of(moved, SeparateVideo(video), tmp_path) as footage:
        assert footage.marks_people
    with footage_of(moved, folder=tmp_path) as footage:
        assert not footage.has_pictures
        assert f"{moved} is no longer there" in footage.note
