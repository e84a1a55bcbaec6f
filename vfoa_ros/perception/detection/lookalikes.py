"""Heads that belong to the scene's targets: a face on a screen, or a robot seen from behind."""

import re

import numpy as np

from vfoa_ros.core.camera import Camera
from vfoa_ros.core.geometry import Array
from vfoa_ros.core.scene import Scene, TargetSpec
from vfoa_ros.perception.detection.head import Detection
from vfoa_ros.perception.detection.yolox import ScoredBox

_DISPLAY = re.compile("screen|tablet|ipad|monitor|display|laptop|tv|tele|video|poster|book|mirror")
# Typed places are not exact.
_MARGIN = 1.3
# Nobody real fits, body and all, in front of a thing that is fewer face heights high than this.
_SMALL_FACES = 4.0
_WITHIN_SHARE = 0.8
# The detector imagines a body of up to 0.8 under a face on a screen.
_CLEAR_BODY_SCORE = 0.83
_IN_FRONT_M = 0.3


def target_showing(seen: Detection, scene: Scene, first_camera: Camera) -> str | None:
    """The target that a new head is a part of, if it is no person."""
    for name, spec in scene.targets.items():
        outline = _outline(spec, seen.frame.camera, first_camera)
        if outline is None or not outline.holds(seen.centre):
            continue
        if spec.position and seen.depth_m and seen.depth_m < spec.position[2] - _IN_FRONT_M:
            continue
        if name == scene.robot and seen.face is None:
            return name
        is_small = outline.size[1] < _MARGIN * _SMALL_FACES * seen.height
        may_show_it = _DISPLAY.search(name.casefold()) or (is_small and seen.face)
        if may_show_it and not _reaches_past(seen, outline):
            return name
    return None


def _reaches_past(seen: Detection, outline: ScoredBox) -> bool:
    """Whether the head is on a body that shows it to be in front of the thing."""
    body = seen.head.body if seen.head else None
    if body is None or (seen.face and body.score < _CLEAR_BODY_SCORE):
        return False
    return body.side > outline.side or body.overlap(outline) < _WITHIN_SHARE


def _outline(spec: TargetSpec, camera: Camera, first_camera: Camera) -> ScoredBox | None:
    corners: Array
    if spec.moves:
        return None
    if spec.box:
        corners = camera.project(first_camera.unproject(np.reshape(spec.box, (2, 2))))
    elif spec.position and spec.position[2] > 0:
        corners = camera.project(spec.position + np.outer([-0.5, 0.5], [*spec.size, 0]))
    else:
        return None
    return ScoredBox(corners.mean(axis=0), _MARGIN * (corners[1] - corners[0]), 1.0)
