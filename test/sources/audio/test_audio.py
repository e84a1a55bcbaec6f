import array
import sys
from contextlib import suppress
from types import SimpleNamespace

import av
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.videos import write_video

from vfoa_ros.core.errors import InputError
from vfoa_ros.sources.audio.blocks import sound_track
from vfoa_ros.sources.audio.messages import AudioDecoder
from vfoa_ros.sources.audio.microphone import Microphone

STEREO = np.arange(3200, dtype="<i2").reshape(-1, 2)
BYTES = array.array("B", STEREO.tobytes())


@pytest.mark.parametrize(
    ("message", "settings"),
    [
        (SimpleNamespace(data=BYTES), (16000, 2)),
        (SimpleNamespace(audio=SimpleNamespace(data=np.asarray(BYTES))), (16000, 2)),
        (
            SimpleNamespace(
                data=array.array("h", STEREO.ravel()), frequency=16000, channel_map=[0, 2]
            ),
            (8000, 1),
        ),
    ],
    ids=["AudioData", "AudioDataStamped", "AudioBuffer"],
)
def test_a_message_ends_as_it_arrives(message, settings):
    samples, rate, stamp_ns = AudioDecoder(*settings).decode(message, 10**9)
    assert np.array_equal(samples, STEREO)
    assert (rate, stamp_ns) == (16000, 9 * 10**8)


def test_mp3_as_audio_capture_sends_by_default():
    encoder = av.CodecContext.create("libmp3lame", "w")
    encoder.sample_rate, encoder.layout, encoder.format = 32000, "mono", "fltp"
    tone = 0.5 * np.sin(2 * np.pi * 440 * np.arange(32000, dtype="f4") / 32000)
    frame = av.AudioFrame.from_ndarray(tone[None], "fltp", "mono")
    frame.sample_rate = 32000
    decoder = AudioDecoder(16000, 1)
    blocks = [decoder.decode(SimpleNamespace(data=bytes(p)), 0) for p in encoder.encode(frame)]
    samples = np.concatenate([block.samples[:, 0] for block in blocks[6:]])
    assert blocks[-1].sample_rate == 32000
    assert np.abs(np.fft.rfft(samples, 32000)).argmax() == 440
    assert samples.std() / 2**15 == pytest.approx(tone.std(), rel=0.1)


@given(st.lists(st.binary(max_size=40) | st.binary(max_size=300).map(b"\xff\xfb".__add__)))
def test_any_bytes_give_sound_or_a_message(messages):
    decoder = AudioDecoder(16000, 2)
    for data in messages:
        with suppress(InputError):
            block = decoder.decode(SimpleNamespace(data=data), 0)
            assert block is None or block.samples.ndim == 2


@pytest.mark.parametrize("channels", [1, 2, 8])
def test_a_sound_track_shares_the_clock_of_the_pictures(tmp_path, channels):
    sound = np.zeros((96000, channels))
    sound[72000:72100, -1] = 0.9
    blocks = list(sound_track(write_video(tmp_path / "v.mp4", [1000, 1040], sound=sound)))
    loudest = max(blocks, key=lambda block: block.samples[:, -1].max())
    click_s = loudest.stamp_ns / 1e9 + loudest.samples[:, -1].argmax() / loudest.sample_rate
    assert click_s == pytest.approx(0.5, abs=0.005)


class Stream:
    """sounddevice's InputStream, which reuses its buffer, and is inactive after a failure."""

    def __init__(self, callback, **_):
        self.callback, self.active = callback, False

    def start(self):
        self.active = True
        buffer = STEREO.copy()
        self.callback(buffer, len(buffer), None, None)
        buffer[:] = 0

    def close(self):
        self.active = False


def query_devices(device=None, kind=None):
    usb = {"name": "USB Audio", "max_input_channels": 2, "default_samplerate": 48000.0}
    if device not in (None, "USB"):
        raise ValueError(f"No input device matching {device!r}")
    return usb if kind else [usb]


@pytest.fixture
def streams(monkeypatch):
    opened = []
    module = SimpleNamespace(
        PortAudioError=RuntimeError,
        query_devices=query_devices,
        InputStream=lambda **settings: opened.append(Stream(**settings)) or opened[-1],
    )
    monkeypatch.setitem(sys.modules, "sounddevice", module)
    return opened


def test_a_microphone_that_fails_is_opened_again(streams):
    microphone = Microphone("USB", 2)
    (block,) = microphone.read()
    assert np.array_equal(block.samples, STEREO)
    assert microphone.read() == []
    streams[0].active = False
    assert len(microphone.read()) == 1


def test_an_unknown_microphone_lists_those_that_exist(streams):
    with pytest.raises(InputError, match=r"USB Audio \(2 channels\)"):
        Microphone("lapel", 1)


def test_without_sounddevice_the_message_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "sounddevice", None)
    with pytest.raises(InputError, match="pip install sounddevice"):
        Microphone("default", 1)


def test_a_nao_under_ros_1_names_its_channels_in_camel_case():
    message = SimpleNamespace(
        frequency=48000, channelMap=[0, 2, 3, 5], data=np.arange(8, dtype="<i2")
    )
    block = AudioDecoder(16000, 1).decode(message, 10**9)
    assert (block.sample_rate, block.samples.tolist()) == (48000, [[0, 1, 2, 3], [4, 5, 6, 7]])
