"""One head in one frame, before it has a name."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from vfoa_ros.core.frame import Frame
from vfoa_ros.core.geometry import Array
from vfoa_ros.perception.detection.face import FaceBox, Place
from vfoa_ros.perception.detection.yolox import HeadBox
from vfoa_ros.perception.pixels import Image, grid, turning, values_at
from vfoa_ros.perception.positions import depths, face_height_m, head_depth, metres_per_depth

# Medians over 130 heads in everyday pictures, in sides of the head's box.
FACE_PER_HEAD, _FACE_BELOW_HEAD = 0.66, 0.12
# In face heights from the face's centre.
_EYES = np.array([0.0, -0.12])
_COLLAR = grid(12, 5) * (1.3, 0.4) + (0.0, 0.8)
_CHEST = grid(12, 5) * (1.3, 0.5) + (0.0, 1.25)
_MIN_SAMPLES = 12
_TORSO_DEPTH_M = 0.45


@dataclass(frozen=True, eq=False)
class Detection:
    frame: Frame
    centre: Array
    height: float
    """Of the face, in pixels, or what it would be if it showed."""
    roll: float = 0.0
    face: FaceBox | None = None
    head: HeadBox | None = None
    """Only in a frame in which the head detector ran."""
    is_sure: bool = False
    """Whether a detector vouches for it. Otherwise it only follows from the frame before."""
    carries: object = None
    """The track whose earlier detection this is, if its pixels have merely shifted."""
    may_be_new: bool = False
    """Whether it is evidence enough of a person whom nobody has seen yet."""

    @classmethod
    def of_face(cls, frame: Frame, face: FaceBox) -> "Detection":
        return cls(frame, *face.place, face, is_sure=face.is_sure)

    @classmethod
    def of_head(cls, frame: Frame, head: HeadBox) -> "Detection":
        centre = head.centre + turning(head.roll)[:, 1] * _FACE_BELOW_HEAD * head.side
        return cls(frame, centre, FACE_PER_HEAD * head.side, head.roll, head=head, is_sure=True)

    def carried(self, frame: Frame, shift: Array, track: object) -> "Detection":
        centre, face = self.centre + shift, self.face
        if face:
            face = replace(face, centre=centre, landmarks=face.landmarks + shift)
        return Detection(frame, centre, self.height, self.roll, face, carries=track)

    @property
    def place(self) -> Place:
        return Place(self.centre, self.height, self.roll)

    @property
    def eyes(self) -> Array:
        return self.face.eyes if self.face else self._pixels(_EYES)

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
            pixels = self._pixels(band + shift)
            if self.depth_m is not None:
                is_other_thing = np.abs(depths(self.frame, pixels) - self.depth_m) > _TORSO_DEPTH_M
                pixels = pixels[~is_other_thing]
            bands.append(values_at(self.frame.color, pixels)[0])
        return [colors for colors in bands if len(colors) >= _MIN_SAMPLES]

    def _pixels(self, offsets: Array) -> Array:
        return np.asarray(self.centre + self.height * offsets @ turning(self.roll).T)
