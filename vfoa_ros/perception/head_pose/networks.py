"""The networks that read a head's pose from a face crop, before any correction."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np
from scipy.spatial.transform import Rotation

from vfoa_ros.core.geometry import Array, Vector, angle_deg, unit
from vfoa_ros.core.settings import PerceptionSettings
from vfoa_ros.core.tracks import Face
from vfoa_ros.models.catalogue import FSANET, INTEL_HEAD_POSE, required_models
from vfoa_ros.models.intel import open_intel
from vfoa_ros.models.runtime import open_onnx
from vfoa_ros.models.store import derived_model, weights_path
from vfoa_ros.perception.face.angles import facing
from vfoa_ros.perception.face.patches import (
    box_centre,
    box_side,
    channels_first,
    cut_patch,
    flipped,
)
from vfoa_ros.perception.gaze.mesh import MeshNetwork
from vfoa_ros.perception.pixels import Image

# A wider view than the makers' demos take. Both networks read profiles better with it.
_EXTENT_PER_BOX = 1.35
_INTEL_SHARE = 0.25
# What Intel's network adds is mostly a trait of the face, so it is kept while the pose is similar.
_SHIFT_HOLDS_NS, _SHIFT_HOLDS_DEG = 1_000_000_000, 8.0


@dataclass(frozen=True, eq=False)
class _IntelShift:
    """What Intel's network added to one of FSA-Net's directions."""

    stamp_ns: int
    of: Vector
    shift: Vector

    def holds_for(self, forward: Vector, stamp_ns: int) -> bool:
        is_recent = 0 < stamp_ns - self.stamp_ns < _SHIFT_HOLDS_NS
        return is_recent and bool(angle_deg(forward, self.of) < _SHIFT_HOLDS_DEG)


@dataclass(frozen=True, eq=False)
class HeadReading:
    """In the ray frame."""

    forward: Vector
    down: Vector
    """Toward the chin."""
    doubt_deg: float
    """How far the evidence contradicts itself."""
    intel: _IntelShift | None = None


class HeadNetwork(Protocol):
    def read(self, face: Face, stamp_ns: int, last: HeadReading | None) -> HeadReading:
        """`last` is the previous reading of the same face, which may save work."""


def create_head_network(settings: PerceptionSettings) -> HeadNetwork:
    return HeadEnsemble(settings.provider) if FSANET in required_models(settings) else MeshHead()


class HeadEnsemble:
    """FSA-Net and Intel's network, each on the face and on its mirror image.

    The mirror image cancels their bias to one side. FSA-Net is the better judge of a turn, and
    Intel's network adds what it misses of a nod.
    """

    def __init__(self, provider: str) -> None:
        self._fsanet = open_onnx(
            derived_model("fsanet-var-pair-v1.onnx", _fsanet_for_two), provider
        )
        self._intel = open_intel(INTEL_HEAD_POSE, provider)

    def read(self, face: Face, stamp_ns: int, last: HeadReading | None) -> HeadReading:
        patch = cut_patch(face.crop, box_centre(face), _EXTENT_PER_BOX * box_side(face), 64)
        direct, mirrored = self._fsanet_axes(patch)
        forward, down = unit(direct + mirrored)
        intel = last.intel if last else None
        if intel is None or not intel.holds_for(forward, stamp_ns):
            shift = _INTEL_SHARE * (self._intel_forward(face) - forward)
            intel = _IntelShift(stamp_ns, forward, shift)
        doubt_deg = float(angle_deg(direct[0], mirrored[0]))
        return HeadReading(unit(forward + intel.shift), down, doubt_deg, intel)

    def _fsanet_axes(self, patch: Image) -> Array:
        """Forward and down, by the patch and by its mirror image."""
        batch = (channels_first([patch, flipped(patch)]) - 127.5) / 128
        yaw, pitch, roll = self._fsanet.run(None, {"input": batch})[0].T
        # Its yaw is toward the image's left and its pitch upward.
        angles = np.column_stack([-pitch, yaw * (1, -1), roll * (1, -1)])
        ray_from_head = Rotation.from_euler("XYZ", angles, degrees=True).as_matrix()
        return np.stack([-ray_from_head[..., 2], ray_from_head[..., 1]], axis=1)

    def _intel_forward(self, face: Face) -> Vector:
        """Its yaw is toward the image's right and its pitch downward."""
        patch = cut_patch(face.crop, box_centre(face), _EXTENT_PER_BOX * face.box[2:], 60)
        batch = channels_first([patch, flipped(patch)])
        yaw, pitch = (out.ravel() for out in self._intel.run(["fc_y", "fc_p"], {"data": batch}))
        return facing((yaw[0] - yaw[1]) / 2, -(pitch[0] + pitch[1]) / 2)


def _fsanet_for_two() -> bytes:
    """The published file fixes the batch at one picture, which its layers do not depend on."""
    import onnx

    model = onnx.load(weights_path("fsanet-var-iter-688590.onnx"))
    for value in (*model.graph.input, *model.graph.output):
        value.type.tensor_type.shape.dim[0].dim_value = 2
    return bytes(model.SerializeToString())


class MeshHead:
    """The pose of MediaPipe's face mesh, for the model set that has only Apache-2.0 weights."""

    _DOUBT_OF_REJECTED_MESH_DEG = 15.0

    def __init__(self) -> None:
        self._network = MeshNetwork()

    def read(self, face: Face, stamp_ns: int, last: HeadReading | None) -> HeadReading:
        # The network always sees the nose on the same side, so mirror images agree.
        mirrored = bool(face.landmarks[2, 0] > face.landmarks[:2, 0].mean())
        # BlazeFace's box frames a profile badly, so the first mesh only finds the face.
        rough = self._network.read(face, mirrored)
        mesh = self._network.read(face, mirrored, rough)
        doubt_deg = float(angle_deg(rough.forward, mesh.forward))
        if not mesh.is_face:
            doubt_deg += self._DOUBT_OF_REJECTED_MESH_DEG
        return HeadReading(mesh.forward, mesh.down, doubt_deg)
