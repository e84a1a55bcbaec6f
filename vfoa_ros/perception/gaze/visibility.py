"""How much the eyes can tell: 1 when they are open and in plain view, 0 when they are not.

The landmark networks draw open eyes on a hand or on sunglasses, so the pixels have a say too.
"""

import numpy as np

from vfoa_ros.core.tracks import Face
from vfoa_ros.perception.face.angles import ramp
from vfoa_ros.perception.face.patches import cut_patch, gray
from vfoa_ros.perception.gaze.mesh import IrisNetwork, Mesh, lid_opening

# Each pair is where the eyes count for nothing, and where they count in full.
_TURN_DEG = (80.0, 50.0)
_EYE_DISTANCE_PX = (9.0, 16.0)
_LID_OPENING = (0.14, 0.22)
_IRIS_CONTRAST = (0.07, 0.12)
_BRIGHTNESS = (0.36, 0.48)
# The mesh barely closes its lids in a blink, so only this wide an opening is taken on its word.
_SURELY_OPEN = 0.33
_FAR_EYE_HIDDEN_DEG = 35.0


def facing_share(turn_deg: float) -> float:
    """Fades toward the profile."""
    return ramp(abs(turn_deg), *_TURN_DEG)


def size_share(mesh: Mesh) -> float:
    """Fades as the eyes shrink to a few pixels."""
    return ramp(mesh.eye_distance, *_EYE_DISTANCE_PX)


def open_share(face: Face, mesh: Mesh, turn_deg: float, iris: IrisNetwork) -> float:
    """Fades as the eyes close, drop behind their lids, or are covered."""
    near = 0 if turn_deg > 0 else 1
    sides = (0, 1) if abs(turn_deg) < _FAR_EYE_HIDDEN_DEG else (near,)
    share = min(_uncovered_share(face, mesh, side) for side in sides)
    if share > 0 and lid_opening(mesh.eyes[near]) < _SURELY_OPEN:
        share *= ramp(iris.read(face, mesh, near).opening, *_LID_OPENING)
    return share


def _uncovered_share(face: Face, mesh: Mesh, side: int) -> float:
    """An eye has a dark iris beside a lighter white, which is not far darker than the cheek."""
    centre, distance = mesh.eye_centres[side, :2], mesh.eye_distance
    extent = np.array([mesh.eye_widths[side], 0.45 * distance])
    across = gray(cut_patch(face.crop, centre, extent, 16, mesh.roll))[6:10].mean(axis=0)
    cheek = gray(cut_patch(face.crop, centre + 0.4 * distance * mesh.down[:2], distance / 4, 6))
    levels = np.convolve(across, np.ones(3) / 3, "valid") / (cheek.mean() + 1)
    return ramp(levels.max() - levels.min(), *_IRIS_CONTRAST) * ramp(levels.max(), *_BRIGHTNESS)
