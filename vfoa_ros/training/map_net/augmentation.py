"""The four augmentations of Siegfried and Odobez, section 3.3."""

from dataclasses import replace

import numpy as np
from numpy.random import Generator

from vfoa_ros.inference.maps import SPREAD_DEG
from vfoa_ros.training.map_net.examples import AVERTED, Examples

_MOST_ADDED = 2
_YAW_VARIANCE_SCALE = 1.5
_GLOBAL_NOISE_DEG, _FEATURE_NOISE_DEG = 5.0, 2.0
# Feature noise is as large as a good sensor's own. Kept to the end, it leaves a network that takes
# a glance past a face for a look at it.
_FEATURE_NOISE_UNTIL = 0.5
# One real target has no variance, and a fake one on top of it would teach nothing.
_LEAST_SPREAD_DEG = (25.0, 8.0)


def augmented(rng: Generator, examples: Examples, progress: float) -> Examples:
    """For a step that lies `progress` of the way through training."""
    examples = add_global_noise(rng, add_targets(rng, remove_targets(rng, examples)))
    return add_feature_noise(rng, examples) if progress < _FEATURE_NOISE_UNTIL else examples


def remove_targets(rng: Generator, examples: Examples) -> Examples:
    """From none to all but one. A look at a removed target becomes an aversion."""
    targets = examples.features.targets
    present = ~np.isnan(targets[..., 0])
    rank = np.where(present, rng.random(present.shape), 1).argsort(axis=1).argsort(axis=1)
    removed = rank < rng.integers(np.maximum(present.sum(axis=1), 1))[:, None]
    return Examples(
        replace(examples.features, targets=np.where(removed[..., None], np.nan, targets)),
        np.where(removed[np.arange(len(examples)), examples.focus], AVERTED, examples.focus),
    )


def add_targets(rng: Generator, examples: Examples) -> Examples:
    """Up to two, spread like the real ones but wider in yaw. Half of them speak."""
    features = examples.features
    real = np.ma.masked_invalid(features.targets)
    variance = real.var(axis=1, keepdims=True).filled(0) * (_YAW_VARIANCE_SCALE, 1)
    shape = (len(examples), _MOST_ADDED, 2)
    middle = real.mean(axis=1, keepdims=True).filled(0)
    fakes = rng.normal(middle, np.maximum(np.sqrt(variance), _LEAST_SPREAD_DEG), shape)
    fakes[np.arange(_MOST_ADDED) >= rng.integers(_MOST_ADDED + 1, size=(len(examples), 1))] = np.nan
    features = replace(
        features,
        targets=np.hstack([features.targets, fakes]),
        target_spreads=np.hstack([features.target_spreads, np.full(shape, SPREAD_DEG)]),
        target_speaking=np.hstack([features.target_speaking, rng.random(shape[:2]) < 0.5]),
    )
    return Examples(features, examples.focus)


def add_global_noise(rng: Generator, examples: Examples) -> Examples:
    """One shift for all directions of a frame."""
    old = examples.features
    shift = rng.normal(0, _GLOBAL_NOISE_DEG, old.gaze.shape)
    targets = old.targets + shift[:, None]
    new = replace(old, head=old.head + shift, gaze=old.gaze + shift, targets=targets)
    return Examples(new, examples.focus)


def add_feature_noise(rng: Generator, examples: Examples) -> Examples:
    """A shift of its own for each direction."""
    old = examples.features
    head, gaze, targets = (
        rng.normal(angles, _FEATURE_NOISE_DEG) for angles in (old.head, old.gaze, old.targets)
    )
    return Examples(replace(old, head=head, gaze=gaze, targets=targets), examples.focus)
