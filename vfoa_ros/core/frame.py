"""One capture: what a source yields and the skeleton stage takes."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from vfoa_ros.core.camera import Camera
from vfoa_ros.core.geometry import Vector


@dataclass(frozen=True, eq=False)
class Depth:
    """Depth along z, registered to the colour image, though perhaps at another resolution.

    It stays in the sensor's unit, so that only the pixels that are sampled get converted.
    Zero, NaN and infinity are holes.
    """

    values: NDArray[Any]
    metres_per_unit: float


@dataclass(frozen=True, eq=False)
class Frame:
    stamp_ns: int
    color: NDArray[np.uint8]
    """BGR, (height, width, 3). It may be a read-only or strided view of a message."""
    camera: Camera
    depth: Depth | None = None
    up: Vector | None = None
    """The room's up direction, where the camera measures it."""
