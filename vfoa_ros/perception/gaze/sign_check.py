"""Checking that a back end's directions point the right way, on photos without labels.

A mirror image shows exchanged axes. It cannot show an inverted one, so each axis is also compared
with the head, which the eyes tend to follow.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from vfoa_ros.core.errors import InputError
from vfoa_ros.core.frame import Frame
from vfoa_ros.core.geometry import Array
from vfoa_ros.core.mounting import Mounting
from vfoa_ros.core.scene import CameraSpec
from vfoa_ros.core.settings import PerceptionSettings
from vfoa_ros.models.store import fetch_required
from vfoa_ros.perception.face.angles import turn_and_lift_deg
from vfoa_ros.perception.gaze.backend import EyeBackend
from vfoa_ros.perception.gaze.mesh import MeshNetwork
from vfoa_ros.perception.gaze.registry import create_backend
from vfoa_ros.perception.gaze.stage import face_view
from vfoa_ros.perception.gaze.visibility import facing_share
from vfoa_ros.perception.head_pose.stage import HeadPoseStage
from vfoa_ros.perception.photo import tracks_in_photo

# Angles must vary by this much before they can vouch for a sign.
_MIN_SPREAD_DEG = 8.0
# A network may follow the head only weakly, so the correlation counts and the slope does not.
_MIN_CORRELATION = 0.3
_TOO_WEAK = 0.15
_VERTICAL = "Up and down"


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
    angles = np.apply_along_axis(turn_and_lift_deg, -1, pairs)
    gaze, head = angles[:, :, 0], angles[:, :, 1]
    return [
        _mirrors(gaze),
        _follows_head("Left and right", gaze[..., 0], head[..., 0], "turned to one side"),
        _follows_head(_VERTICAL, gaze[..., 1], head[..., 1], "raised, and one with it lowered"),
    ]


def _mirrors(gaze_deg: Array) -> SignVerdict:
    """However noisy a network is, a mirror changes its turn more than its lift."""
    question = "A mirror image mirrors the gaze"
    turn, lift = np.abs(gaze_deg[:, 0] - gaze_deg[:, 1]).mean(axis=0).tolist()
    if abs(turn - lift) < _MIN_SPREAD_DEG / 2:
        return SignVerdict(question, None, "add a photo with the head and eyes turned to one side")
    detail = f"it moves {turn:.0f}° sideways and {lift:.0f}° vertically in {len(gaze_deg)} photo(s)"
    return SignVerdict(question, turn > lift, detail)


def _follows_head(axis: str, gaze_deg: Array, head_deg: Array, pose: str) -> SignVerdict:
    question = f"{axis} agree with the head"
    if head_deg.std() < _MIN_SPREAD_DEG:
        return SignVerdict(question, None, f"add a photo with the head {pose}")
    covariance = float(np.mean(gaze_deg * (head_deg - head_deg.mean())))
    follows = covariance > _MIN_CORRELATION * max(gaze_deg.std(), 1.0) * head_deg.std()
    detail = f"gaze moves {covariance / head_deg.var():+.2f}° per degree of head"
    # Sideways there is no such doubt: each mirror image has the head turned the other way.
    is_weak = axis == _VERTICAL and 0 < np.ptp(gaze_deg) < _TOO_WEAK * np.ptp(head_deg)
    if is_weak and not follows:
        return SignVerdict(question, None, f"{detail}, too little to tell; add more photos")
    return SignVerdict(question, bool(follows), detail)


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

    mirror = Mounting(CameraSpec(mirrored=True))
    for photo in photos:
        direct, mirrored = gaze_and_head(photo), gaze_and_head(mirror.upright(photo))
        if direct is not None and mirrored is not None:
            yield [direct, mirrored]
