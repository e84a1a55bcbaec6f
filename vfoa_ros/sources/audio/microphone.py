"""Sound from an input device, through sounddevice. It is never stored."""

import importlib
import time
from collections import deque
from contextlib import suppress
from typing import Any

from numpy.typing import NDArray

from vfoa_ros.core.errors import InputError
from vfoa_ros.sources.audio.blocks import AudioBlock

_BLOCK_S = 0.032
_BLOCKS_KEPT = 64
_RETRY_S = 1.0


class Microphone:
    """`device` is `default`, or part of a name that `python -m sounddevice` lists."""

    def __init__(self, device: str, channels: int) -> None:
        try:
            self._sounddevice = importlib.import_module("sounddevice")
        except (ImportError, OSError) as error:
            raise InputError(
                f"A microphone needs sounddevice and PortAudio ({error}). Run: pip install "
                "sounddevice, and on Linux: sudo apt install libportaudio2"
            ) from None
        self._device = None if device == "default" else device
        self._channels = channels
        self._blocks: deque[AudioBlock] = deque(maxlen=_BLOCKS_KEPT)
        self._retry_at = 0.0
        try:
            self._open()
        except (ValueError, self._sounddevice.PortAudioError) as error:
            inputs = [
                f"{found['name']} ({found['max_input_channels']} channels)"
                for found in self._sounddevice.query_devices()
                if found["max_input_channels"]
            ]
            raise InputError(
                f"The microphone '{device}' cannot be opened with {channels} channels ({error}). "
                f"This machine has: {', '.join(inputs) or 'none'}."
            ) from None

    def read(self) -> list[AudioBlock]:
        """What was heard since the last call, on the system clock. Reopens a device that failed."""
        if not self._stream.active and time.monotonic() > self._retry_at:
            self._retry_at = time.monotonic() + _RETRY_S
            with suppress(ValueError, self._sounddevice.PortAudioError):
                self.close()
                self._open()
        return [self._blocks.popleft() for _ in range(len(self._blocks))]

    def close(self) -> None:
        self._stream.close()

    def _open(self) -> None:
        rate = round(self._sounddevice.query_devices(self._device, "input")["default_samplerate"])

        def keep(samples: NDArray[Any], *_: object) -> None:
            self._blocks.append(AudioBlock.ending_at(samples.copy(), rate, time.time_ns()))

        self._stream = self._sounddevice.InputStream(
            samplerate=rate,
            blocksize=round(rate * _BLOCK_S),
            device=self._device,
            channels=self._channels,
            dtype="int16",
            callback=keep,
        )
        self._stream.start()
