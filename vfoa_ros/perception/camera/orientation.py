"""Which way up a picture is, from the turn in which its faces score best."""

from vfoa_ros.core.mounting import turned_picture
from vfoa_ros.core.settings import PerceptionSettings
from vfoa_ros.perception.camera.thumbnail import shrunk
from vfoa_ros.perception.detection.finder import FaceFinder
from vfoa_ros.perception.pixels import Image

_TURNS_DEG = (0, 90, 180, 270)
# A face that is upside down is often found too, but with a third of the evidence or less.
_LEAD = 2.0


def turned_alert(rotation_deg: int) -> str:
    return (
        f"The faces show that the picture is not upright, so it was turned by {rotation_deg}° "
        f"clockwise. Set camera.rotation_deg in the scene: {rotation_deg} to confirm this, or 0 "
        "if the people really lie that way."
    )


class OrientationVote:
    def __init__(self, settings: PerceptionSettings, mirrored: bool = False) -> None:
        self._finder = FaceFinder(settings)
        self._mirrored = mirrored
        self._evidence = dict.fromkeys(_TURNS_DEG, 0.0)

    def add(self, color: Image, thorough: bool = True) -> None:
        """A picture that was not turned. `thorough` looks again for small faces, if it has to."""
        network = self._finder.network
        picture = shrunk(color[:, ::-1] if self._mirrored else color, max(network.sweep_px))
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
        return ((score - network.sure_score) / (network.clear_score - network.sure_score)) ** 2
