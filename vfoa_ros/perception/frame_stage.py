"""The one stage that sees whole pictures: the camera's state, the people and the things."""

from vfoa_ros.core.frame import Frame
from vfoa_ros.core.mounting import Mounting
from vfoa_ros.core.scene import Scene
from vfoa_ros.core.settings import PerceptionSettings
from vfoa_ros.core.tracks import Tracks
from vfoa_ros.perception.skeleton import SkeletonStage


class FrameStage:
    def __init__(self, scene: Scene, settings: PerceptionSettings) -> None:
        self._mounting = Mounting(scene.camera)
        camera = scene.camera.model_copy(update={"mirrored": False})
        self._skeleton = SkeletonStage(scene.model_copy(update={"camera": camera}), settings)

    def process(self, frame: Frame) -> Tracks:
        return self.look(frame)[1]

    def look(self, frame: Frame) -> tuple[Frame, Tracks]:
        """Also gives the frame that the tracks refer to."""
        frame = self._mounting.upright(frame)
        return frame, self._skeleton.process(frame)

    def swap(self, name_a: str, name_b: str) -> None:
        self._skeleton.swap(name_a, name_b)

    def save_state(self) -> str:
        return self._skeleton.save_state()

    def restore_state(self, state: str) -> None:
        self._skeleton.restore_state(state)
