"""A camera's turn and zoom since the start, and fitting them to matched features."""

from dataclasses import replace
from typing import NamedTuple

import cv2
import numpy as np

from vfoa_ros.core.camera import Camera
from vfoa_ros.core.geometry import Array, angle_deg

MIN_INLIERS = 12
# Shares of the picture's width: of a rough and of a fitted match, and of a move that is left alone.
_ROUGH, _FINE, _DEAD_BAND = 0.012, 0.005, 0.008
# Matches that span less of the picture say little about the rest of it.
_MIN_AREA = 0.04
_STEPS, _NUDGE = 4, 1e-5
# What a step leaves to be done is about its square, which here is under a pixel.
_LINEAR_STEP = 0.02
# A turn, or a digital zoom off the middle. Fitted together, they would trade off at random.
_EXPLANATIONS = (
    ("log_zoom", "turn_x", "turn_y", "roll"),
    ("log_zoom", "shift_x", "shift_y", "roll"),
)


class CameraMove(NamedTuple):
    log_zoom: float = 0.0
    shift_x: float = 0.0
    """Of the optical centre, in widths of the picture, as a digital zoom off the middle gives."""
    shift_y: float = 0.0
    turn_x: float = 0.0
    """With the next two, `Camera.turn`."""
    turn_y: float = 0.0
    roll: float = 0.0

    def applied_to(self, lens: Camera) -> Camera:
        if not any(self):
            return lens
        zoom = float(np.exp(self.log_zoom))
        return replace(
            lens,
            fx=lens.fx * zoom,
            fy=lens.fy * zoom,
            cx=lens.cx + self.shift_x * lens.width,
            cy=lens.cy + self.shift_y * lens.width,
            turn=(self.turn_x, self.turn_y, self.roll),
        )

    def largest_angle_deg(self, lens: Camera, since: "CameraMove") -> float:
        """How far the ray of any corner has moved."""
        corners = np.array([[0, 0], [0, 1], [1, 0], [1, 1]]) * (lens.width, lens.height)
        before, now = (move.applied_to(lens).rays(corners) for move in (since, self))
        return float(angle_deg(before, now).max())

    def refitted(self, lens: Camera, rays: Array, pixels: Array) -> "CameraMove | None":
        """The move that shows these rays at these pixels, or None if too few of them agree."""
        expected = self.applied_to(lens).project(rays)
        ahead = np.isfinite(expected).all(axis=1)
        rays, pixels, expected = rays[ahead], pixels[ahead], expected[ahead]
        if len(rays) < MIN_INLIERS:
            return None
        similarity, agreed = cv2.estimateAffinePartial2D(
            expected, pixels, ransacReprojThreshold=_ROUGH * lens.width
        )
        if similarity is None:
            return None
        inliers = agreed.ravel() > 0
        unmoved = np.linalg.norm(pixels - expected, axis=1) < _DEAD_BAND * lens.width
        if unmoved.sum() >= max(MIN_INLIERS, inliers.sum() / 2):
            return self
        for _ in range(2):
            if inliers.sum() < MIN_INLIERS or spanned_share(pixels[inliers], lens) < _MIN_AREA:
                return None
            fits = (
                self._fitted(names, lens, rays[inliers], pixels[inliers]) for names in _EXPLANATIONS
            )
            _, move = min(fits)
            misses = np.linalg.norm(move.applied_to(lens).project(rays) - pixels, axis=1)
            inliers = misses < _FINE * lens.width
        return move if inliers.sum() >= MIN_INLIERS else None

    def _fitted(
        self, names: tuple[str, ...], lens: Camera, rays: Array, pixels: Array
    ) -> tuple[float, "CameraMove"]:
        """The squared error and the move, by Gauss-Newton steps in the named fields."""

        def move_of(values: Array) -> CameraMove:
            return self._replace(**dict(zip(names, values.clip(-3, 3).tolist(), strict=True)))

        def misses(values: Array) -> Array:
            offsets = (move_of(values).applied_to(lens).project(rays) - pixels).ravel()
            return np.where(np.isnan(offsets), 1e6, offsets)

        # SciPy's solver would stall a live camera for the third of a second that it takes to load.
        values = np.array([getattr(self, name) for name in names])
        for _ in range(_STEPS):
            here = misses(values)
            slopes = [
                (misses(values + nudge) - here) / _NUDGE for nudge in _NUDGE * np.eye(len(names))
            ]
            step = np.linalg.lstsq(np.transpose(slopes), here, rcond=None)[0]
            values = values - step
            if np.abs(step).max() < _LINEAR_STEP:
                break
        return float((misses(values) ** 2).sum()), move_of(values)


def spanned_share(pixels: Array, lens: Camera) -> float:
    hull = cv2.convexHull(pixels.astype(np.float32))
    return cv2.contourArea(hull) / (lens.width * lens.height)
