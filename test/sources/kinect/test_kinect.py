import sys
import threading
import time
from fractions import Fraction
from itertools import islice

import av
import numpy as np
import pytest
from support.kinect import CALIBRATION, UP, WALL_MM, Kinect

from vfoa_ros.core.errors import InputError
from vfoa_ros.sources import source as source_module
from vfoa_ros.sources.kinect import device as kinect_module
from vfoa_ros.sources.kinect.calibration import KinectCalibration
from vfoa_ros.sources.kinect.depth import DepthRegistration, Level
from vfoa_ros.sources.opening import open_source

# From libk4a 1.4 on the sample recording: a depth pixel and its reading in millimetres, then the
# colour pixel and the depth there.
LIBK4A = [
    (130, 83, 851, 329.52, 42.19, 897.37),
    (22, 299, 614, 157.55, 346.43, 621.43),
    (341, 173, 2030, 639.5, 199.73, 2089.96),
    (530, 105, 2057, 901.92, 80.82, 2153.11),
    (621, 299, 1813, 1032.85, 348.63, 1828.3),
    (466, 456, 1446, 799.37, 558.94, 1417.18),
]


@pytest.fixture
def kinect(monkeypatch):
    device = Kinect()
    monkeypatch.setitem(sys.modules, "pyk4a", device.pyk4a())
    monkeypatch.setattr(source_module, "_RETRY_S", 0.02)
    return device


def test_without_the_sdk_the_message_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "pyk4a", None)
    with pytest.raises(InputError, match=r"libk4a.*pip install pyk4a.*source:=sim.*--source sim"):
        open_source("kinect")


def test_without_the_device_the_message_offers_the_simulator(kinect):
    kinect.unplug()
    with pytest.raises(InputError, match=r"USB 3.*source:=sim"):
        open_source("kinect")


@pytest.mark.parametrize("host_clock", [time.perf_counter_ns, time.time_ns])
def test_frames_have_intrinsics_depth_tilt_and_system_time(kinect, host_clock):
    kinect.host_clock = host_clock
    started_ns = time.time_ns()
    with open_source("kinect") as source:
        *_, frame = islice(source, 4)
    assert started_ns < frame.stamp_ns < time.time_ns() + 10**7
    assert frame.color.shape == (720, 1280, 3)
    assert (frame.camera.fx, frame.camera.fy, frame.camera.cy) == pytest.approx(
        (614.4, 614.4, 359.5)
    )
    assert frame.depth.values[180, 320] * frame.depth.metres_per_unit == pytest.approx(2.004)
    assert frame.up == pytest.approx(UP)
    assert not kinect.handles[0].opened


def test_frames_resume_after_an_unplug(kinect):
    with open_source("kinect") as source:
        frames = iter(source)
        before = next(frames)
        kinect.unplug()
        threading.Timer(0.2, setattr, [kinect, "plugged", True]).start()
        *_, after = islice(frames, 4)
    assert after.stamp_ns - before.stamp_ns > 2e8
    assert len(kinect.handles) == 2
    assert "stopped sending" in source.warnings[0]


def test_a_silent_device_is_started_anew_until_the_source_closes(kinect, monkeypatch):
    monkeypatch.setattr(kinect_module, "_SILENCE_MS", 1)
    kinect.sending = False
    source = open_source("kinect")

    def close_after_a_restart():
        while len(kinect.handles) < 2:
            time.sleep(0.01)
        source.close()

    closer = threading.Thread(target=close_after_a_restart, daemon=True)
    closer.start()
    assert list(source) == []
    closer.join()
    assert not any(handle.opened for handle in kinect.handles)


def test_a_knock_does_not_tilt_the_room():
    level = Level(KinectCalibration.from_json(CALIBRATION))
    level.add([[0, 0, 0], [np.nan] * 3])
    assert level.up is None
    level.add([[0, 0, -9.81], [30, 0, -9.81]])
    assert level.up == pytest.approx([0, -1, 0])


@pytest.mark.parametrize("size", [(320, 288), (640, 576), (512, 512), (1024, 1024)])
def test_a_near_thing_hides_the_wall_and_casts_a_shadow(size):
    calibration = KinectCalibration.from_json(CALIBRATION)
    registration = DepthRegistration(calibration, size, calibration.color_camera(2048, 1536))
    readings = np.full(size[::-1], WALL_MM, np.uint16)
    left, right = (
        round(calibration.depth_camera(*size).project([x, 0, 0.5])[0]) for x in (-0.1, 0.1)
    )
    readings[:, left:right] = 500
    values = registration.register(readings).values

    def seen_mm(x):
        column, row = registration.camera.project([x - 0.032, 0, 0.504]).round().astype(int)
        return values[row, column]

    assert [seen_mm(x) for x in (-0.11, -0.09, 0.09, 0.11, 0.14)] == [2004, 504, 504, 0, 2004]


def write_recording(path, calibration=CALIBRATION, titles=("COLOR", "DEPTH"), delay_ms=20):
    """Six captures whose depth counts up, with the depth of the third missing."""
    with av.open(str(path), "w") as container:
        container.metadata["K4A_DEPTH_DELAY_NS"] = str(delay_ms * 10**6)
        streams = [container.add_stream("ffv1", rate=30) for _ in titles]
        for stream, title, form in zip(streams, titles, ["yuv420p", "gray16le"], strict=False):
            (
                stream.codec_context.width,
                stream.codec_context.height,
                stream.codec_context.pix_fmt,
            ) = 320, 288, form
            stream.metadata["title"] = title
            stream.codec_context.time_base = Fraction(1, 1000)
        container.add_attachment(
            "calibration.json", "application/octet-stream", calibration.encode()
        )
        for number in range(6):
            frames = [
                av.VideoFrame.from_ndarray(np.zeros((288, 320, 3), np.uint8), "bgr24"),
                av.VideoFrame.from_ndarray(
                    np.full((288, 320), 1000 + number, np.uint16), "gray16le"
                ),
            ]
            for index, (stream, frame) in enumerate(zip(streams, frames, strict=False)):
                frame.pts, frame.time_base = 33 * number + index * delay_ms, Fraction(1, 1000)
                if (number, index) != (2, 1):
                    container.mux(stream.encode(frame))
    return path


def test_a_recording_pairs_each_picture_with_its_own_depth(tmp_path):
    frames = open_source(write_recording(tmp_path / "r.mkv"))
    assert [f.depth and f.depth.values[144, 160] for f in frames] == [
        1004,
        1005,
        None,
        1007,
        1008,
        1009,
    ]


def test_a_recording_without_depth_still_has_intrinsics(tmp_path):
    frames = open_source(write_recording(tmp_path / "r.mkv", titles=["COLOR"]))
    assert [(frame.depth, frame.camera.fx) for frame in frames] == [(None, 153.6)] * 6


@pytest.mark.parametrize(
    ("fault", "text"), [({"calibration": "{}"}, "calibration"), ({"titles": ["IR"]}, "colour")]
)
def test_an_unusable_recording_is_explained(tmp_path, fault, text):
    with pytest.raises(InputError, match=text):
        open_source(write_recording(tmp_path / "r.mkv", **fault))


def test_the_real_recording_agrees_with_libk4a(data):
    source = open_source(data / "rgbd/azure_kinect.mkv")
    (frame,) = source
    camera = frame.camera
    intrinsics = camera.fx, camera.fy, camera.cx, camera.cy
    assert intrinsics == pytest.approx((611.7953, 611.9270, 639.3043, 365.8529), abs=1e-3)
    assert source.warnings == []
    with av.open(str(data / "rgbd/azure_kinect.mkv")) as container:
        calibration = KinectCalibration.from_json(container.streams.attachments[0].data)
    registration = DepthRegistration(calibration, (640, 576), camera)
    for u, v, reading, color_u, color_v, z in LIBK4A:
        alone = np.zeros((576, 640), np.uint16)
        alone[v, u] = reading
        values = registration.register(alone).values
        ((row, column),) = np.argwhere(values)
        assert (2 * column + 0.5, 2 * row + 0.5) == pytest.approx((color_u, color_v), abs=1.2)
        assert values[row, column] == pytest.approx(z, abs=0.6)
        assert frame.depth.values[row, column] == pytest.approx(z, rel=0.02)


def test_the_real_recordings_walls_stand_upright(data):
    (frame,) = open_source(data / "rgbd/azure_kinect.mkv")
    for left, top, right, bottom in [(300, 100, 480, 340), (620, 60, 700, 380)]:
        rows, columns = np.mgrid[top:bottom:4, left:right:4].reshape(2, -1)
        z = frame.depth.values[rows // 2, columns // 2]
        points = (frame.camera.unproject(np.c_[columns, rows]) * z[:, None])[z > 0]
        normal = np.linalg.svd(points - points.mean(axis=0), full_matrices=False)[2][2]
        assert abs(normal @ frame.up) < np.sin(np.radians(3))
