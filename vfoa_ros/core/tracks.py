"""What passes between the perception stages: people, each with a small crop of the face."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from vfoa_ros.core.geometry import CAMERA_UP, Array, Vector
from vfoa_ros.core.records import Person, Target


@dataclass(frozen=True, eq=False)
class Face:
    crop: NDArray[np.uint8]
    """BGR, square and upright, around the face, with the whole head in it."""
    box: Array
    """The detector's box in the crop's pixels: left, top, width, height."""
    landmarks: Array
    """(5, 2) in the crop's pixels: eyes, nose tip, mouth corners; image left first in each pair."""
    window: Array
    """Where the crop lies in the image's pixels: left, top, side."""
    focal_px: float
    """The focal length in the crop's pixels."""
    score: float
    roll: float = 0.0
    """Radians, clockwise in the image, by which the window is turned about its centre.

    The crop's x axis points along (cos, sin) in the image. It is 0 unless the head lies far over.
    """


@dataclass(frozen=True, eq=False)
class HeadCrop:
    crop: NDArray[np.uint8]
    """BGR, square, around the head, not rotated."""
    box: Array
    """The head's box, hair included, in the crop's pixels: left, top, width, height."""
    window: Array
    """Where the crop lies in the image's pixels: left, top, side."""
    focal_px: float
    """The focal length in the crop's pixels."""
    body: Array | None = None
    """The person's box in the image's pixels: left, top, width, height."""


@dataclass(frozen=True, eq=False)
class TrackedPerson:
    person: Person
    face: Face | None = None
    keypoints: Array | None = None
    """BlazePose's 33 points as (u, v, visibility), in the image's pixels."""
    camera_from_head: Array | None = None
    """The head's rotation, roll included. It is the identity when the head faces (0, 0, -1)."""
    head: HeadCrop | None = None
    """Set for a head whose face does not show."""


@dataclass(frozen=True, eq=False)
class Tracks:
    stamp_ns: int
    tracks: tuple[TrackedPerson, ...] = ()
    up: Vector = field(default_factory=lambda: CAMERA_UP)
    targets: tuple[Target, ...] = ()
    """Things that perception placed in this frame."""
    alerts: tuple[str, ...] = ()
    """Problems that perception noticed in this frame, one line each."""
