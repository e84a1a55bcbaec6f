"""How much likelier a head is someone known than anyone else, as natural log odds.

Association from frame to frame and re-identification add up the same terms: where the head is, and
how it looks. They differ only in how old the knowledge is.
"""

import math
from dataclasses import dataclass, field

import numpy as np

from vfoa_ros.core.camera import Camera
from vfoa_ros.core.geometry import Array
from vfoa_ros.perception.detection.clothing import difference

RETURN_LOG_ODDS = -2.5
"""The prior that a head which turns up is someone who was out of sight."""

# A head is near its expected place, within a spread that grows, or else anywhere. In face heights:
_SPREAD, _SPREAD_PER_S, _MAX_SPREAD = 0.2, 2.0, 1.0
_PICTURE_AREA = 100.0
_NEAR_LIFETIME_S = 1.5
_MAX_COAST_S = 0.5
_STOPPED_SHARE = 0.2
# Standard deviations of a log ratio: for one person, and between any two.
_HEIGHT_PX_SIGMAS = 0.17, 0.5
_DEPTH_SIGMAS = 0.06, 0.25
_HEIGHT_M_SIGMAS = 0.08, 0.12
_OUTLIER_SHARE = 0.02
# One outfit mostly stays within 0.25 of itself; two others are mostly 0.3 to 0.7 apart.
_EVEN_DIFFERENCE, _LOG_ODDS_PER_DIFFERENCE = 0.3, 20.0


@dataclass(frozen=True, eq=False)
class HeadState:
    """Where a head was at some time. Pixels, and seconds on the stage's clock."""

    time_s: float
    centre: Array
    height: float
    depth_m: float | None = None
    """Only if it was measured."""
    velocity: Array = field(default_factory=lambda: np.zeros(2))
    is_at_side: bool = False
    """Of the picture, where strangers come in too."""

    def seen_by(self, new: Camera, old: Camera) -> "HeadState":
        """The same state after a zoom, a bump or a change of the image's size."""
        centre = np.nan_to_num(new.project(old.unproject(self.centre)))
        return HeadState(self.time_s, centre, self.height * new.fy / old.fy, self.depth_m)

    def expected_centre(self, now_s: float) -> Array:
        return self.centre + self.velocity * min(max(now_s - self.time_s, 0), _MAX_COAST_S)


@dataclass(frozen=True, eq=False)
class Appearance:
    """Nothing in it describes a face."""

    clothing: Array | None = None
    face_height_m: float | None = None
    """Known only where there is depth."""


def place_log_odds(known: HeadState, seen: HeadState, elapsed_s: float) -> float:
    if known.is_at_side and seen.time_s - known.time_s > _MAX_COAST_S:
        return 0.0
    spread = min(_SPREAD + _SPREAD_PER_S * elapsed_s, _MAX_SPREAD)
    moved_on, stopped = (
        math.exp(-0.5 * (math.dist(seen.centre, centre) / known.height / spread) ** 2)
        for centre in (known.expected_centre(seen.time_s), known.centre)
    )
    near = (1 - _STOPPED_SHARE) * moved_on + _STOPPED_SHARE * stopped
    near *= _PICTURE_AREA / (2 * math.pi * spread**2)
    near *= _odds(known.height, seen.height, _HEIGHT_PX_SIGMAS)
    near *= _odds(known.depth_m, seen.depth_m, _DEPTH_SIGMAS)
    share = (1 - _OUTLIER_SHARE) * math.exp(-elapsed_s / _NEAR_LIFETIME_S)
    return math.log(share * near + 1 - share)


def appearance_log_odds(known: Appearance, seen: Appearance) -> float:
    unlike = difference(known.clothing, seen.clothing)
    clothes = 0 if unlike is None else _LOG_ODDS_PER_DIFFERENCE * (_EVEN_DIFFERENCE - unlike)
    return clothes + math.log(_odds(known.face_height_m, seen.face_height_m, _HEIGHT_M_SIGMAS))


def _odds(a: float | None, b: float | None, sigmas: tuple[float, float]) -> float:
    """That two measures are of one person rather than of two."""
    if a is None or b is None:
        return 1.0
    same, other = sigmas
    ratio = other / same * math.exp(-0.5 * math.log(a / b) ** 2 * (same**-2 - other**-2))
    return (1 - _OUTLIER_SHARE) * ratio + _OUTLIER_SHARE
