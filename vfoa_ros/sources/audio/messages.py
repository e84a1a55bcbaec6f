"""The sound in ROS audio messages, from rclpy's and rosbags' alike."""

from typing import Any

import av
import numpy as np

from vfoa_ros.core.errors import InputError
from vfoa_ros.sources.audio.blocks import AudioBlock, samples_of

AUDIO_TYPES = (
    "audio_common_msgs/msg/AudioData",
    "audio_common_msgs/msg/AudioDataStamped",
    "naoqi_bridge_msgs/msg/AudioBuffer",
    "std_msgs/msg/Int16MultiArray",
    "std_msgs/msg/UInt8MultiArray",
)

# Plain samples may look like the start of an MP3 frame once, but not this often in a row.
_MP3_PROOF = 3


class AudioDecoder:
    """For one topic. Bytes are 16-bit little-endian samples, or MP3 as audio_capture defaults to.

    `sample_rate` and `channels` describe plain samples in a message that does not say so itself.
    """

    def __init__(self, sample_rate: int, channels: int) -> None:
        self._sample_rate = sample_rate
        self._channels = channels
        self._mp3_starts = 0
        self._mp3 = av.CodecContext.create("mp3", "r")

    def decode(self, message: Any, arrival_ns: int) -> AudioBlock | None:
        """The sound, taken to end as it arrives, or None if the message holds none yet."""
        data = memoryview(getattr(message, "audio", message).data)
        if hasattr(message, "frequency"):
            ros_1 = hasattr(message, "channelMap")
            channels = len(message.channelMap if ros_1 else message.channel_map)
            rate = int(message.frequency)
        else:
            rate, channels = self._sample_rate, self._channels
        if data.itemsize == 1 and self._is_mp3(data):
            return self._decode_mp3(data, arrival_ns)
        if not (rate and channels) or data.nbytes % (2 * channels):
            raise InputError(
                f"An audio message does not hold 16-bit samples of {channels} channels at "
                f"{rate} Hz. Check `channels` under `voices` in the scene."
            )
        return AudioBlock.ending_at(
            np.frombuffer(data, "<i2").reshape(-1, channels), rate, arrival_ns
        )

    def _is_mp3(self, data: memoryview) -> bool:
        if self._mp3_starts < _MP3_PROOF:
            # Eleven set bits, then any MPEG version, then layer III.
            starts = len(data) > 4 and data[0] == 0xFF and data[1] & 0xE6 == 0xE2
            self._mp3_starts = self._mp3_starts + 1 if starts else 0
        return self._mp3_starts >= _MP3_PROOF

    def _decode_mp3(self, data: memoryview, arrival_ns: int) -> AudioBlock | None:
        try:
            frames = [
                f for packet in self._mp3.parse(bytes(data)) for f in self._mp3.decode(packet)
            ]
        except av.FFmpegError:
            return None
        if not frames:
            return None
        channels = frames[-1].layout.nb_channels
        samples = [samples_of(frame) for frame in frames if frame.layout.nb_channels == channels]
        return AudioBlock.ending_at(np.concatenate(samples), frames[-1].sample_rate, arrival_ns)
