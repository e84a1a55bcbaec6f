"""The VFOA map network of Siegfried and Odobez, section 3.3."""

from pathlib import Path

import numpy as np

from vfoa_ros.core.geometry import Array, angle_deg, direction_from
from vfoa_ros.core.timeline import Indices
from vfoa_ros.inference.estimator import ViewEstimator
from vfoa_ros.inference.map_net.weights import SHIPPED_WEIGHTS, SIDE, open_network
from vfoa_ros.inference.maps import (
    SPREAD_DEG,
    MapFeatures,
    Maps,
    angles_at,
    draw_maps,
    features_of,
    profiles,
)
from vfoa_ros.inference.view import View

# Small batches stay in the processor's cache.
_BATCH = 16
# Shares a blob between targets that coincide, and gives none to targets outside the map.
_RIDGE = 0.03
# Half a pixel: enough to read a map between its pixels.
_PROBE_DEG = 2.8
_LEAST_PROBABILITY = 1e-3


class MapNet(ViewEstimator):
    name = "map_net"

    def __init__(self, fitted: Path | None = None) -> None:
        super().__init__()
        self.weights = fitted or SHIPPED_WEIGHTS
        self._session, self.threshold_deg = open_network(self.weights)
        self.drawn_maps: dict[str, Maps] | None = None
        """By person, the maps node's drawings of the next frame. Without them, `filter` draws."""

    def filter(self, view: View) -> Array:
        features = features_of(view)
        if self.drawn_maps is not None:
            if view.person not in self.drawn_maps:
                raise ValueError(f"the maps of its frame lack {view.person}.")
            focus_maps = self._infer(self.drawn_maps[view.person][None])
            return read_out(focus_maps, features, self.threshold_deg)
        batches = (features.rows(slice(i, i + _BATCH)) for i in range(0, len(view), _BATCH))
        return np.concatenate(
            [read_out(self.focus_maps(batch), batch, self.threshold_deg) for batch in batches]
        )

    def focus_maps(self, features: MapFeatures) -> Maps:
        """(n, side, side): how likely each direction is to be the focus."""
        return self._infer(draw_maps(features, SIDE))

    def _infer(self, maps: Maps) -> Maps:
        output = self._session.run(None, {"maps": maps})[0]
        return np.asarray(np.nan_to_num(output[:, 0], copy=False))


def read_out(focus_maps: Maps, features: MapFeatures, threshold_deg: float) -> Array:
    """Probabilities (n, k + 1), the largest of which is the decision.

    The arg-max rule decides, unless `elsewhere` is likelier than its choice. The losses never ask
    for a peak away from the targets, so an aversion often shows only as a low peak on a target.
    """
    frames = np.arange(len(features))
    present = ~np.isnan(features.targets[..., 0])
    heights = _heights(focus_maps, features).clip(_LEAST_PROBABILITY, 1) * present
    rest = np.maximum(1 - heights.sum(axis=1, keepdims=True), _LEAST_PROBABILITY)
    weights = np.concatenate([heights, rest], axis=1)
    chosen = arg_max_rule(focus_maps, features, threshold_deg)
    chosen[weights[frames, chosen] < weights[:, -1]] = -1
    weights[frames, chosen] = weights.max(axis=1) + _LEAST_PROBABILITY
    return np.asarray(weights / weights.sum(axis=1, keepdims=True))


def arg_max_rule(focus_maps: Maps, features: MapFeatures, threshold_deg: float) -> Indices:
    """The target nearest to each map's peak, or -1 if none is within the threshold.

    The threshold grows with a target that is drawn wider than usual.
    """
    peaks = direction_from(_peaks(focus_maps))
    apart = angle_deg(peaks[:, None], direction_from(features.targets))
    near = apart <= threshold_deg * features.target_spreads.max(axis=-1) / SPREAD_DEG
    if not near.any():
        return np.full(len(features), -1, dtype=np.intp)
    return np.where(near.any(axis=1), np.where(near, apart, np.inf).argmin(axis=1), -1)


def _peaks(focus_maps: Maps) -> Array:
    """(n, 2) angles. A parabola through the logarithms finds a Gaussian's top between pixels."""
    count, side, _ = focus_maps.shape
    row, column = np.divmod(focus_maps.reshape(count, -1).argmax(axis=1), side)
    top = np.stack([column, row], axis=-1)
    around = (top[:, None, None] + np.eye(2, dtype=np.intp)[:, None] * [[-1], [0], [1]]).clip(
        0, side - 1
    )
    values = focus_maps[np.arange(count)[:, None, None], around[..., 1], around[..., 0]]
    before, at, after = np.moveaxis(np.log(np.maximum(values, 1e-9)), -1, 0)
    return angles_at(top + 0.5 * (after - before) / (2 * at - before - after + 1e-6), side)


def _heights(focus_maps: Maps, features: MapFeatures) -> Array:
    """(n, k): the heights of blobs on the targets that add up to the map at their centres.

    At a centre, and only there, the losses are least when that height is the target's probability.
    """
    side = focus_maps.shape[-1]
    rows, columns = profiles(features.targets, features.target_spreads, side)
    probe_rows, probe_columns = profiles(features.targets, np.array(_PROBE_DEG), side)
    overlaps = (probe_rows @ rows.swapaxes(1, 2)) * (probe_columns @ columns.swapaxes(1, 2))
    values = ((probe_rows @ focus_maps) * probe_columns).sum(axis=-1, keepdims=True)
    return np.asarray(np.linalg.solve(overlaps + _RIDGE * np.eye(rows.shape[1]), values)[..., 0])
