"""How much the eyes can tell: 1 when they are in plain view, 0 when they are not.

The landmark networks draw eyes on a hand or on sunglasses, so the pixels have a say too.
"""

import numpy as np

from vfoa_ros.core.tracks import Face
from vfoa_ros.perception.face.angles import ramp
from vfoa_ros.perception.face.patches import cut_patch, gray
from vfoa_ros.perception.gaze.mesh import Mesh

# Each pair is where the eyes count for nothing, and where they count in full.
_TURN_DEG = (100.0, 55.0)
_EYE_DISTANCE_PX = (9.0, 16.0)
_CONTRAST = (0.06, 0.14)
_BRIGHTNESS = (0.18, 0.28)
_FAR_EYE_HIDDEN_DEG = 35.0


def near_side(turn_deg: float) -> int:
    """The eye that is nearer to the camera; 0 is the one at the image's left."""
    return 0 if turn_deg > 0 else 1


def facing_share(turn_deg: float) -> float:
    """Fades toward the profile."""
    return ramp(abs(turn_deg), *_TURN_DEG)


def size_share(mesh: Mesh) -> float:
    """Fades as the eyes shrink to a few pixels."""
    return ramp(mesh.eye_distance, *_EYE_DISTANCE_PX)


def uncovered_share(face: Face, mesh: Mesh, turn_deg: float) -> float:
    """Fades as an eye that should show is covered."""
    sides = (0, 1) if abs(turn_deg) < _FAR_EYE_HIDDEN_DEG else (near_side(turn_deg),)
    return min(_looks_like_an_eye(face, mesh, side) for side in sides)


def _looks_like_an_eye(face: Face, mesh: Mesh, side: int) -> float:
    """Even in shadow, an eye has dark and light parts, and is not black beside the cheek."""
    centre, distance = mesh.eye_centres[side, :2], mesh.eye_distance
    extent = np.array([mesh.eye_widths[side], 0.45 * distance])
    across = gray(cut_patch(face.crop, centre, extent, 16, mesh.roll))[6:10].mean(axis=0)
    cheek = gray(cut_patch(face.crop, centre + 0.4 * distance * mesh.down[:2], distance / 4, 6))
    levels = np.convolve(across, np.ones(3) / 3, "valid")
    darkest, lightest = float(levels.min()), max(float(levels.max()), 1.0)
    brightness = lightest / (float(cheek.mean()) + 1)
    return ramp(1 - darkest / lightest, *_CONTRAST) * ramp(brightness, *_BRIGHTNESS)
