"""Who and what is where in a picture. Nothing here may hint at where anyone looks."""

import numpy as np
from numpy.typing import ArrayLike

from vfoa_ros.core.camera import Camera
from vfoa_ros.core.timeline import Timeline
from vfoa_ros.pages.drawing import box_in_picture
from vfoa_ros.pages.review.footage import Picture
from vfoa_ros.pages.server import Reply

_RING_RADIUS_M = 0.16
_USUAL_DEPTH_M = 1.5
_SAME_VIEW = 0.02
"""How far a head may be from where its position projects, as a share of the picture's width."""


def marks_in(picture: Picture, timeline: Timeline) -> Reply:
    camera, time_s = picture.frame.camera, timeline.time_s
    index = min(int(np.searchsorted(time_s, picture.time_s - 1e-3)), len(time_s) - 1)
    heads, is_same_view = [], True
    for name, series in timeline.people.items():
        row = min(int(np.searchsorted(series.frames, index)), len(series.frames) - 1)
        if series.frames[row] != index:
            continue
        position, pixel = series.position[row], series.pixel[row]
        projected = camera.project(position)
        is_same_view &= not np.abs(pixel - projected).max() > _SAME_VIEW * camera.width
        at = projected if np.isnan(pixel).any() else pixel
        if not np.isnan(at).any():
            heads.append(head_at(name, at, camera, position[2]))
    # Things have no pixels. After a bump, or through another lens, their boxes would mislead.
    things = [
        {"name": name, "box": box}
        for name, series in (timeline.targets.items() if is_same_view and heads else ())
        if (box := box_in_picture(camera, series.position[index], series.size[index])) is not None
    ]
    return {"heads": heads, "things": things}


def head_at(name: str, pixel: ArrayLike, camera: Camera, depth_m: float = np.nan) -> Reply:
    radius = camera.fx * _RING_RADIUS_M / (depth_m if depth_m > 0 else _USUAL_DEPTH_M)
    return {"name": name, "at": pixel, "radius": radius}
