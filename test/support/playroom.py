"""A drawn room with a patterned wall and a toy, seen by a camera that can turn and zoom."""

from functools import cache

import cv2
import numpy as np

from vfoa_ros.core.camera import Camera
from vfoa_ros.core.frame import Frame

CAMERA = Camera.from_hfov(640, 360)
PERIOD_NS = 40_000_000
TOY_PX = 48


@cache
def wall(seed=0):
    """Grey and brown blocks, over three times the camera's view each way."""
    rng = np.random.default_rng(seed)
    picture = np.full((3 * CAMERA.height, 3 * CAMERA.width, 3), 120, np.uint8)
    for _ in range(2500):
        corner, level = rng.integers(0, picture.shape[1::-1]), int(rng.integers(30, 220))
        shade = (level, level, level + int(rng.integers(0, 30)))
        cv2.rectangle(
            picture, corner.tolist(), (corner + rng.integers(8, 60, 2)).tolist(), shade, -1
        )
    return cv2.GaussianBlur(picture, (0, 0), 1)


def frame(number, toy=None, seen_by=CAMERA, seed=0, depth=None):
    """`toy` is a pixel of the unmoved camera. The frame does not tell of `seen_by`."""
    picture, margin = wall(seed).copy(), np.array([CAMERA.width, CAMERA.height])
    if toy is not None:
        u, v = np.rint(margin + toy).astype(int).tolist()
        cv2.circle(picture, (u, v), TOY_PX // 2, (60, 200, 40), -1)
        cv2.circle(picture, (u - 6, v - 5), 8, (200, 60, 20), -1)
        cv2.line(picture, (u - 10, v + 12), (u + 14, v + 8), (0, 230, 230), 4)
    corners = np.array([[0, 0], [640, 0], [640, 360], [0, 360]], np.float32)
    on_wall = (CAMERA.project(seen_by.unproject(corners)) + margin).astype(np.float32)
    color = cv2.warpPerspective(picture, cv2.getPerspectiveTransform(on_wall, corners), (640, 360))
    return Frame(number * PERIOD_NS, color, CAMERA, depth)


def box_around(u, v):
    return [u - TOY_PX / 2, v - TOY_PX / 2, u + TOY_PX / 2, v + TOY_PX / 2]
