"""What a thing looked like in its drawn box, and the best match for that near a place."""

from typing import NamedTuple

import numpy as np

from vfoa_ros.core.geometry import Array, unit
from vfoa_ros.perception.pixels import Image, cut_out
from vfoa_ros.perception.things.box import ImageBox
from vfoa_ros.perception.things.colours import (
    Weights,
    best_colour_match,
    colour_matches,
    colour_weights,
)
from vfoa_ros.perception.things.nanotrack import CELLS, EXEMPLAR_PX, WINDOW_PX, Features, NanoTrack

# NanoTrack's own penalty on a change of shape, and its rate for the size.
_SHAPE_PENALTY = 0.15
_SIZE_RATE = 0.37
_STEP_SIGMA_PX = 64.0
_COLOUR_STEP = 3
# Keeps the network's choice alive where none of the colours show.
_COLOUR_FLOOR = 0.1


class Match(NamedTuple):
    box: ImageBox
    likeness: float
    """Of colour times that of texture, each 1 in the drawn box. The network's own score stays
    near 1 on anything at all."""


class Exemplar(NamedTuple):
    features: Features
    colours: Weights
    rival_colour: float
    """The best match of colour elsewhere in that picture, up to 1."""
    mean_texture: Array
    texture: Array
    """The direction in which the thing's features differ from the mean of its surroundings."""

    @classmethod
    def of(cls, network: NanoTrack, color: Image, box: ImageBox) -> "Exemplar":
        features = network.features(_window(color, box, EXEMPLAR_PX))
        cells = network.candidates(features, _window(color, box, WINDOW_PX)).features
        colours, mean = colour_weights(color, box), cells.mean(axis=0)
        rival, _ = best_colour_match(colours, color, box, elsewhere=True)
        texture = unit(_around(cells, CELLS // 2 * (CELLS + 1)) - mean)
        return cls(features, colours, min(rival, 1.0), mean, np.nan_to_num(texture))

    def best_match(self, network: NanoTrack, color: Image, near: ImageBox) -> Match:
        scale, window = _scale(near.size), _window(color, near, WINDOW_PX)
        found = network.candidates(self.features, window)
        coarse = np.ascontiguousarray(window[::_COLOUR_STEP, ::_COLOUR_STEP])
        matches = colour_matches(self.colours, coarse, near.size / scale / _COLOUR_STEP)
        u, v = ((found.centre + WINDOW_PX / 2).clip(0, WINDOW_PX - 1) / _COLOUR_STEP).astype(int).T
        colour = matches[v, u].clip(0, 1)
        log_prior = -(found.centre**2).sum(axis=1) / (2 * _STEP_SIGMA_PX**2)
        log_prior -= _SHAPE_PENALTY * np.abs(np.log(found.size * scale / near.size)).sum(axis=1)
        best = int((found.score * (colour + _COLOUR_FLOOR) * np.exp(log_prior)).argmax())

        centre = (near.centre + found.centre[best] * scale).clip(
            0, np.array(color.shape[1::-1]) - 1
        )
        size = near.size + _SIZE_RATE * found.score[best] * (found.size[best] * scale - near.size)
        texture = self.texture @ unit(_around(found.features, best) - self.mean_texture)
        return Match(ImageBox(centre, size), float(np.nan_to_num(colour[best] * texture)))


def _scale(size: Array) -> float:
    """Image pixels for each of the network's, which wants half a box of context on each side."""
    return float(np.sqrt(np.prod(size + size.mean()))) / EXEMPLAR_PX


def _window(color: Image, box: ImageBox, side_px: int) -> Image:
    return cut_out(color, box.centre, _scale(box.size), (side_px, side_px))


def _around(features: Array, cell: int) -> Array:
    rows, columns = (slice(max(index - 1, 0), index + 2) for index in divmod(cell, CELLS))
    return np.asarray(features.reshape(CELLS, CELLS, -1)[rows, columns].mean(axis=(0, 1)))
