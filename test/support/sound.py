"""A voice, made from a buzz and moving formants, so that tests need no recording."""

import numpy as np
from scipy.signal import lfilter

_VOWELS_HZ = [(730, 1090, 2440), (270, 2290, 3010), (530, 1840, 2480), (570, 840, 2410)]


def voice(seconds, rate=16000, seed=0):
    """Syllables at about five a second, within ±0.5."""
    rng = np.random.default_rng(seed)
    syllables = []
    while sum(map(len, syllables)) < seconds * rate:
        progress = np.linspace(0, 1, int(rate * rng.uniform(0.14, 0.28)))
        pitch_hz = rng.uniform(110, 160) * (1 + rng.uniform(-0.2, 0.2) * progress)
        sound = np.diff(np.floor(np.cumsum(pitch_hz) / rate), prepend=0)
        for formant_hz in _VOWELS_HZ[rng.integers(len(_VOWELS_HZ))]:
            radius, angle = np.exp(-np.pi * 90 / rate), 2 * np.pi * formant_hz / rate
            sound = lfilter([1], [1, -2 * radius * np.cos(angle), radius**2], sound)
        sound = (sound - sound.mean()) * np.sin(np.pi * progress) ** 0.7
        syllables.append(rng.uniform(0.25, 0.5) * sound / np.abs(sound).max())
    return np.concatenate(syllables)[: round(seconds * rate)]


def talk(seconds, start_s, end_s, rate=16000, seed=0):
    """Faint noise, with a voice from `start_s` to `end_s`."""
    samples = np.random.default_rng(seed).normal(0, 0.001, round(seconds * rate))
    spoken = voice(end_s - start_s, rate, seed)
    samples[round(start_s * rate) :][: len(spoken)] += spoken
    return samples
