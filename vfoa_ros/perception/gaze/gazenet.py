"""Networks of the MPIIGaze family, such as GazeNet (Zhang et al., 2019), on 36x60 eye patches.

They expect each eye as a camera would see it that looks straight at it from 0.6 m, with a focal
length of 960 px, and that is rolled with the head.
"""

import math
from pathlib import Path

import cv2
import numpy as np

from vfoa_ros.core.geometry import Array, Vector, angle_deg, cross, unit
from vfoa_ros.models.runtime import open_onnx
from vfoa_ros.perception.face.angles import MIRROR, turn_and_lift_deg
from vfoa_ros.perception.face.patches import flipped, gray
from vfoa_ros.perception.gaze.backend import FaceView, GazeReading
from vfoa_ros.perception.gaze.mesh import Mesh
from vfoa_ros.perception.gaze.user_network import Shape, from_yaw_pitch, trial_shapes, wrong_network
from vfoa_ros.perception.pixels import Image

_WIDTH, _HEIGHT, _FOCAL_PX, _DISTANCE_M = 60, 36, 960.0, 0.6
# The training data scaled every face to one adult model, so a child's eye fills the patch as well.
_MODEL_EYE_DISTANCE_M = 0.063
_LEAST_ERROR_DEG = 7.0
# They learnt from people at a laptop, and miss most of a turned head's gaze.
_ERROR_PER_HEAD_DEG = 0.6


class GazeNet:
    def __init__(self, path: Path, provider: str) -> None:
        self._network = network = open_onnx(path, provider)
        image, *poses = sorted(network.get_inputs(), key=lambda tensor: -len(tensor.shape))
        self._image, self._poses = image.name, [tensor.name for tensor in poses]
        self._channels = 3 if image.shape[1:2] == [3] else 1
        shapes: dict[str, Shape] = dict.fromkeys(self._poses, (1, 2))
        shapes[self._image] = (1, self._channels, _HEIGHT, _WIDTH)
        if trial_shapes(network, shapes) != [(1, 2)]:
            raise wrong_network(
                path,
                network,
                "GazeNet takes an eye (float) [1, 1 or 3, 36, 60], perhaps with a head pose "
                "[1, 2], and gives pitch and yaw [1, 2]",
            )

    def read_eyes(self, view: FaceView, mesh: Mesh) -> GazeReading:
        directions = []
        for side in (0, 1):
            patch, normal_from_camera = normalised_eye(view, mesh, side)
            normal_from_ray = normal_from_camera @ view.camera_from_ray
            head = normal_from_ray @ view.head
            # These networks know only a person's left eye, which is at the image's right.
            if side == 0:
                gaze = self._read(flipped(patch), head * MIRROR) * MIRROR
            else:
                gaze = self._read(patch, head)
            directions.append(normal_from_ray.T @ gaze)
        doubt_deg = float(angle_deg(*directions)) / 2
        head_deg = math.hypot(*turn_and_lift_deg(view.head))
        error_deg = math.hypot(_LEAST_ERROR_DEG, doubt_deg, _ERROR_PER_HEAD_DEG * head_deg)
        return GazeReading(unit(np.add(*directions)), error_deg)

    def _read(self, patch: Image, head: Vector) -> Vector:
        pixels = cv2.equalizeHist(patch).astype(np.float32) / np.float32(255)
        turn, lift = turn_and_lift_deg(head)
        inputs = {name: np.radians([[lift, -turn]]).astype(np.float32) for name in self._poses}
        inputs[self._image] = np.tile(pixels, (1, self._channels, 1, 1))
        pitch, yaw = self._network.run(None, inputs)[0][0]
        return from_yaw_pitch(yaw, pitch)


def normalised_eye(view: FaceView, mesh: Mesh, side: int) -> tuple[Image, Array]:
    """The gray patch of one eye, and the rotation from the real camera to the one that shows it."""
    focal = view.face.focal_px
    centre = mesh.eye_centres[:, :2].mean(axis=0) - focal * view.position[:2] / view.position[2]
    crop_from_camera = np.array([[focal, 0, centre[0]], [0, focal, centre[1]], [0, 0, 1]])
    depth_m = focal * _MODEL_EYE_DISTANCE_M / mesh.eye_distance
    eye = depth_m * np.append((mesh.eye_centres[side, :2] - centre) / focal, 1.0)

    z = unit(eye)
    y = unit(cross(z, view.camera_from_ray @ view.ray_from_head[:, 0]))
    normal_from_camera = np.stack([cross(y, z), y, z])
    zoom = _FOCAL_PX * np.linalg.norm(eye) / _DISTANCE_M
    patch_from_normal = np.array(
        [[zoom, 0, (_WIDTH - 1) / 2], [0, zoom, (_HEIGHT - 1) / 2], [0, 0, 1]]
    )
    warp = patch_from_normal @ normal_from_camera @ np.linalg.inv(crop_from_camera)
    patch = cv2.warpPerspective(
        gray(view.face.crop), warp, (_WIDTH, _HEIGHT), borderMode=cv2.BORDER_REPLICATE
    )
    return np.asarray(patch, dtype=np.uint8), normal_from_camera
