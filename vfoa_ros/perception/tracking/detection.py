"""One head in one frame, before it has a name."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from vfoa_ros.core.frame import Frame
from vfoa_ros.core.geometry import Array
from vfoa_ros.perception.detection.face import Detection
from vfoa_ros.perception.pixels import Image, grid, values_at
from vfoa_ros.perception.positions import depths, face_height_m, head_depth, metres_per_depth
from vfoa_ros.perception.tracking.clothing import outfit

# In face heights from the face's centre.
_EYES = np.array([0.0, -0.12])
_COLLAR = grid(12, 5) * (1.3, 0.4) + (0.0, 0.8)
_CHEST = grid(12, 5) * (1.3, 0.5) + (0.0, 1.25)
_MIN_SAMPLES = 12
_TORSO_DEPTH_M = 0.45


@dataclass(frozen=True, eq=False)
class Sighting:
    frame: Frame
    centre: Array
    height: float
    """Of the face, in pixels, or what it would be if it showed."""
    face: Detection | None = None

    @classmethod
    def of(cls, frame: Frame, face: Detection) -> "Sighting":
        return cls(frame, face.centre, face.height, face)

    @property
    def eyes(self) -> Array:
        return self.face.eyes if self.face else self.centre + _EYES * self.height

    def position(self, head_width_m: float | None = None) -> Array:
        """The point between the eyes, from this frame alone."""
        size = metres_per_depth(self.frame, self.centre, self.height)
        depth = self.depth_m or face_height_m(head_width_m) / size
        return self.frame.camera.unproject(self.eyes) * depth

    @cached_property
    def depth_m(self) -> float | None:
        return head_depth(self.frame, self.centre, self.height)

    @cached_property
    def worn_colors(self) -> list[Image]:
        """BGR samples (n, 3) of the collar and of the chest, as far as those are in view."""
        # In profile, the torso is behind the face.
        shift = np.array([-self.face.nose_offset if self.face else 0.0, 0.0])
        bands = []
        for band in (_COLLAR, _CHEST):
            pixels = self.centre + (band + shift) * self.height
            if self.depth_m is not None:
                is_other_thing = np.abs(depths(self.frame, pixels) - self.depth_m) > _TORSO_DEPTH_M
                pixels = pixels[~is_other_thing]
            bands.append(values_at(self.frame.color, pixels)[0])
        return [colors for colors in bands if len(colors) >= _MIN_SAMPLES]

    @cached_property
    def clothing(self) -> Array | None:
        return outfit(self.worn_colors[0], self.worn_colors[-1]) if self.worn_colors else None
