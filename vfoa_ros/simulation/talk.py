"""Who speaks when."""

import numpy as np
from numpy.random import Generator

from vfoa_ros.simulation.habits import TALK
from vfoa_ros.simulation.signals import RATE_HZ, Flags, log_normal_frames


def conversation(rng: Generator, able: Flags) -> Flags:
    """Turns and interjections among those who are `able` (frames, speakers) to speak."""
    speaking = np.zeros_like(able)
    start, speaker = 0, -1
    while start < len(able):
        end = start + log_normal_frames(rng, *TALK.turn_s)
        ready = np.flatnonzero(able[start])
        if len(ready):
            if speaker not in ready or rng.random() > TALK.keeps_floor:
                speaker = _another(rng, ready.tolist(), speaker)
            speaking[start:end, speaker] = True
            for _ in range(rng.poisson(TALK.interjections_per_s * (end - start) / RATE_HZ)):
                cut_in = rng.integers(start, end)
                length = log_normal_frames(rng, *TALK.interjection_s)
                speaking[cut_in : cut_in + length, _another(rng, ready.tolist(), speaker)] = True
        gap_s = np.interp(rng.random(), np.arange(0.05, 1, 0.1), TALK.gap_deciles_s)
        start = max(start + 1, end + round(gap_s * RATE_HZ))
    return speaking & able


def _another(rng: Generator, ready: list[int], speaker: int) -> int:
    others = [index for index in ready if index != speaker] or ready
    return others[rng.integers(len(others))]
