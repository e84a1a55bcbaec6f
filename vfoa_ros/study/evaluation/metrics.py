"""Agreement between two arrays of names. A figure that is undefined is NaN."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from vfoa_ros.core.geometry import Array


def confusion(truth: ArrayLike, estimate: ArrayLike) -> tuple[list[str], Array]:
    """The sorted names, and how often each true one (row) was estimated as each (column)."""
    both = np.concatenate([np.asarray(truth, dtype=object), np.asarray(estimate, dtype=object)])
    codes, names = pd.factorize(both, sort=True)
    rows, columns = np.split(codes, 2)
    counts = np.bincount(rows * len(names) + columns, minlength=len(names) ** 2)
    return list(names), counts.reshape(len(names), len(names)).astype(np.float64)


def accuracy(truth: ArrayLike, estimate: ArrayLike) -> float:
    _, counts = confusion(truth, estimate)
    return ratio(counts.trace(), counts.sum())


def kappa(truth: ArrayLike, estimate: ArrayLike) -> float:
    """Cohen's kappa. It is undefined if both arrays hold one and the same name."""
    _, counts = confusion(truth, estimate)
    by_chance = ratio(counts.sum(axis=0) @ counts.sum(axis=1), counts.sum())
    return ratio(counts.trace() - by_chance, counts.sum() - by_chance)


def macro_f1(truth: ArrayLike, estimate: ArrayLike) -> float:
    """The mean F1 of the names that occur in either array."""
    names, counts = confusion(truth, estimate)
    f1 = 2 * counts.diagonal() / (counts.sum(axis=0) + counts.sum(axis=1))
    return ratio(f1.sum(), len(names))


def silva_accuracy(truth: ArrayLike, estimate: ArrayLike, choices: int) -> float:
    """The accuracy of summed one-against-rest tables, one per choice (Silva et al., III-A).

    A wrong frame spoils two of the tables, and counts as right in all the others.
    """
    return 1 - 2 * (1 - accuracy(truth, estimate)) / max(choices, 2)


def precision_recall(truth: NDArray[np.bool_], estimate: NDArray[np.bool_]) -> tuple[float, float]:
    hits = float((truth & estimate).sum())
    return ratio(hits, estimate.sum()), ratio(hits, truth.sum())


def calibration_error(probability: Array, correct: NDArray[np.bool_], bins: int = 10) -> float:
    """The mean gap between stated probability and accuracy, over bins of equal width."""
    index = np.clip((probability * bins).astype(np.intp), 0, bins - 1)
    gaps = np.bincount(index, weights=probability - correct, minlength=bins)
    return ratio(np.abs(gaps).sum(), len(probability))


def icc(ratings: ArrayLike) -> float:
    """ICC(2,1) of Shrout and Fleiss (1979): absolute agreement of single ratings.

    `ratings` has a row for each session and a column for each rater. Rows with NaN are left out.
    """
    table = np.asarray(ratings, dtype=np.float64)
    table = table[~np.isnan(table).any(axis=1)]
    rows, raters = table.shape
    if rows < 2:
        return float("nan")
    row_means, rater_means = table.mean(axis=1), table.mean(axis=0)
    residuals = table - row_means[:, None] - rater_means + table.mean()
    between_rows = raters * row_means.var(ddof=1)
    between_raters = rows * rater_means.var(ddof=1)
    error = (residuals**2).sum() / ((rows - 1) * (raters - 1))
    total = between_rows + (raters - 1) * error + raters * (between_raters - error) / rows
    return ratio(between_rows - error, total)


def ratio(part: float, whole: float) -> float:
    return float(part / whole) if whole > 0 else float("nan")
