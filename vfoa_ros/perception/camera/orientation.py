"""Which way up a picture is, from the turn in which its faces score best."""

from vfoa_ros.core.frame import Frame
from vfoa_ros.core.mounting import turned_picture
from vfoa_ros.core.scene import CameraSpec
from vfoa_ros.core.settings import PerceptionSettings
from vfoa_ros.perception.camera.thumbnail import shrunk
from vfoa_ros.perception.detection.finder import FaceFinder
from vfoa_ros.perception.pixels import Image

_TURNS_DEG = (0, 90, 180, 270)
# A face that is upside down is often found too, but with a lower score.
_LEAD = 2.0
_FIRST_PERIOD_NS, _PERIOD_NS = 125_000_000, 4_000_000_000


def turned_alert(rotation_deg: int) -> str:
    return (
        f"The faces show that the picture is not upright, so it was turned by {rotation_deg}° "
        f"clockwise. Set camera.rotation_deg in the scene: {rotation_deg} to confirm this, or 0 "
        "if the people really lie that way."
    )


class OrientationVote:
    def __init__(self, settings: PerceptionSettings) -> None:
        self._finder = FaceFinder(settings)
        self._evidence = dict.fromkeys(_TURNS_DEG, 0.0)

    def add(self, color: Image, thorough: bool = True) -> None:
        """A raw picture. `thorough` looks again for small faces, if it has to."""
        network = self._finder.network
        picture = shrunk(color, max(network.sweep_px))
        before = dict(self._evidence)
        for size_px in network.sweep_px[: None if thorough else 1]:
            if self._evidence == before:
                for turn_deg in _TURNS_DEG:
                    turned = turned_picture(picture, turn_deg)
                    faces = self._finder.confirm(turned, self._finder.sweep(turned, size_px))
                    self._evidence[turn_deg] += sum(self._weight(face.score) for face in faces)

    @property
    def winner_deg(self) -> int | None:
        """The clockwise turn that has a clear face's worth of evidence, and a clear lead."""
        *_, second, best = sorted(_TURNS_DEG, key=self._evidence.__getitem__)
        return best if self._evidence[best] >= max(1, _LEAD * self._evidence[second]) else None

    def _weight(self, score: float) -> float:
        """Zero for a face that is barely accepted, and one for a clear face."""
        network = self._finder.network
        return ((score - network.sure_score) / (network.clear_score - network.sure_score)) ** 4


class OrientationSearch:
    """The vote as frames come in, for a scene that does not say which way is up."""

    def __init__(self, spec: CameraSpec, settings: PerceptionSettings) -> None:
        self.found_deg: int | None = None
        self._given_deg = spec.rotation_deg
        self._vote = OrientationVote(settings) if spec.rotation_deg is None else None
        self._voted_ns: int | None = None
        self._period_ns = _FIRST_PERIOD_NS

    def add(self, frame: Frame) -> None:
        """A turn is never final, since the one face so far may be that of someone lying down."""
        if self._vote is None or self.found_deg == 0:
            return
        if self._voted_ns is None or abs(frame.stamp_ns - self._voted_ns) >= self._period_ns:
            self._vote.add(frame.color, thorough=self._voted_ns is None)
            self._voted_ns, self._period_ns = frame.stamp_ns, min(2 * self._period_ns, _PERIOD_NS)
            if self._vote.winner_deg is not None:
                self.found_deg = self._vote.winner_deg

    @property
    def rotation_deg(self) -> int:
        return self._given_deg or self.found_deg or 0

    @property
    def alert(self) -> str | None:
        return turned_alert(self.found_deg) if self.found_deg else None
