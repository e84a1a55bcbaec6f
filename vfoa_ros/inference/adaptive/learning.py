"""Finding a calibration from unlabelled samples of the gaze, by expectation-maximisation."""

from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from vfoa_ros.core.geometry import Array
from vfoa_ros.inference.adaptive.bearings import Bearings
from vfoa_ros.inference.adaptive.calibration import (
    BIAS_DEG,
    UNDER_ROTATION,
    Apparent,
    Calibration,
    Elsewhere,
    Explanation,
    Frames,
)
from vfoa_ros.inference.adaptive.noise import measure_noise

SAMPLE_S = 0.25
WINDOW_SAMPLES = 720
"""Three minutes of being seen."""

_ROUNDS, _FAIR_ROUNDS = 14, 4
_SPOTS = 48
_MOST_PAIRS, _FEWEST_SAMPLES = 4000, 120
_MOST_LOOKS = 10.0
"""Errors of gaze persist, so no amount of staring counts as more independent looks than this."""
_PLAUSIBLE_SD = 3.0
"""A cluster this far from where a target is expected is as likely to be something else."""
_FARTHEST_DEG = 40.0
"""So is a cluster this far from the target itself, however poor the set-up."""
_PRIOR_SHARE, _PRIOR_S = 0.2, 3.0
"""The weight of the prior shares: as a part of the window, and in seconds."""
_RARE_SHARE = 0.07
_TINY = 1e-9


def calibrate(window: Sequence[Bearings], now: int) -> Calibration:
    return deque(refinements(window, now), maxlen=1)[0]


def refinements(window: Sequence[Bearings], now: int) -> Iterator[Calibration]:
    """Ever better calibrations, for the room as it stands at the sample `window[now]`.

    Each starts from the prior, so an early mistake cannot last.
    """
    samples = Bearings.joined(window)
    noise = measure_noise(samples)
    distance = np.where(samples.share > 0, np.abs(np.arange(len(samples)) - now)[:, None], np.inf)
    position = samples.position[:, distance.argmin(axis=0), np.arange(len(samples.names))]
    seconds = len(samples) * SAMPLE_S
    stride = min(samples.share.size // _MOST_PAIRS, len(samples) // _FEWEST_SAMPLES - 1)
    samples = samples.rows(np.arange(0, len(samples), max(stride, 0) + 1))

    spots = samples.looking[:: len(samples) // _SPOTS + 1]
    weights = np.full(len(spots), 0.5 * (1 - noise.roughness) / len(spots))
    unknown = Apparent.unknown(samples.names)
    calibration = Calibration(
        noise, targets=unknown, elsewhere=Elsewhere(spots, weights, max(2 * noise.blur_deg, 4.0))
    )
    unplaced = calibration.frames(samples)
    placed = Apparent(samples.names, np.concatenate([position, unknown.table[3:]]))
    learner = _Learner(
        replace(unplaced, familiarity=placed.familiarity(samples)), position, seconds
    )
    yield calibration
    for done in range(_ROUNDS):
        explanation = calibration.explain(learner.frames if done else unplaced)
        calibration = learner.improved(calibration, explanation, done < _FAIR_ROUNDS)
        yield calibration


class _Learner:
    def __init__(self, frames: Frames, position: Array, seconds: float) -> None:
        self.frames = frames
        self._position = position
        samples = frames.bearings
        self._looks_per_sample = min(seconds, _MOST_LOOKS) / len(samples)
        self._prior_weight = _PRIOR_SHARE + _PRIOR_S / seconds
        self._expected = (samples.share * frames.familiarity).sum(axis=0) + _TINY
        self._expected_away = len(samples) - samples.share.sum()
        # Each target as it appears in the frames in which it may be looked at.
        near = (np.exp(-(samples.gaze**2).sum(axis=0) / 800) + 1e-6) * (samples.share > 0)
        near *= frames.familiarity
        near /= near.sum(axis=0) + _TINY**2
        self._camera = (samples.camera * near).sum(axis=1)
        self._offset_variance = (frames.offset_variance * near).sum(axis=1) + _TINY

    def improved(self, old: Calibration, explanation: Explanation, fair: bool) -> Calibration:
        frames, noise, distance2 = self.frames, old.noise, explanation.distance2
        on_target = explanation.probabilities[:, :-1] * frames.familiarity
        count = on_target.sum(axis=0)
        weight = on_target * ((old.tail + 2) / (old.tail + distance2))
        total = weight.sum(axis=0) + _TINY

        # A clean gaze shows separate spots, so seek the nearest peak rather than their mean.
        peaked = weight * np.exp(-distance2 * noise.between(0.25, 0.0))
        level = frames.bearings.gaze - old.shared[1, :, None, None] * frames.bearings.camera
        centre = _mean(level, peaked) + old.shared[1, :, None] * self._camera
        scatter = (_mean(frames.scatter_variance, weight) + _TINY) * old.targets.widening
        precision = total * self._looks_per_sample / scatter

        # A target that is never looked at must not adopt the nearest cluster: judge each one by
        # where the prior and the other targets say that it should appear.
        certainty = precision / (1 + precision * self._offset_variance)
        # A rare cluster may lie near a target by chance, so it has little say about the others.
        say = count**2 / (count**2 + (_RARE_SHARE * len(weight)) ** 2)
        judge = _Fit(centre, certainty * say, self._camera, self._offset_variance)
        surprise = judge.surprise(certainty)
        surprise = np.maximum(
            surprise, (centre**2).sum(axis=0) * (_PLAUSIBLE_SD / _FARTHEST_DEG) ** 2
        )
        plausible = 1 / (1 + np.exp(np.minimum((surprise - _PLAUSIBLE_SD**2) / 2, 30)))
        fit = _Fit(centre, certainty * plausible, self._camera, self._offset_variance)

        prior_count = 1 / noise.between(1 / 30, 1 / 3) / self._looks_per_sample
        spread = np.einsum("ank,nk->ak", explanation.miss**2 / frames.scatter_variance, weight)
        widening = np.maximum((spread + prior_count) / (count + prior_count), 0.5)
        appeal = (count * plausible / self._expected + self._prior_weight) / (
            1 + self._prior_weight
        )
        if fair and len(count):
            # At first, push the targets toward equal shares, so that two clusters go to two
            # targets rather than both to the larger one.
            spare = 0.02 * len(weight)
            even = old.targets.appeal * (count.mean() + spare) / (count + spare)
            appeal = np.minimum(even, 10) ** (1 - noise.roughness) * appeal**noise.roughness
        away = explanation.probabilities[:, -1] + on_target @ (1 - plausible)
        table = [self._position, self._camera, fit.offset, fit.variance, widening, appeal[None]]
        targets = Apparent(old.targets.names, np.concatenate(table))
        return Calibration(
            noise, fit.shared, fit.shared_variance, targets, self._elsewhere(old, away)
        )

    def _elsewhere(self, old: Calibration, away: Array) -> Elsewhere:
        # In a rough set-up, a spot of its own and a target's stray tail look alike.
        prior = self._prior_weight + 3 * old.noise.roughness**3
        kernels, elsewhere = self.frames.kernels, old.elsewhere
        counts = elsewhere.weights * ((away / elsewhere.density(kernels)) @ kernels)
        weights = (1 - old.noise.roughness) * counts / (away.sum() + prior * self._expected_away)
        appeal = (away.sum() / self._expected_away + prior) / (1 + prior)
        return Elsewhere(elsewhere.spots, weights, elsewhere.width_deg, appeal)


class _Fit:
    """The Gaussian posterior of: centre = bias + under-rotation * camera + offset, on each axis."""

    def __init__(self, centre: Array, weight: Array, camera: Array, offset_variance: Array) -> None:
        self._weight = weight
        terms = np.array([np.ones_like(camera), camera, camera**2, centre, camera * centre])
        ones, cross, squares, centres, products = (terms * weight).sum(axis=2, keepdims=True)
        ones, squares = ones + BIAS_DEG**-2, squares + UNDER_ROTATION**-2
        determinant = ones * squares - cross**2
        bias = (squares * centres - cross * products) / determinant
        under_rotation = (ones * products - cross * centres) / determinant
        self.shared = np.array([bias, under_rotation])[..., 0]
        self.shared_variance = (np.array([squares, ones]) / determinant)[..., 0]
        self._residual = centre - bias - under_rotation * camera
        self._doubt = (squares - 2 * cross * camera + ones * camera**2) / determinant
        trust = offset_variance * weight
        self.offset = trust * self._residual
        self.variance = (1 - trust) * (offset_variance + (1 - trust) * self._doubt)

    def surprise(self, certainty: Array) -> Array:
        """(k,) squared standard deviations of each centre from a fit that leaves it out."""
        others = 1 - self._weight * self._doubt
        scaled = self._residual**2 * certainty / (others * (others + certainty * self._doubt))
        return np.asarray(scaled.sum(axis=0))


def _mean(values: Array, weight: Array) -> Array:
    """(2, k) from values (2, n, k) and weights (n, k)."""
    return np.asarray(np.einsum("ank,nk->ak", values, weight) / (weight.sum(axis=0) + _TINY**2))
