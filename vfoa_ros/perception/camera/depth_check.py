"""Noticing depth that is not registered to the colour image, whatever its messages claim."""

from vfoa_ros.core.frame import Frame
from vfoa_ros.core.tracks import Tracks
from vfoa_ros.perception.positions import depth_at

DEPTH_ALERT = (
    "The depth at people's faces gives them impossible sizes, so it is not used, and distances "
    "come from face size. Record depth that is registered to the colour image, with camera_info."
)
# From a toddler's through a lens wider than assumed, to the largest adult's with a margin.
_FACE_HEIGHTS_M = (0.06, 0.26)
_RATE = 0.2
_PERIOD_NS = 200_000_000
_DISTRUST, _TRUST = 0.55, 0.2


class DepthCheck:
    """Unregistered depth shows the wall where the colour image shows a face."""

    def __init__(self) -> None:
        self.is_trusted = True
        self._misfit = 0.0
        """The recent share of frames in which no face fits its depth."""
        self._checked_ns: int | None = None

    def add(self, frame: Frame, tracks: Tracks) -> None:
        is_due = self._checked_ns is None or abs(frame.stamp_ns - self._checked_ns) >= _PERIOD_NS
        if frame.depth is None or not is_due:
            return
        fits = []
        for face in filter(None, (track.face for track in tracks.tracks)):
            _, _, side = face.window
            centre, (_, _, _, height_px) = face.window[:2] + side / 2, face.box
            if depth_m := depth_at(frame, centre, side / 8):
                smallest, largest = _FACE_HEIGHTS_M
                fits.append(smallest < depth_m * height_px / face.focal_px < largest)
        if fits:
            self._checked_ns = frame.stamp_ns
            self._misfit += _RATE * ((not any(fits)) - self._misfit)
            self.is_trusted = self._misfit < (_DISTRUST if self.is_trusted else _TRUST)
