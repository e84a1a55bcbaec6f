"""The gaze as a mixture: a Student-t component for each target, and `elsewhere`."""

from dataclasses import dataclass

import numpy as np

from vfoa_ros.core.geometry import Array
from vfoa_ros.inference.adaptive.bearings import Bearings
from vfoa_ros.inference.adaptive.calibration import Calibration
from vfoa_ros.inference.adaptive.priors import PRIORS


@dataclass(frozen=True, eq=False)
class Responsibilities:
    targets: Array
    """(k, n). What these lack of one is `elsewhere`."""
    rivals: Array
    """(k, n) the part of `elsewhere` that each face lost to hands, laps and surfaces."""
    elsewhere_density: Array
    """(n,) per square degree."""
    miss: Array
    """(2, k, n) degrees from each target's apparent direction."""
    distance2: Array
    """(k, n): the square of that, in standard deviations."""


class Mixture:
    """Some frames, with the terms that stay the same while a calibration is refined."""

    def __init__(self, bearings: Bearings, start: Calibration) -> None:
        noise, self.bearings = start.noise, bearings
        placement = bearings.placement_deg**2
        size = (PRIORS.scatter_per_half_size * bearings.half_size) ** 2
        self.scatter = noise.sensor_variance(bearings) + noise.roughness**2 * placement + size
        """(2, k, n) the variance of the gaze around a target's apparent direction."""
        stated = PRIORS.offset_per_stated * bearings.error_deg
        self.offset_variance = PRIORS.offset_deg**2 + stated**2 + placement
        per_turn = bearings.depth_deg / (np.hypot(*bearings.camera) + 1e-9)
        self.ray = bearings.camera * np.hypot(per_turn, PRIORS.depth_per_turn * noise.roughness)
        """(2, k, n) how the direction changes with one standard deviation of the distance."""
        shared = PRIORS.bias_deg**2 + (PRIORS.under_rotation * bearings.camera) ** 2
        self._prior_variance = self.scatter + self.offset_variance + shared + self.ray**2
        self.familiarity = start.targets.familiarity(bearings)
        self.kernels = start.spots.kernels(bearings.looking)
        crowding = PRIORS.unspotted_odds * (1 - noise.roughness) / (1 + noise.looks) ** 2
        self._floor = (1 + crowding) / PRIORS.field_deg2
        self.share = _leaning_shares(bearings, start)
        self.elsewhere_share = 1 - self.share.sum(axis=0)

    def e_step(self, calibration: Calibration, learned: bool = True) -> Responsibilities:
        """The doubt about each apparent direction widens its component, and so is averaged out."""
        bearings, targets = self.bearings, calibration.targets
        known = self.familiarity if learned else 0.0
        miss = bearings.gaze - calibration.bias - calibration.under_rotation * bearings.camera
        miss -= known * (targets.offset + targets.depth * self.ray)
        variance = self.scatter * np.exp(targets.log_widening) + targets.variance
        variance = self._prior_variance + known * (variance - self._prior_variance)
        covariance = (1 - known) * self.ray[0] * self.ray[1] + known * targets.covariance
        density, distance2 = _student_t(miss, variance, covariance)

        joint = self.share * np.exp(known * targets.log_prior_scale) * density
        elsewhere = calibration.spots.weights @ self.kernels + self._floor
        joint /= joint.sum(axis=0) + self.elsewhere_share * elsewhere
        rivals = np.zeros(joint.shape)
        if bearings.lap_deg.any():
            lap, _ = _student_t(miss - bearings.lap, variance + bearings.lap_deg**2, covariance)
            rise = variance[1] + PRIORS.surface_deg**2
            surface = np.exp(-(bearings.surface_miss_deg**2) / (2 * rise)) / (2 * np.pi * rise)
            rival = (PRIORS.lap_odds * lap + PRIORS.surface_odds * surface) * (bearings.lap_deg > 0)
            rivals = joint * rival / (rival + density)
        return Responsibilities(joint - rivals, rivals, elsewhere, miss, distance2)


def _student_t(miss: Array, variance: Array, covariance: Array) -> tuple[Array, Array]:
    """The density per square degree, and the squared Mahalanobis distance."""
    determinant = variance[0] * variance[1] - covariance**2
    crossed = 2 * miss[0] * miss[1] * covariance
    distance2 = ((miss * miss * variance[::-1]).sum(axis=0) - crossed) / determinant
    falloff = (1 + distance2 / PRIORS.degrees_of_freedom) ** (-PRIORS.degrees_of_freedom / 2 - 1)
    return falloff / (2 * np.pi * np.sqrt(determinant)), distance2


def _leaning_shares(bearings: Bearings, calibration: Calibration) -> Array:
    """The head's place is a second witness, which does not share the gaze model's errors."""
    if calibration.seat_x_m is None:
        return bearings.share
    lean = (bearings.eyes_x_m - calibration.seat_x_m) / PRIORS.lean_m
    # A move of many standard deviations is a change of seat, and says little.
    lean *= calibration.noise.roughness / (1 + (lean / 3) ** 2)
    share = bearings.share * np.exp(lean * bearings.direction_x)
    return np.asarray(share * (bearings.share.sum(axis=0) / (share.sum(axis=0) + 1e-12)))
