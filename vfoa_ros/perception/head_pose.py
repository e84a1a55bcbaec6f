"""The head pose stage: where each face points."""

from dataclasses import replace

import numpy as np

from vfoa_ros.core.geometry import camera_from_ray
from vfoa_ros.core.settings import PerceptionSettings
from vfoa_ros.core.tracks import Track, Tracks
from vfoa_ros.models.runtime import open_onnx
from vfoa_ros.models.store import weights_path
from vfoa_ros.perception.face_patches import box_centre, channels_first, cut_patch


class HeadPoseStage:
    def __init__(self, settings: PerceptionSettings) -> None:
        self._network = open_onnx(weights_path("fsanet-var-iter-688590.onnx"), settings.provider)

    def process(self, tracks: Tracks) -> Tracks:
        return replace(tracks, tracks=tuple(map(self._with_head, tracks.tracks)))

    def _with_head(self, track: Track) -> Track:
        face, person = track.face, track.person
        if face is None or person.position is None:
            return track
        patch = cut_patch(face.crop, box_centre(face), 1.3 * face.box[2:], 64)
        angles = self._network.run(None, {"input": (channels_first([patch]) - 127.5) / 128})[0][0]
        (cy, cp, cr), (sy, sp, sr) = np.cos(np.radians(angles)), np.sin(np.radians(angles))
        rotation = (
            camera_from_ray(person.position)
            @ np.array([[1, 0, 0], [0, cp, sp], [0, -sp, cp]])
            @ np.array([[cy, 0, sy], [0, 1, 0], [-sy, 0, cy]])
            @ np.array([[cr, -sr, 0], [sr, cr, 0], [0, 0, 1]])
        )
        person = replace(person, head=-rotation[:, 2], head_error_deg=15.0)
        return replace(track, person=person, camera_from_head=rotation)
