"""Noticing depth that is not registered to the colour image, whatever its messages claim."""

from collections import deque
from statistics import fmean

import numpy as np

from vfoa_ros.core.frame import Frame
from vfoa_ros.core.tracks import Face, Tracks
from vfoa_ros.perception.positions import depth_at

DEPTH_ALERT = (
    "The depth image has no heads where the faces are, so it is not used, and distances "
    "come from face size. Record depth that is registered to the colour image, with camera_info."
)
# From a toddler's through a lens wider than assumed, to the largest adult's with a margin.
_FACE_HEIGHTS_M = (0.06, 0.26)
# Left of a face's crop, right of it and above it, where the room shows behind a head.
_BESIDE = np.array([[-0.5, 0], [0.5, 0], [0, -0.5]])
_HEAD_STEP_M = 0.1
_CHECKS_KEPT = 10
_PERIOD_NS = 200_000_000
_DISTRUST, _TRUST = 0.55, 0.2


class DepthCheck:
    """Unregistered depth shows the wall where the colour image shows a face."""

    def __init__(self) -> None:
        self.is_trusted = True
        self._misfits: deque[bool] = deque(maxlen=_CHECKS_KEPT)
        self._checked_ns: int | None = None

    def add(self, frame: Frame, tracks: Tracks) -> None:
        is_due = self._checked_ns is None or abs(frame.stamp_ns - self._checked_ns) >= _PERIOD_NS
        if frame.depth is None or not is_due:
            return
        faces = filter(None, (track.face for track in tracks.tracks))
        if fits := [fit for face in faces if (fit := _fits(frame, face)) is not None]:
            self._checked_ns = frame.stamp_ns
            self._misfits.append(not any(fits))
            self.is_trusted = fmean(self._misfits) < (_DISTRUST if self.is_trusted else _TRUST)


def _fits(frame: Frame, face: Face) -> bool | None:
    """Whether the depth has a head there: one of a possible size, or one that stands out."""
    (_, _, side), (_, _, _, height_px) = face.window, face.box
    centre = face.window[:2] + side / 2
    if (depth_m := depth_at(frame, centre, side / 8)) is None:
        return None
    smallest, largest = _FACE_HEIGHTS_M
    if smallest < depth_m * height_px / face.focal_px < largest:
        return True
    beside = (depth_at(frame, centre + side * offset, side / 16) for offset in _BESIDE)
    return any(other is not None and other > depth_m + _HEAD_STEP_M for other in beside)
