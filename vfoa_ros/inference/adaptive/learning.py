"""Finding a calibration from unlabelled samples of the gaze, by expectation-maximisation."""

from dataclasses import replace

import numpy as np

from vfoa_ros.core.geometry import Array
from vfoa_ros.inference.adaptive.bearings import Bearings
from vfoa_ros.inference.adaptive.calibration import Calibration, Spots, TargetCalibration
from vfoa_ros.inference.adaptive.mixture import Mixture, Responsibilities
from vfoa_ros.inference.adaptive.noise import measure_noise
from vfoa_ros.inference.adaptive.priors import PRIORS

_ROUNDS = 6
_SPOTS = 48
_MOST_PAIRS, _FEWEST_SAMPLES = 4000, 120
"""With many targets the samples are thinned, so that a refit stays short."""
_LOOK_SIGMA_DEG = 20.0
"""A target may be looked at in the samples whose gaze is about this near."""
_TINY = 1e-9


def calibrate(samples: Bearings, now: int) -> Calibration:
    """For the room as it stands at the sample `now`.

    Each call starts from the prior, so an early mistake cannot last.
    """
    noise = measure_noise(samples)
    age = np.where(samples.share > 0, np.abs(np.arange(len(samples)) - now), np.inf)
    position = samples.position[:, np.arange(len(samples.names)), age.argmin(axis=1), None]
    stride = min(samples.share.size // _MOST_PAIRS, len(samples) // _FEWEST_SAMPLES - 1)
    samples = samples.rows(np.arange(0, len(samples), max(stride, 0) + 1))

    directions = samples.looking.T[:: len(samples) // _SPOTS + 1]
    weights = np.full(len(directions), (1 - noise.roughness) / 2 / len(directions))
    unknown = TargetCalibration.unknown(samples.names)
    calibration = Calibration(
        noise,
        targets=replace(unknown, known=unknown.known + 1, position=position),
        spots=Spots(
            directions, weights, max(PRIORS.spot_blurs * noise.blur_deg, PRIORS.narrowest_spot_deg)
        ),
        seat_x_m=float(np.median(samples.eyes_x_m)),
    )
    mixture = Mixture(samples, calibration)
    offsets = _OffsetPrior(mixture)
    for done in range(_ROUNDS):
        calibration = _m_step(mixture, offsets, calibration, mixture.e_step(calibration, done > 0))
    return calibration


class _OffsetPrior:
    """The joint Gaussian of all apparent directions: bias + under-rotation + depth + offset."""

    def __init__(self, mixture: Mixture) -> None:
        samples = mixture.bearings
        near = np.exp(-(samples.gaze**2).sum(axis=0) / (2 * _LOOK_SIGMA_DEG**2)) + 1e-6
        near *= samples.share > 0
        self.stale = (near * (1 - mixture.familiarity)).max(axis=0, initial=0)
        """(n,) whether the gaze was near a target that has moved since."""
        near *= mixture.familiarity
        self.camera, self.ray = _mean(samples.camera, near), _mean(mixture.ray, near)
        self.offset_variance = _mean(mixture.offset_variance, near) + _TINY
        own, size = np.eye(len(samples.names)), self.camera.size
        turns = PRIORS.under_rotation**2 * self.camera * self.camera.swapaxes(1, 2)
        same_axis = PRIORS.bias_deg**2 + turns + self.offset_variance * own
        covariance = np.einsum("akl,ab->akbl", same_axis, np.eye(2))
        covariance += np.einsum("akx,blx,kl->akbl", self.ray, self.ray, own)
        self.covariance = covariance.reshape(size, size)
        area_deg2 = 2 * np.pi * np.sqrt(np.linalg.det(_blocks(self.covariance)))
        self._log_odds = np.log(PRIORS.adoption_odds * PRIORS.field_deg2 / area_deg2)[:, None]

    def plausibility(self, centre: Array, error: Array) -> Array:
        """(k, 1): that a cluster is its target, given where the other targets appear.

        Without this, a target that is never looked at would adopt the nearest cluster.
        """
        inverse, weights = self.solve(centre, error)
        weights = weights.swapaxes(0, 1)
        left_out_distance2 = (weights * np.linalg.solve(_blocks(inverse), weights)).sum(axis=1)
        return np.asarray(1 / (1 + np.exp(np.minimum(left_out_distance2 / 2 - self._log_odds, 30))))

    def solve(self, centre: Array, error: Array) -> tuple[Array, Array]:
        """The precision matrix of centres (2, k, 1) with these variances, and its product."""
        inverse = np.linalg.inv(self.covariance + np.diag(error.ravel()))
        return inverse, (inverse @ centre.ravel()).reshape(centre.shape)


def _m_step(
    mixture: Mixture, prior: _OffsetPrior, old: Calibration, found: Responsibilities
) -> Calibration:
    looks_per_sample = (old.noise.looks + _TINY) / len(mixture.bearings)
    prior_samples = PRIORS.prior_looks / looks_per_sample
    prior_weight = prior_samples / len(mixture.bearings)
    on_target = found.targets * mixture.familiarity
    count = _total(on_target)
    # A Student-t is fitted by weighting outliers down.
    freedom = PRIORS.degrees_of_freedom
    weight = on_target * ((freedom + 2) / (freedom + found.distance2))

    centre = old.targets.apparent + _mean(found.miss, weight)
    scatter = (_mean(mixture.scatter, weight) + _TINY) * np.exp(old.targets.log_widening)
    error = scatter / (_total(weight) * looks_per_sample + _TINY)
    plausible = prior.plausibility(centre, error)
    inverse, weights = prior.solve(centre, error / plausible)
    doubt = _blocks(prior.covariance - prior.covariance @ inverse @ prior.covariance)

    spread = _total(found.miss**2 / mixture.scatter * weight)
    widening = (spread + prior_samples) / (count + prior_samples)
    most_widening = PRIORS.most_widening ** (1 + old.noise.roughness)
    drawn = count * plausible + _total(found.rivals * mixture.familiarity)
    expected = _total(mixture.share * mixture.familiarity) + _TINY
    targets = replace(
        old.targets,
        apparent=(prior.covariance @ weights.ravel()).reshape(centre.shape),
        offset=prior.offset_variance * weights,
        depth=(prior.ray * weights).sum(axis=0),
        variance=np.array([doubt[:, 0, :1], doubt[:, 1, 1:]]),
        covariance=doubt[:, 0, 1:],
        log_widening=np.log(np.minimum(widening, most_widening)),
        log_prior_scale=np.log((drawn / expected + prior_weight) / (1 + prior_weight)),
    )

    away = 1 - (found.targets + found.rivals - (1 - plausible) * on_target).sum(axis=0)
    on_spots = old.spots.weights * (
        mixture.kernels @ (away * (1 - prior.stale) / found.elsewhere_density)
    )
    # In a rough set-up, a spot of its own and a target's stray tail look alike.
    on_spots *= (1 - old.noise.roughness) / (mixture.elsewhere_share.sum() * (1 + prior_weight))
    return replace(
        old,
        bias=PRIORS.bias_deg**2 * weights.sum(axis=1, keepdims=True),
        under_rotation=PRIORS.under_rotation**2 * (prior.camera * weights).sum(1, keepdims=True),
        targets=targets,
        spots=replace(old.spots, weights=on_spots),
    )


def _blocks(matrix: Array) -> Array:
    """(k, 2, 2): each target's own part of a matrix over both angles of all targets."""
    count = len(matrix) // 2
    return np.asarray(np.einsum("akbk->kab", matrix.reshape(2, count, 2, count)))


def _total(values: Array) -> Array:
    return np.asarray(values.sum(axis=-1, keepdims=True))


def _mean(values: Array, weight: Array) -> Array:
    return _total(values * weight) / (_total(weight) + _TINY**2)
