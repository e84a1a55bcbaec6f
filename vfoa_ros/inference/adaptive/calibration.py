"""What is known about one person's gaze."""

from dataclasses import dataclass, field, fields, replace
from typing import Any

import numpy as np

from vfoa_ros.core.geometry import Array
from vfoa_ros.inference.adaptive.bearings import Bearings, columns
from vfoa_ros.inference.adaptive.noise import GazeNoise


@dataclass(frozen=True, eq=False)
class TargetCalibration:
    """What was learned about k targets. Arrays end in (k, 1), and zeros stand for the prior."""

    names: tuple[str, ...]
    known: Array
    """One for a target that was there to be learned."""
    position: Array
    """(3, k, 1) where it stood then."""
    apparent: Array
    """(2, k, 1) its apparent less its measured direction there, in degrees."""
    offset: Array
    """(2, k, 1) the part of that which neither bias, under-rotation nor depth explains."""
    depth: Array
    """How much nearer to the camera it is than measured, in prior standard deviations."""
    variance: Array
    """(2, k, 1) of the apparent direction."""
    covariance: Array
    """Between its two angles."""
    log_widening: Array
    """(2, k, 1): of the variance of the gaze on the target, over the expected one."""
    log_prior_scale: Array
    """Of how much it is looked at, over its prior share."""

    @classmethod
    def unknown(cls, names: tuple[str, ...] = ()) -> "TargetCalibration":
        one, two, three = (np.zeros((*axes, len(names), 1)) for axes in ((), (2,), (3,)))
        return cls(names, one, three, two, two, one, two, one, two, one)

    def arrays(self) -> dict[str, Array]:
        return {key.name: getattr(self, key.name) for key in fields(self)[1:]}

    def familiarity(self, bearings: Bearings) -> Array:
        """(k, n): 1 while a target stands where it was learned, and 0 once it is far from there."""
        metres2 = ((bearings.position - self.position) ** 2).sum(axis=0)
        return np.asarray(self.known / (1 + (metres2 / (bearings.leeway_m**2 + 1e-9)) ** 2))


@dataclass(frozen=True, eq=False)
class Spots:
    """The directions that a person looks in and no target explains."""

    directions: Array = field(default_factory=lambda: np.empty((0, 3)))
    weights: Array = field(default_factory=lambda: np.empty(0))
    """(m,) as shares of the prior share of `elsewhere`."""
    width_deg: float = 1.0

    def kernels(self, looking: Array) -> Array:
        """(m, n) von Mises-Fisher densities per square degree."""
        sharpness = np.radians(self.width_deg) ** -2
        peak = 1 / (2 * np.pi * self.width_deg**2 * -np.expm1(-2 * sharpness))
        exponent = np.maximum(sharpness * (self.directions @ looking - 1), -50)
        return np.asarray(peak * np.exp(exponent))


@dataclass(frozen=True, eq=False)
class Calibration:
    noise: GazeNoise = field(default_factory=GazeNoise)
    bias: Array = field(default_factory=lambda: np.zeros((2, 1, 1)))
    """Degrees to the right and up."""
    under_rotation: Array = field(default_factory=lambda: np.zeros((2, 1, 1)))
    targets: TargetCalibration = field(default_factory=TargetCalibration.unknown)
    spots: Spots = field(default_factory=Spots)
    seat_x_m: float | None = None
    """The head's usual place along the camera's x axis."""

    def for_names(self, names: tuple[str, ...]) -> "Calibration":
        old = self.targets
        if names == old.names:
            return self
        arrays = {key: columns(array, old.names, names) for key, array in old.arrays().items()}
        return replace(self, targets=TargetCalibration(names, **arrays))

    def state(self) -> dict[str, Any]:
        """Ready for JSON."""
        spots, targets = self.spots, self.targets
        return {
            "noise": vars(self.noise),
            "shared": [self.bias.tolist(), self.under_rotation.tolist()],
            "names": list(targets.names),
            "targets": {key: array.tolist() for key, array in targets.arrays().items()},
            "spots": [spots.directions.tolist(), spots.weights.tolist(), spots.width_deg],
            "seat_x_m": self.seat_x_m,
        }

    @classmethod
    def restored(cls, state: dict[str, Any]) -> "Calibration":
        names, (directions, weights, width_deg) = tuple(state["names"]), state["spots"]
        shapes = TargetCalibration.unknown(names).arrays()
        arrays = {key: np.reshape(state["targets"][key], x.shape) for key, x in shapes.items()}
        bias, under_rotation = np.array(state["shared"])
        spots = Spots(np.reshape(directions, (-1, 3)), np.array(weights), width_deg)
        noise, targets = GazeNoise(**state["noise"]), TargetCalibration(names, **arrays)
        return cls(noise, bias, under_rotation, targets, spots, state["seat_x_m"])
