"""What every gaze back end takes and gives. Its own conventions end inside it."""

from dataclasses import dataclass
from typing import Protocol, runtime_checkable

from vfoa_ros.core.geometry import Array, Vector
from vfoa_ros.core.tracks import Face
from vfoa_ros.perception.gaze.mesh import Mesh


@dataclass(frozen=True, eq=False)
class FaceView:
    """One person's face at one instant."""

    name: str
    stamp_ns: int
    face: Face
    position: Vector
    """The point between the eyes, in the camera's frame."""
    camera_from_ray: Array
    ray_from_head: Array

    @property
    def head(self) -> Vector:
        """Where the face points, in the ray frame."""
        return -self.ray_from_head[:, 2]


@dataclass(frozen=True, eq=False)
class GazeReading:
    direction: Vector
    """A unit vector in the ray frame (see `perception.face.angles`)."""
    error_deg: float


@runtime_checkable
class EyeBackend(Protocol):
    """Reads the eyes alone. It is asked only when they are in view and have changed."""

    def read_eyes(self, view: FaceView, mesh: Mesh) -> GazeReading: ...


@runtime_checkable
class FaceBackend(Protocol):
    """Reads the whole face, in profile too. It is too heavy to run on every live frame."""

    def read_face(self, view: FaceView) -> GazeReading: ...
