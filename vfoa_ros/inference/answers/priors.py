"""The constants of the answer model. docs/answers.md has its equations and how these were set."""

from dataclasses import dataclass


@dataclass(frozen=True)
class AnswerPriors:
    # Variances of the four kinds of error in an estimator's probabilities.
    pose_variance: float = 0.4
    """Shared by moments with a like gaze and head position."""
    look_variance: float = 0.44
    """Shared within one look."""
    confusion_variance: float = 0.1
    """Shared by moments with like probabilities, as when two targets are taken for each other."""
    constant_variance: float = 0.06

    # Length scales. Those in spreads are multiples of this person's own standard deviation.
    gaze_spreads: float = 1.5
    place_spreads: float = 1.4
    lost_scale: float = 1.1
    probability_scale: float = 0.6
    look_s: float = 30.0
    look_spreads: float = 7.0
    """A look is over once the gaze has travelled this far."""

    answer_variance: float = 0.03
    wrong_answer_rate: float = 0.05
    unseen_doubt: float = 0.6
    """How far a time out of sight departs from the moments before and after it."""

    range_scale: float = 0.7
    """Of a share's standard deviation."""
    least_variance: float = 0.02
    """Of a frame's focus, however sure the estimator is."""


PRIORS = AnswerPriors()
