"""The room behind the people, as one picture showed it, and where later pictures show it."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

from vfoa_ros.core.camera import Camera
from vfoa_ros.core.frame import Frame
from vfoa_ros.core.geometry import Array
from vfoa_ros.core.records import Person
from vfoa_ros.perception.camera.thumbnail import shrunk
from vfoa_ros.perception.pixels import Image

_SIDE_PX = 320
_CORNERS = 120
_CORNER_GAP_PX = 8
_MIN_CORNER_STRENGTH = 2e-4
_MAX_ROUND_TRIP_PX = 0.7
# Lowe's ratio test. The contrast is a third of his, since a background is often out of focus.
_RATIO = 0.8
_SIFT_CONTRAST = 0.015
# Around the eyes, in metres: half the width of a head, its top, its chin, and half a body's width.
_HEAD_M, _CROWN_M, _CHIN_M, _BODY_M = 0.14, -0.18, 0.09, 0.35


class Matches(NamedTuple):
    rays: Array
    """In the frame that the camera had at the start."""
    pixels: Array
    """That seem to show them now."""


class Thumbnail:
    def __init__(self, color: Image) -> None:
        self.grey = np.asarray(cv2.cvtColor(shrunk(color, _SIDE_PX), cv2.COLOR_BGR2GRAY), np.uint8)
        self._scale = color.shape[1] / self.grey.shape[1]

    def in_image(self, points: ArrayLike) -> Array:
        return np.asarray((np.array(points, np.float64).reshape(-1, 2) + 0.5) * self._scale - 0.5)

    @cached_property
    def corners(self) -> NDArray[np.float32]:
        strongest = float(cv2.cornerMinEigenVal(self.grey, 3).max())
        found = None
        if strongest > _MIN_CORNER_STRENGTH:
            quality = _MIN_CORNER_STRENGTH / strongest
            found = cv2.goodFeaturesToTrack(self.grey, 0, quality, _CORNER_GAP_PX)
        return np.asarray([] if found is None else found, np.float32).reshape(-1, 2)

    @cached_property
    def sift(self) -> tuple[Array, NDArray[np.uint8]]:
        """Pixels and descriptors. They cost as much as five frames, so they are the last resort."""
        detector = cv2.SIFT.create(contrastThreshold=_SIFT_CONTRAST)
        points, descriptors = detector.detectAndCompute(self.grey, None)
        pixels = self.in_image(np.array([point.pt for point in points]))
        return pixels, np.asarray(descriptors if points else [], np.uint8).reshape(-1, 128)


class Landmarks(NamedTuple):
    """They are found again after any turn or zoom that leaves some of them in sight."""

    rays: Array
    descriptors: NDArray[np.uint8]

    def matched(self, picture: Thumbnail) -> Matches:
        pixels, descriptors = picture.sift
        pairs = []
        if len(self.rays) and len(pixels) > 1:
            # OpenCV compares floats several times as fast as bytes.
            floats = self.descriptors.astype(np.float32), descriptors.astype(np.float32)
            nearest = cv2.BFMatcher(cv2.NORM_L2).knnMatch(*floats, 2)
            pairs = [
                (a.queryIdx, a.trainIdx) for a, b in nearest if a.distance < _RATIO * b.distance
            ]
        own, other = np.array(pairs, np.intp).reshape(-1, 2).T
        return Matches(self.rays[own], pixels[other])


class KeyView:
    def __init__(self, picture: Thumbnail, frame: Frame, people: Sequence[Person]) -> None:
        self._picture, self._camera, self._people = picture, frame.camera, people
        is_room = is_background(picture.in_image(picture.corners), frame.camera, people)
        self._corners = picture.corners[is_room][:_CORNERS]
        self.pixels = picture.in_image(self._corners)

    @cached_property
    def landmarks(self) -> Landmarks:
        pixels, descriptors = self._picture.sift
        is_room = is_background(pixels, self._camera, self._people)
        return Landmarks(self._camera.rays(pixels[is_room]), descriptors[is_room])

    def followed(self, picture: Thumbnail) -> Matches:
        """By optical flow, which is cheap, and holds for a small move."""
        before, now = self._picture.grey, picture.grey
        if before.shape != now.shape or not len(self.pixels):
            return Matches(np.empty((0, 3)), np.empty((0, 2)))
        there, found = _flow(before, now, self._corners)
        back, _ = _flow(now, before, there)
        kept = found & (np.linalg.norm(back - self._corners, axis=1) < _MAX_ROUND_TRIP_PX)
        rays = self._camera.rays(self.pixels[kept])
        return Matches(rays, picture.in_image(there[kept]))


def is_background(pixels: Array, camera: Camera, people: Sequence[Person]) -> NDArray[np.bool_]:
    kept = np.ones(len(pixels), bool)
    for position in (person.position for person in people if person.position is not None):
        metres_per_px = max(position[2], 0.1) / camera.fy
        x, y = ((pixels - camera.project(position)) * metres_per_px).T
        kept &= ~((np.abs(x) < np.where(y > _CHIN_M, _BODY_M, _HEAD_M)) & (y > _CROWN_M))
    return kept


def _flow(
    before: Image, now: Image, points: NDArray[np.float32]
) -> tuple[NDArray[np.float32], NDArray[np.bool_]]:
    moved, status, _ = cv2.calcOpticalFlowPyrLK(
        before, now, points, points.copy(), winSize=(11, 11)
    )
    return np.asarray(moved, np.float32), status.ravel() > 0
