"""Pairing the members of two lists, each at most once."""

from collections.abc import Callable, Hashable, Sequence
from typing import TypeVar

import numpy as np
from scipy.optimize import linear_sum_assignment

A = TypeVar("A", bound=Hashable)
B = TypeVar("B")


def best_pairs(
    rows: Sequence[A], columns: Sequence[B], gain: Callable[[A, B], float]
) -> dict[A, B]:
    """The pairs with the largest total gain. A pair without a positive gain is never made."""
    if not (rows and columns):
        return {}
    gains = np.array([[max(gain(row, column), 0) for column in columns] for row in rows])
    chosen = zip(*linear_sum_assignment(gains, maximize=True), strict=True)
    return {rows[row]: columns[column] for row, column in chosen if gains[row, column] > 0}
