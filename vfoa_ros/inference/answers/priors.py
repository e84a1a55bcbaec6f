"""The constants of the answer model. docs/answers.md has its equations and how these were set."""

from dataclasses import dataclass

USABLE_RANGE = 0.25
"""A share whose 90% range is wider than this is too uncertain to use."""
MOST_ANSWERS_ADVISED = 60


@dataclass(frozen=True)
class AnswerPriors:
    # Errors that return whenever a moment is alike. Spreads are the person's standard deviations.
    pose_variance: float = 0.3
    gaze_spreads: float = 2.2
    place_spreads: float = 1.5
    lost_scale: float = 1.5
    probability_scale: float = 1.5
    confusion_variance: float = 0.13
    """Shared by moments with like probabilities, as when two targets are taken for each other."""
    confusion_scale: float = 0.43

    # Errors that end with the look: after this time, travel of the gaze, or switches of target.
    look_variance: float = 0.35
    look_s: float = 300.0
    look_spreads: float = 7.0
    look_switches: float = 2.0

    # How much of the error lasts depends on the room.
    rough_deg: float = 6.0
    """The error of gaze and geometry at which a room's roughness is one half."""
    usual_roughness: float = 0.9
    """That for which the variances above hold."""
    lasting_doubt: float = 1.25
    """The standard deviation of the log of their weight."""
    unseen_doubt: float = 0.4
    """How far a time out of sight departs from the moments before and after it."""

    # Answers and questions.
    answer_variance: float = 0.01
    wrong_answer_rate: float = 0.05
    least_expected: float = 0.02
    """The probability of an answer, however sure the model is of another."""
    close_call_power: float = 1.5
    least_doubt: float = 0.15
    """Keeps some questions on moments about which the estimator is sure, and may be wrong."""
    lesson_ridge: float = 20.0
    """The precision of each weight that a study's other sessions teach."""

    # Ranges.
    range_scale: float = 1.25
    least_variance: float = 0.05
    """Of a frame's focus, however sure the estimator is."""
    unaided_variance: float = 0.1
    """Of the mean error over a long time before any answer, in the roughest room."""


PRIORS = AnswerPriors()
