"""How long a frame lasts: until the next one, unless the recording has a hole there."""

import numpy as np

from vfoa_ros.attention.spans import Spans
from vfoa_ros.core.geometry import Array

SLACK_NS = 50_000
"""Absorbs the rounding of stamps, so that 12 frames at 30 Hz always make 400 ms."""

MAX_FRAME_NS = 500_000_000 + SLACK_NS
"""Frames further apart have a hole between them. The earlier lasts as long as the one before it."""

NOMINAL_FRAME_NS = 33_333_333
"""Stands in until an interval between frames has been seen."""


def frame_durations(time_s: Array) -> Array:
    """The seconds that each frame stands for."""
    intervals = np.diff(time_s, append=np.inf)
    whole = intervals <= MAX_FRAME_NS / 1e9
    latest_whole = np.maximum.accumulate(np.where(whole, np.arange(len(time_s)), -1))
    return np.where(latest_whole >= 0, intervals[latest_whole], NOMINAL_FRAME_NS / 1e9)


def frame_spans(time_s: Array) -> Spans:
    return np.column_stack([time_s, time_s + frame_durations(time_s)])
