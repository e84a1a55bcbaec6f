import os
import stat

import numpy as np
import pytest
from rosbags.rosbag2 import CompressionMode
from support.bags import PERIOD_NS, START_NS, color, depth, write_bag
from support.videos import marked_picture, write_video

from vfoa_ros.core.camera import Camera
from vfoa_ros.core.errors import InputError
from vfoa_ros.core.scene import Scene
from vfoa_ros.sources import video
from vfoa_ros.sources.opening import open_source
from vfoa_ros.sources.playback import Playback
from vfoa_ros.sources.video_writer import VideoWriter

JUMPS_S = [3.0, 0.0, 1.234, 99.0, 2.0, 1.96, 0.02, -1.0]


def numbered(count, first=0):
    return [np.full((32, 32, 3), 2 * n, np.uint8) for n in range(first, first + count)]


def clip(path, count=100, first=0):
    return write_video(path, range(500, 500 + 40 * count, 40), numbered(count, first), key_every=12)


def assert_jumps_agree_with_reading_through(path):
    frames = list(open_source(path))
    times_ns = np.array([frame.stamp_ns - frames[0].stamp_ns for frame in frames])
    with Playback(open_source(path), Scene()) as playback:
        for time_s in JUMPS_S:
            index = max(np.searchsorted(times_ns, round(time_s * 1e9) + 1000) - 1, 0)
            frame = playback.frame_at(time_s)
            assert frame.stamp_ns == times_ns[index]
            assert (frame.color == frames[index].color).all()
        stretch = [frame.stamp_ns for frame in playback.frames(times_ns[30] / 1e9)]
        assert stretch == times_ns[30:].tolist()


@pytest.mark.parametrize("suffix", [".mp4", ".mkv", ".ts", ".avi"])
def test_a_jump_in_a_video_gives_the_frame_that_the_analysis_has_then(tmp_path, suffix):
    assert_jumps_agree_with_reading_through(clip(tmp_path / f"v{suffix}"))


def test_joined_streams_whose_clock_starts_again(tmp_path):
    joined, second = clip(tmp_path / "a.ts", 60), clip(tmp_path / "b.ts", 60, first=60)
    joined.write_bytes(joined.read_bytes() + second.read_bytes())
    assert_jumps_agree_with_reading_through(joined)


def test_chapters(tmp_path):
    clip(tmp_path / "GH020042.MP4", 50, first=50)
    assert_jumps_agree_with_reading_through(clip(tmp_path / "GH010042.MP4", 50))


@pytest.mark.parametrize("clock_step_ns", [0, -2 * 10**9])
@pytest.mark.parametrize(
    "storage",
    [("MCAP",), ("SQLITE3",), ("ROS1",), ("SQLITE3", CompressionMode.FILE)],
)
def test_bags(tmp_path, storage, clock_step_ns):
    entries = [
        (topic, log_ns, make(n, stamp_ns=log_ns - 10**8 + clock_step_ns * (n > 20)))
        for n in range(100)
        for log_ns in [START_NS + n * PERIOD_NS]
        for topic, make in [("/color", color), ("/depth", depth)]
    ]
    path = write_bag(tmp_path / "bag", entries, *storage)
    assert_jumps_agree_with_reading_through(path)
    with Playback(open_source(path), Scene()) as playback:
        assert playback.duration_s == pytest.approx(3.3, abs=0.01)
        assert playback.frame_at(2.01).depth.values[0, 0] == 1060


def test_a_jump_decodes_only_from_a_key_frame(tmp_path, monkeypatch):
    with Playback(open_source(clip(tmp_path / "v.mp4")), Scene()) as playback:
        decoded, decode = [], video.VideoSource._decode
        monkeypatch.setattr(
            video.VideoSource, "_decode", lambda self, p: decoded.append(p) or decode(self, p)
        )
        playback.frame_at(3.5)
    assert len(decoded) < 20 + os.cpu_count()


def test_a_stretch_can_be_thinned(tmp_path):
    with Playback(open_source(clip(tmp_path / "v.mp4")), Scene()) as playback:
        times_s = [frame.stamp_ns / 1e9 for frame in playback.frames(1, 2, step_s=0.2)]
    assert times_s == pytest.approx([1, 1.2, 1.4, 1.6, 1.8, 2])


def test_frames_are_upright_as_the_scene_says(tmp_path):
    stored = np.ascontiguousarray(np.rot90(marked_picture()[:, ::-1]))
    scene = Scene(camera={"rotation_deg": 90, "mirrored": True})
    with Playback(open_source(write_video(tmp_path / "v.mp4", [0], [stored])), scene) as playback:
        assert np.abs(playback.frame_at(0).color.astype(int) - marked_picture()).mean() < 3


def test_a_bag_without_pictures_says_so(tmp_path):
    with pytest.raises(InputError, match="only depth"):
        Playback(open_source(write_bag(tmp_path / "b", [("/depth", 1, depth(0))])), Scene())


def test_a_live_video_survives_a_crash_and_a_restart_on_the_recordings_clock(tmp_path):
    lens = Camera(1280, 720, 600, 601, 630, 350, (0.1, 0, 0, 0), fisheye=True)
    with VideoWriter(tmp_path / "running.mp4", live=True) as writer:
        for number, picture in enumerate(numbered(80)):
            writer.write(picture, START_NS + 10**9 + number * 40_000_000)
        (tmp_path / "video.mp4").write_bytes((tmp_path / "running.mp4").read_bytes())
    with VideoWriter(tmp_path / "video_2.mp4", live=True) as writer:
        writer.write(marked_picture((1280, 720)), START_NS + 9 * 10**9, lens)
    with Playback(open_source(tmp_path / "video.mp4"), Scene(), START_NS) as playback:
        frames = list(playback.frames())
        assert playback.frame_at(3).color.mean() == pytest.approx(100, abs=2)
    assert len(frames) > 80 - 25
    assert (frames[0].stamp_ns, frames[-1].stamp_ns) == (10**9, 9 * 10**9)
    assert frames[-1].color.shape == (720, 1280, 3)
    assert frames[-1].camera == lens
    assert stat.S_IMODE((tmp_path / "video_2.mp4").stat().st_mode) == 0o600
