"""The multimodal baseline of Siegfried and Odobez, equations 5 to 7."""

from typing import Annotated

import numpy as np
from pydantic import AfterValidator, Field

from vfoa_ros.core.geometry import Array, wrap_deg
from vfoa_ros.core.timeline import Indices
from vfoa_ros.inference.estimator import ViewEstimator, probabilities_from_odds
from vfoa_ros.inference.model_file import Parameters
from vfoa_ros.inference.view import View

GAZE, HEAD = slice(0, 2), slice(2, 4)


def _checked(rows: list[list[float]]) -> list[list[float]]:
    matrix = np.array(rows)
    if matrix.shape != (4, 4) or not np.allclose(matrix, matrix.T):
        raise ValueError("a covariance must be symmetric, 4 by 4")
    if np.linalg.eigvalsh(matrix).min() <= 0:
        raise ValueError("a covariance must be positive definite")
    return rows


def _covariance(deviations: tuple[float, ...], correlation: float) -> list[list[float]]:
    """`correlation` is between the gaze and the head, on the same axis."""
    correlations = np.kron([[1, correlation], [correlation, 1]], np.eye(2))
    return list((correlations * np.outer(deviations, deviations)).tolist())


Covariance = Annotated[list[list[float]], AfterValidator(_checked)]


class GaussianParameters(Parameters):
    """Covariances are of gaze yaw and elevation, then head yaw and elevation, less the target's.

    The paper does not print its values. These are round ones, for a gaze as wide as its maps'.
    """

    focused: Covariance = _covariance((10, 10, 15, 10), 0.3)
    unfocused: Covariance = _covariance((55, 25, 50, 20), 0.7)
    prior: tuple[Annotated[float, Field(gt=0, lt=1)], ...] = Field(
        default=(0.25, 0.1, 0.6, 0.4, 0.25, 0.15, 0.5, 0.35), min_length=8, max_length=8
    )
    """Of being focused on a target, by `speaking_status`."""


class Gaussian(ViewEstimator):
    name = "gaussian"

    def __init__(self, parameters: GaussianParameters | None = None) -> None:
        super().__init__()
        self.parameters = parameters or GaussianParameters()
        prior = np.array(self.parameters.prior)
        self._prior_odds = np.log(prior / (1 - prior))
        # A missing direction is marginalised out: by gaze alone, head alone, and both.
        self._forms = np.zeros((3, 4, 4))
        self._constants = np.zeros(3)
        for case, known in enumerate((GAZE, HEAD, slice(0, 4))):
            for sign, rows in ((-1, self.parameters.focused), (1, self.parameters.unfocused)):
                covariance = np.array(rows)[known, known]
                self._forms[case, known, known] += sign * np.linalg.inv(covariance) / 2
                self._constants[case] += sign * np.linalg.slogdet(covariance)[1] / 2

    def filter(self, view: View) -> Array:
        errors = np.nan_to_num(angle_errors(view))
        case = np.where(np.isnan(view.head[:, 0]), 0, np.where(np.isnan(view.gaze[:, 0]), 1, 2))
        odds = ((errors @ self._forms[case]) * errors).sum(axis=-1) + self._constants[case, None]
        odds += self._prior_odds[speaking_status(view)]
        return probabilities_from_odds(np.where(view.present, odds, np.nan))


def angle_errors(view: View) -> Array:
    """(n, k, 4): Z of equation 6, in the body frame."""
    lines = np.concatenate([view.gaze[:, None], view.head[:, None], view.directions], axis=1)
    angles = view.body_angles_deg(lines)
    return wrap_deg(angles[:, :2].reshape(-1, 1, 4) - np.tile(angles[:, 2:], 2))


def speaking_status(view: View) -> Indices:
    """(n, k): 4 if the subject speaks, plus 2 if the target does, plus 1 if anyone else does."""
    target = view.target_speaking == 1
    other = target.sum(axis=1, keepdims=True) > target
    return np.asarray(4 * (view.speaking[:, None] == 1) + 2 * target + other)
