"""What is known about one person's gaze, and the probabilities that follow from it.

The gaze is a mixture. Each target has a Student-t component at its apparent direction: the true
one, plus the person's bias, plus a share of the angle to the camera, plus an offset of its own.
`elsewhere` is an even floor, plus the spots that this person has looked at and no target explains.
"""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from vfoa_ros.core.geometry import Array
from vfoa_ros.inference.adaptive.bearings import Bearings
from vfoa_ros.inference.adaptive.noise import GazeNoise

BIAS_DEG = 4.0
UNDER_ROTATION = 0.15
"""Prior standard deviations."""
_FIELD_DEG2 = 20_000.0
"""The area over which looks `elsewhere` spread: about the half of a sphere in front."""
_MOVED_M = 0.25
"""A target that has moved this far has half lost what was learned about it."""


@dataclass(frozen=True, eq=False)
class Apparent:
    """What was learned about k targets."""

    names: tuple[str, ...]
    table: Array
    """(12, k): the properties below, in order."""

    @classmethod
    def unknown(cls, names: tuple[str, ...]) -> "Apparent":
        table = np.ones((12, len(names)))
        table[:3], table[3:7] = np.inf, 0.0
        return cls(names, table)

    def select(self, names: tuple[str, ...]) -> "Apparent":
        if names == self.names:
            return self
        column_of = {name: column for column, name in enumerate(self.names)}
        table = np.concatenate([self.table, self.unknown(("",)).table], axis=1)
        return Apparent(names, table[:, [column_of.get(name, -1) for name in names]])

    def familiarity(self, bearings: Bearings) -> Array:
        """(n, k): 1 while a target stands where it was learned, and 0 once it is far from there."""
        metres2 = ((bearings.position - self.position[:, None]) ** 2).sum(axis=0)
        return np.asarray(1 / (1 + (metres2 / _MOVED_M**2) ** 2))

    @property
    def position(self) -> Array:
        return self.table[0:3]

    @property
    def camera(self) -> Array:
        """(2, k): the camera's direction in each target's map, in degrees."""
        return self.table[3:5]

    @property
    def offset(self) -> Array:
        """(2, k) degrees."""
        return self.table[5:7]

    @property
    def variance(self) -> Array:
        """(2, k): the doubt that remains about the apparent direction."""
        return self.table[7:9]

    @property
    def widening(self) -> Array:
        """(2, k): the variance of the gaze on the target, over the expected one."""
        return self.table[9:11]

    @property
    def appeal(self) -> Array:
        """(k,): how much it is looked at, over its prior share."""
        return self.table[11, :]


@dataclass(frozen=True, eq=False)
class Elsewhere:
    spots: Array = field(default_factory=lambda: np.empty((0, 3)))
    """(m, 3) directions."""
    weights: Array = field(default_factory=lambda: np.empty(0))
    """(m,). What they lack of one is spread evenly."""
    width_deg: float = 1.0
    appeal: float = 1.0

    def kernels(self, looking: Array) -> Array:
        """(n, m) von Mises-Fisher densities per square degree."""
        sharpness = np.radians(self.width_deg) ** -2
        peak = 1 / (2 * np.pi * self.width_deg**2 * -np.expm1(-2 * sharpness))
        return np.asarray(peak * np.exp(np.maximum(sharpness * (looking @ self.spots.T - 1), -50)))

    def density(self, kernels: Array) -> Array:
        return np.asarray(kernels @ self.weights + self._floor)

    @cached_property
    def _floor(self) -> float:
        return float(1 - self.weights.sum()) / _FIELD_DEG2


@dataclass(frozen=True, eq=False)
class Frames:
    """Bearings, with the terms that stay the same while a calibration is refined."""

    bearings: Bearings
    scatter_variance: Array
    offset_variance: Array
    familiarity: Array
    kernels: Array


@dataclass(frozen=True, eq=False)
class Explanation:
    probabilities: Array
    """(n, k + 1)."""
    miss: Array
    """(2, n, k) degrees from each target's apparent direction."""
    distance2: Array
    """(n, k): the square of that, in standard deviations."""


@dataclass(frozen=True, eq=False)
class Calibration:
    noise: GazeNoise = field(default_factory=GazeNoise)
    shared: Array = field(default_factory=lambda: np.zeros((2, 2)))
    """The bias in degrees, then the under-rotation; each to the right and up."""
    shared_variance: Array = field(
        default_factory=lambda: np.array([[BIAS_DEG] * 2, [UNDER_ROTATION] * 2]) ** 2
    )
    targets: Apparent = field(default_factory=lambda: Apparent.unknown(()))
    elsewhere: Elsewhere = field(default_factory=lambda: Elsewhere(appeal=5.0))
    """Until it has spots, it is made likelier, as looks away crowd near the targets too."""

    @property
    def tail(self) -> float:
        """The Student-t's degrees of freedom: rough set-ups have more gross errors."""
        return 1 / self.noise.between(1 / 12, 1 / 4)

    def frames(self, bearings: Bearings) -> Frames:
        """The bearings must have the columns of `targets`."""
        return Frames(
            bearings,
            self.noise.scatter_variance(bearings),
            self.noise.offset_variance(bearings),
            self.targets.familiarity(bearings),
            self.elsewhere.kernels(bearings.looking),
        )

    def explain(self, frames: Frames) -> Explanation:
        bearings, known, targets = frames.bearings, frames.familiarity, self.targets
        bias, under_rotation = self.shared[:, :, None, None]
        miss = bearings.gaze - (
            bias + under_rotation * bearings.camera + known * targets.offset[:, None]
        )
        bias_variance, rotation_variance = self.shared_variance[:, :, None, None]
        unlearned = frames.offset_variance + bias_variance + rotation_variance * bearings.camera**2
        unlearned += frames.scatter_variance
        learned = frames.scatter_variance * targets.widening[:, None] + targets.variance[:, None]
        variance = unlearned + known * (learned - unlearned)
        distance2 = (miss * miss / variance).sum(axis=0)

        tail = self.tail
        density = (1 + distance2 / tail) ** (-tail / 2 - 1) / np.sqrt(variance[0] * variance[1])
        joint = np.empty((len(bearings), len(bearings.names) + 1))
        joint[:, :-1] = bearings.share * (1 + known * (targets.appeal - 1)) * density / (2 * np.pi)
        away = (1 - bearings.share.sum(axis=1)) * self.elsewhere.appeal
        joint[:, -1] = away * self.elsewhere.density(frames.kernels)
        return Explanation(joint / joint.sum(axis=1, keepdims=True), miss, distance2)
