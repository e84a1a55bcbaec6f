"""Checking that a back end's directions point the right way, on photos without labels.

A mirror image shows exchanged axes. It cannot show an inverted one, so each axis is also compared
with the head, which the eyes tend to follow.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from vfoa_ros.core.errors import InputError
from vfoa_ros.core.frame import Frame
from vfoa_ros.core.geometry import Array, angle_deg
from vfoa_ros.core.mounting import Mounting
from vfoa_ros.core.scene import CameraSpec
from vfoa_ros.core.settings import PerceptionSettings
from vfoa_ros.models.store import fetch_required
from vfoa_ros.perception.face.angles import MIRROR, turn_and_lift_deg
from vfoa_ros.perception.gaze.backend import EyeBackend
from vfoa_ros.perception.gaze.mesh import MeshNetwork
from vfoa_ros.perception.gaze.registry import create_backend
from vfoa_ros.perception.gaze.stage import face_view
from vfoa_ros.perception.gaze.visibility import facing_share
from vfoa_ros.perception.head_pose.stage import HeadPoseStage
from vfoa_ros.perception.photo import tracks_in_photo

_MAX_MIRROR_ERROR_DEG = 12.0
# Heads must vary by this much before they can vouch for a sign.
_MIN_HEAD_SPREAD_DEG = 8.0
# The eyes move about as far as the head, so a true slope is near 1.
_MIN_SLOPE = 0.3


@dataclass(frozen=True)
class SignVerdict:
    question: str
    passed: bool | None
    """None when the photos cannot tell."""
    detail: str


def check_signs(photos: Iterable[Frame], settings: PerceptionSettings) -> list[SignVerdict]:
    return judge(np.array(list(_mirror_pairs(photos, settings))).reshape(-1, 2, 2, 3))


def judge(pairs: Array) -> list[SignVerdict]:
    """`pairs` is (photo, as it is or mirrored, gaze or head, 3), in the ray frame."""
    if not len(pairs):
        raise InputError("No photo shows a face that can be read. Use closer, sharper photos.")
    error_deg = float(angle_deg(pairs[:, 0, 0], pairs[:, 1, 0] * MIRROR).mean())
    gaze, head = np.apply_along_axis(turn_and_lift_deg, -1, pairs.reshape(-1, 2, 3)).swapaxes(0, 1)
    return [
        SignVerdict(
            "A mirror image mirrors the gaze",
            error_deg <= _MAX_MIRROR_ERROR_DEG,
            f"mean difference {error_deg:.1f}° on {len(pairs)} photo(s)",
        ),
        _follows_head("Left and right", gaze[:, 0], head[:, 0], "turned to one side"),
        _follows_head("Up and down", gaze[:, 1], head[:, 1], "raised, and one with it lowered"),
    ]


def _follows_head(axis: str, gaze_deg: Array, head_deg: Array, pose: str) -> SignVerdict:
    question = f"{axis} agree with the head"
    if head_deg.std() < _MIN_HEAD_SPREAD_DEG:
        return SignVerdict(question, None, f"add a photo with the head {pose}")
    slope = float(np.mean(gaze_deg * (head_deg - head_deg.mean())) / head_deg.var())
    return SignVerdict(
        question, slope >= _MIN_SLOPE, f"gaze moves {slope:+.2f}° per degree of head"
    )


def _mirror_pairs(photos: Iterable[Frame], settings: PerceptionSettings) -> Iterator[list[Array]]:
    """The back end's own reading of each photo's largest face, with no head blended in."""
    fetch_required(settings)
    backend, head_pose, mesh = create_backend(settings), HeadPoseStage(settings), MeshNetwork()

    def gaze_and_head(photo: Frame) -> Array | None:
        tracks = head_pose.process(tracks_in_photo(photo, settings, bodies=False)).tracks
        if not tracks or (view := face_view(tracks[0], photo.stamp_ns)) is None:
            return None
        if not isinstance(backend, EyeBackend):
            return np.stack([backend.read_face(view).direction, view.head])
        points = mesh.read(view.face, mirrored=False)
        if not points.is_face or facing_share(turn_and_lift_deg(view.head)[0]) < 0.5:
            return None
        return np.stack([backend.read_eyes(view, points).direction, view.head])

    for photo in photos:
        direct, mirrored = (
            gaze_and_head(photo),
            gaze_and_head(Mounting(CameraSpec(mirrored=True)).upright(photo)),
        )
        if direct is not None and mirrored is not None:
            yield [direct, mirrored]
