"""How people look and talk, as benchmarks/fit_habits.py fits it to the AMI meetings.

The AMI corpus (Carletta et al. 2005) is under CC BY 4.0.
"""

from typing import NamedTuple


class LookHabit(NamedTuple):
    weight: float
    """The odds that the next look goes to one target of this kind rather than elsewhere."""
    median_s: float
    log_sd: float


class TalkHabits(NamedTuple):
    turn_s: tuple[float, float]
    """The median, and the standard deviation of the logarithm."""
    gap_deciles_s: tuple[float, ...]
    """From a turn's end to the next one's start, at the middle of each tenth. Overlap is < 0."""
    keeps_floor: float
    interjection_s: tuple[float, float]
    interjections_per_s: float


# By the looker's part in the conversation as the look starts, then by the kind of target.
LOOKS = {
    "listening": {
        "speaker": LookHabit(6.85, 1.34, 1.01),
        "person": LookHabit(0.87, 0.8, 0.9),
        "object": LookHabit(1.75, 1.92, 1.12),
        "elsewhere": LookHabit(1.0, 1.0, 0.98),
    },
    "speaking": {
        "speaker": LookHabit(5.43, 1.15, 0.91),
        "person": LookHabit(2.3, 1.04, 0.94),
        "object": LookHabit(1.32, 1.57, 1.02),
        "elsewhere": LookHabit(1.0, 0.93, 1.03),
    },
    "silence": {
        "person": LookHabit(1.3, 1.01, 1.02),
        "object": LookHabit(1.25, 2.07, 1.17),
        "elsewhere": LookHabit(1.0, 1.82, 1.53),
    },
}
OBJECTS_IN_MEETINGS = 3

TALK = TalkHabits(
    turn_s=(2.54, 1.28),
    gap_deciles_s=(-1.73, -0.65, -0.16, 0.18, 0.41, 0.67, 1.01, 1.34, 1.83, 3.44),
    keeps_floor=0.26,
    interjection_s=(0.53, 0.89),
    interjections_per_s=0.092,
)
