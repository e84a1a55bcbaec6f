"""How well one person's gaze and room were measured, whichever estimator was used."""

import numpy as np

from vfoa_ros.core.geometry import Array, angle_deg
from vfoa_ros.core.timeline import FocusSeries, Timeline
from vfoa_ros.inference.adaptive.bearings import stated_error_deg
from vfoa_ros.inference.adaptive.priors import PRIORS
from vfoa_ros.inference.answers.decisions import evenly
from vfoa_ros.inference.view import view_of_rows

_SAMPLES = 200


def typical_error_deg(timeline: Timeline, name: str, estimate: FocusSeries) -> float:
    """Joins the stated error, the gaze's jitter, and the error of the targets' places."""
    seen = np.flatnonzero(estimate.chosen >= 0)
    if len(seen) < 2:
        return 90.0
    picked = evenly(np.arange(len(seen) - 1), _SAMPLES)
    view, after = (view_of_rows(timeline, name, seen[picked + step]) for step in (0, 1))
    nearest_m: Array = np.nan_to_num(view.distance, nan=np.inf).min(axis=1, initial=np.inf)
    placement = np.degrees(np.arctan2(PRIORS.thing_placement_m, nearest_m))
    jitter = np.median(angle_deg(view.looking, after.looking))
    return float(np.sqrt(stated_error_deg(view).mean() ** 2 + jitter**2 + placement.mean() ** 2))
