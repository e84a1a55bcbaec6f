"""MediaPipe's face mesh and iris networks: eye corners, eyelids, irises and lips."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from vfoa_ros.core.geometry import Array, Vector, cross, unit
from vfoa_ros.core.tracks import Face
from vfoa_ros.models.store import weights_path
from vfoa_ros.models.tflite_network import TfliteNetwork
from vfoa_ros.perception.face.patches import (
    box_centre,
    box_side,
    crop_from_patch,
    cut_patch,
    face_roll,
    flipped,
)
from vfoa_ros.perception.pixels import Image

# Indices into the 468 points. Each pair of rows is the image's left side, then its right.
_EYE_POINTS = np.array([[33, 133], [263, 362]])
_SIDE_POINTS = np.array([[33, 133, 234, 61, 127, 93], [263, 362, 454, 291, 356, 323]])
_BROW_POINTS, _CHIN_POINTS, _LIP_POINTS = [10, 151, 9], [152, 175, 199], [13, 14]
# Indices into the iris network's outline of an eye: corners, and the middles of the lids.
_OUTLINE_POINTS = [0, 8, 12, 4]


@dataclass(frozen=True, eq=False)
class Mesh:
    """In the crop's pixels, with depth in the same unit. The eye at the image's left is first."""

    eyes: Array
    """(2, 2, 3): the outer and the inner corner of each."""
    forward: Vector
    down: Vector
    lip_gap: float
    outline: Array
    """(2, 2): the top left and the bottom right of all the points."""
    is_face: bool

    @cached_property
    def eye_centres(self) -> Array:
        return np.asarray(self.eyes.mean(axis=1))

    @cached_property
    def eye_widths(self) -> Array:
        """As they appear in the image."""
        return np.asarray(np.linalg.norm(self.eyes[:, 0, :2] - self.eyes[:, 1, :2], axis=1))

    @cached_property
    def eye_distance(self) -> float:
        return math.dist(*self.eye_centres)

    @cached_property
    def roll(self) -> float:
        """The clockwise angle of the line through the eyes, in radians."""
        right, down, _ = self.eye_centres[1] - self.eye_centres[0]
        return math.atan2(down, right)


@dataclass(frozen=True, eq=False)
class EyeOutline:
    iris: Array
    """Its centre, in the crop's pixels."""
    opening: float
    """The gap between the lids, as a share of the eye's width."""
    lid_height: float
    """The upper lid's height above the corners, as a share of the distance between the eyes."""


def _run(
    network: TfliteNetwork, crop: Image, centre: Array, extent: float, roll: float, mirrored: bool
) -> tuple[list[NDArray[np.float32]], Array]:
    """The flat outputs, and the map (2, 3) from the network's positions to the crop's."""
    patch = cut_patch(crop, centre, extent, network.width, roll)
    extents = np.array([-extent if mirrored else extent, extent])
    warp = crop_from_patch(centre, extents, network.width, roll)
    # The networks count from the corner of the first pixel.
    warp[:, 2] -= (warp[:, 0] + warp[:, 1]) / 2
    return [out.ravel() for out in network(flipped(patch) if mirrored else patch)], warp


def _in_crop(flat: NDArray[np.float32], warp: Array) -> Array:
    points = flat.reshape(-1, 3)
    depth = points[:, 2] * math.hypot(*warp[:, 0])
    return np.column_stack([points[:, :2] @ warp[:, :2].T + warp[:, 2], depth])


class MeshNetwork:
    def __init__(self) -> None:
        self._network = TfliteNetwork(weights_path("face_landmark.tflite"))

    def read(self, face: Face, mirrored: bool, rough: Mesh | None = None) -> Mesh:
        """With `mirrored`, the network sees the mirror image; the result is the true face's.

        A `rough` mesh frames the face in place of the detector's box.
        """
        if rough is None:
            region = box_centre(face), 1.4 * box_side(face), face_roll(face)
        else:
            side = float(np.ptp(rough.outline, axis=0).max())
            roll = math.atan2(-rough.down[0], rough.down[1])
            region = rough.outline.mean(axis=0), 1.5 * side, roll
        (flat, logit), warp = _run(self._network, face.crop, *region, mirrored)
        points = _in_crop(flat, warp)
        sides = slice(None, None, -1 if mirrored else 1)
        left, right = points[_SIDE_POINTS[sides]].sum(axis=1)
        down = unit((points[_CHIN_POINTS] - points[_BROW_POINTS]).sum(axis=0))
        return Mesh(
            eyes=points[_EYE_POINTS[sides]],
            forward=unit(cross(down, right - left)),
            down=down,
            lip_gap=math.dist(*points[_LIP_POINTS]),
            outline=np.stack([points[:, :2].min(axis=0), points[:, :2].max(axis=0)]),
            is_face=bool(logit[0] > 0),
        )


class IrisNetwork:
    def __init__(self) -> None:
        self._network = TfliteNetwork(weights_path("iris_landmark.tflite"))

    def read(self, face: Face, mesh: Mesh, side: int) -> EyeOutline:
        """`side` is 0 for the eye at the image's left, the only kind that the network knows."""
        extent = 2.3 * float(mesh.eye_widths[side])
        (outline, iris), warp = _run(
            self._network,
            face.crop,
            mesh.eye_centres[side, :2],
            extent,
            mesh.roll,
            mirrored=side == 1,
        )
        outer, inner, upper, lower = _in_crop(outline, warp)[_OUTLINE_POINTS, :2]
        above = (upper - (outer + inner) / 2) @ (math.sin(mesh.roll), -math.cos(mesh.roll))
        return EyeOutline(
            iris=_in_crop(iris, warp)[:, :2].mean(axis=0),
            opening=math.dist(upper, lower) / max(math.dist(outer, inner), 1e-6),
            lid_height=float(above) / mesh.eye_distance,
        )
