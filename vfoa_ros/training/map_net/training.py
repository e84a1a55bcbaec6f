"""Training the map network."""

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import torch

from vfoa_ros.inference.map_net.weights import SIDE
from vfoa_ros.inference.maps import MAP_NAMES, blobs, draw_maps
from vfoa_ros.study.fitting.examples import Example
from vfoa_ros.training.map_net.augmentation import augmented
from vfoa_ros.training.map_net.examples import (
    AVERTED,
    FRAMES_PER_ROOM,
    Examples,
    recorded_examples,
)
from vfoa_ros.training.map_net.export import export_network, shipped_network
from vfoa_ros.training.map_net.hourglass import Hourglass, focus_map_loss

FINE_TUNING_STEPS = 600

_BATCH = 32
_PEAK_RATE = 5e-3
_WARM_UP = 0.1
_MOST_ROOMS = 4000
# Over a few labelled frames, more passes would learn them by heart.
_MOST_PASSES = 5


def rooms_for(steps: int) -> int:
    """Enough simulated rooms that training meets each frame about once."""
    return min(1 + steps * _BATCH // FRAMES_PER_ROOM, _MOST_ROOMS)


def new_network(width: int, seed: int) -> Hourglass:
    torch.manual_seed(seed)
    return Hourglass(width)


def train(
    network: Hourglass,
    examples: Examples,
    steps: int,
    seed: int = 0,
    augment: bool = True,
    on_step: Callable[[], None] = lambda: None,
) -> None:
    rng = np.random.default_rng(seed)
    # This layout nearly halves the time of small convolutions on a CPU.
    network.to(memory_format=torch.channels_last)  # type: ignore[call-overload]
    optimiser = torch.optim.Adam(network.parameters(), betas=(0.9, 0.98))
    for step in range(steps):
        done = (step + 0.5) / steps
        optimiser.param_groups[0]["lr"] = _PEAK_RATE * min(done / _WARM_UP, 1 - done)
        batch = examples.rows(rng.integers(len(examples), size=_BATCH))
        if augment:
            batch = augmented(rng, batch, done)
        optimiser.zero_grad()
        loss_on(network, batch).backward()  # type: ignore[no-untyped-call]
        torch.nn.utils.clip_grad_norm_(network.parameters(), 0.05)
        optimiser.step()
        on_step()


def loss_on(network: Hourglass, batch: Examples) -> torch.Tensor:
    features, true = batch.features, (np.arange(len(batch)), batch.focus)
    maps = torch.from_numpy(draw_maps(features, SIDE))
    return focus_map_loss(
        network(maps.contiguous(memory_format=torch.channels_last))[:, 0],
        torch.from_numpy(blobs(features.targets[true], features.target_spreads[true], SIDE)),
        maps[:, MAP_NAMES.index("visual_saliency")],
        torch.from_numpy(batch.focus != AVERTED),
    )


def fine_tune(examples: Sequence[Example], out: Path) -> None:
    """Train the shipped network further, and write it to `out`.

    Augmentation helps across set-ups but not within one (the paper's table 1a), so it is left out.
    """
    network, frames = shipped_network(), recorded_examples(examples)
    steps = min(1 + _MOST_PASSES * len(frames) // _BATCH, FINE_TUNING_STEPS)
    train(network, frames, steps, augment=False)
    export_network(network, out)
