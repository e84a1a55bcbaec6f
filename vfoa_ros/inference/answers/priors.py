"""The constants of the answer model. docs/answers.md has its equations and how these were set."""

from dataclasses import dataclass


@dataclass(frozen=True)
class AnswerPriors:
    # Variances of the three kinds of error in an estimator's probabilities.
    pose_variance: float = 0.3
    """Shared by moments with a like gaze and head position."""
    look_variance: float = 0.35
    """Shared within one look."""
    confusion_variance: float = 0.1
    """Shared by moments with like probabilities, as when two targets are taken for each other."""

    # Length scales. Those in spreads are multiples of this person's own standard deviation.
    gaze_spreads: float = 1.9
    place_spreads: float = 1.6
    lost_scale: float = 1.5
    probability_scale: float = 1.2
    confusion_width: float = 0.3
    look_s: float = 60.0
    look_switches: float = 3.0
    look_spreads: float = 6.5
    """A look is over once the gaze has travelled this far."""

    answer_variance: float = 0.01
    wrong_answer_rate: float = 0.05
    unseen_doubt: float = 0.4
    """How far a time out of sight departs from the moments before and after it."""

    lesson_ridge: float = 20.0
    """The precision of each weight that a study's other sessions teach."""

    range_scale: float = 1.25
    """Of a share's standard deviation."""
    clean_variance: float = 0.015
    rough_variance: float = 0.1
    """Of the mean error over a long time before any answer, in the best and the worst of rooms."""
    rough_deg: float = 8.0
    """The error of gaze and geometry at which a room is half-way between the two."""
    least_variance: float = 0.05
    """Of a frame's focus, however sure the estimator is."""


PRIORS = AnswerPriors()
