"""How well one person's gaze and room were measured, whichever estimator was used."""

import numpy as np

from vfoa_ros.core.geometry import Array, angle_deg
from vfoa_ros.core.timeline import FocusSeries, Timeline
from vfoa_ros.inference.answers.decisions import evenly
from vfoa_ros.inference.view import view_of_rows

_PLACEMENT_M = 0.1
"""How far off a typed position typically is."""
_HEAD_ALONE_DEG = 20.0
"""How far the eyes typically turn from the head's direction."""
_SAMPLES = 200


def typical_error_deg(timeline: Timeline, name: str, estimate: FocusSeries) -> float:
    """Joins the stated error, the gaze's jitter, and the error of the targets' places."""
    seen = np.flatnonzero(estimate.chosen >= 0)
    if len(seen) < 2:
        return 90.0
    picked = evenly(np.arange(len(seen) - 1), _SAMPLES)
    view, after = (view_of_rows(timeline, name, seen[picked + step]) for step in (0, 1))
    stated = np.where(
        np.isnan(view.gaze[:, 0]),
        np.hypot(np.nan_to_num(view.head_error_deg), _HEAD_ALONE_DEG),
        np.nan_to_num(view.gaze_error_deg),
    )
    nearest_m: Array = np.nan_to_num(view.distance, nan=np.inf).min(axis=1, initial=np.inf)
    placement = np.degrees(np.arctan2(_PLACEMENT_M, nearest_m))
    jitter = np.median(angle_deg(view.looking, after.looking))
    return float(np.sqrt(stated.mean() ** 2 + jitter**2 + placement.mean() ** 2))
