import socket
from pathlib import Path

import cv2
import numpy as np
import pytest
from support.videos import write_video

from vfoa_ros.core.errors import InputError
from vfoa_ros.sources import source as source_module
from vfoa_ros.sources.opening import open_source


@pytest.mark.parametrize("form", [str, Path])
@pytest.mark.parametrize("scheme", ["http", "rtsp", "TCP"])
def test_a_url_is_refused_without_being_opened(scheme, form):
    with socket.create_server(("127.0.0.1", 0)) as server:
        with pytest.raises(InputError, match="URL"):
            open_source(form(f"{scheme}://127.0.0.1:{server.getsockname()[1]}/video.mp4"))
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("notes.txt", "not a video"),
        ("face.JPG", "vfoa faces"),
        ("old.bag", "not a ROS 1 bag"),
        ("x.mcap", "not an MCAP"),
        ("x.db3", "not a rosbag"),
    ],
)
def test_a_file_of_another_kind_is_named(tmp_path, name, text):
    (tmp_path / name).write_text("Some words that are long enough. " * 40)
    with pytest.raises(InputError, match=text):
        open_source(tmp_path / name)


def test_a_missing_file_lists_what_a_source_can_be():
    with pytest.raises(InputError, match=r"kinnect does not exist.*kinect.*realsense"):
        open_source("kinnect")


def test_a_missing_webcam_offers_the_simulator(capfd):
    with pytest.raises(InputError, match="source:=sim"):
        open_source("/dev/video987")
    assert capfd.readouterr().err == ""


def test_a_webcam_that_stops_is_opened_again(tmp_path, monkeypatch):
    """OpenCV's own capture of a file stands in for a device that fails after three frames."""
    clip, capture = write_video(tmp_path / "v.mp4", [0, 40, 80]), cv2.VideoCapture
    monkeypatch.setattr(cv2, "VideoCapture", lambda *_: capture(str(clip)))
    monkeypatch.setattr(source_module, "_RETRY_S", 0.01)
    with open_source("webcam") as source:
        stamps = [frame.stamp_ns for frame, _ in zip(source, range(8), strict=False)]
    assert source.live
    assert len(stamps) == 8
    assert (np.diff(stamps) > 0).all()
    assert "stopped sending" in source.warnings[0]
