"""Frames of an Azure Kinect's .mkv recording, without the SDK or a GPU."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
from av.container import InputContainer
from av.stream import Stream
from av.video.frame import VideoFrame

from vfoa_ros.core.camera import Camera
from vfoa_ros.core.errors import InputError
from vfoa_ros.core.frame import Depth
from vfoa_ros.core.pairing import COLOR_DEPTH_TOLERANCE_NS, OptionalPairer
from vfoa_ros.sources.kinect.calibration import KinectCalibration
from vfoa_ros.sources.kinect.depth import DepthRegistration, Level
from vfoa_ros.sources.media_file import packets, ticks_ns
from vfoa_ros.sources.video import Capture, VideoSource

_IMU_SAMPLE = np.dtype(
    [("ns", "<u8"), ("acceleration", "<f4", 3), ("gyro_ns", "<u8"), ("rotation", "<f4", 3)]
)


def is_kinect_recording(container: InputContainer) -> bool:
    return _calibration_json(container) is not None


class KinectRecordingSource(VideoSource):
    def __init__(self, path: Path, container: InputContainer) -> None:
        try:
            self._calibration = KinectCalibration.from_json(_calibration_json(container) or b"")
            if _track(container, "COLOR") is None:
                raise InputError(f"{path} has no colour track. Record with k4arecorder -c 720p.")
        except InputError:
            container.close()
            raise
        super().__init__(path, container)
        self._registration: DepthRegistration | None = None

    def _camera(self, width: int, height: int) -> Camera:
        return self._calibration.color_camera(width, height)

    def _captures(self) -> Iterator[Capture]:
        depth, imu = _track(self._container, "DEPTH"), _track(self._container, "IMU")
        delay = self._container.metadata.get("K4A_DEPTH_DELAY_NS", "0")
        delay_ns = int(delay) if delay.removeprefix("-").isdecimal() else 0
        level, imu_samples = Level(self._calibration), bytearray()
        pairs: list[tuple[VideoFrame, VideoFrame | None]] = []
        pairer: OptionalPairer[VideoFrame, VideoFrame] = OptionalPairer(
            lambda *pair: pairs.append(pair), COLOR_DEPTH_TOLERANCE_NS
        )

        def ready() -> Iterator[Capture]:
            while pairs:
                level.add(np.frombuffer(bytes(imu_samples), _IMU_SAMPLE)["acceleration"])
                imu_samples.clear()
                color, readings = pairs.pop(0)
                yield Capture(color, partial(self._registered, readings, color), level.up)

        streams = [stream for stream in (self._stream, depth, imu) if stream is not None]
        for packet in packets(self._container, streams, self._warn_damaged):
            if packet.stream is imu:
                if packet.size and packet.size % _IMU_SAMPLE.itemsize == 0:
                    imu_samples += bytes(packet)
                continue
            for picture in self._decode(packet):
                stamp_ns = ticks_ns(picture.pts or 0, packet.stream)
                if packet.stream is depth:
                    pairer.add_second(stamp_ns - delay_ns, picture)
                else:
                    pairer.add_first(stamp_ns, picture)
            yield from ready()
        pairer.flush()
        yield from ready()

    def _registered(self, readings: VideoFrame | None, color: VideoFrame) -> Depth | None:
        if readings is None:
            return None
        if not readings.format.name.startswith("gray16"):
            self.warn("The depth track is not 16-bit, so distances come from face size.")
            return None
        if self._registration is None:
            camera = self._camera(color.width, color.height)
            size = readings.width, readings.height
            self._registration = DepthRegistration(self._calibration, size, camera)
        return self._registration.register(readings.to_ndarray())


def _calibration_json(container: InputContainer) -> bytes | None:
    for attachment in container.streams.attachments:
        if attachment.name == "calibration.json":
            return attachment.data
    return None


def _track(container: InputContainer, title: str) -> Stream | None:
    return next((s for s in container.streams if s.metadata.get("title") == title), None)
