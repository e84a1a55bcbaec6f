"""The tracker and the roster on drawn detections: no network, no photo."""

from dataclasses import dataclass

import numpy as np

from vfoa_ros.core.camera import Camera
from vfoa_ros.core.frame import Frame
from vfoa_ros.core.geometry import CAMERA_UP
from vfoa_ros.core.scene import Scene
from vfoa_ros.perception.detection.face import FaceBox
from vfoa_ros.perception.detection.head import FACE_PER_HEAD, Detection
from vfoa_ros.perception.detection.yolox import HeadBox, ScoredBox
from vfoa_ros.perception.tracking.head_tracker import HeadTracker
from vfoa_ros.perception.tracking.light import RoomLight
from vfoa_ros.perception.tracking.roster import Roster

CAMERA = Camera.from_hfov(320, 180)
FPS = 10
RED, BLUE, GREEN, GREY = (40, 35, 190), (160, 90, 40), (70, 140, 60), (110, 110, 110)


def wall(seed):
    blocks = np.random.default_rng(seed).integers(60, 220, (18, 32, 3), np.uint8)
    return blocks.repeat(10, axis=0).repeat(10, axis=1)


@dataclass(frozen=True)
class Figure:
    u: float
    shirt: tuple = GREY
    v: float = 60
    height: float = 20
    has_face: bool = True
    score: float = 0.9
    body_score: float | None = 0.9

    def detection(self, frame):
        centre, size = np.array([self.u, self.v], float), np.array([0.8, 1]) * self.height
        face = FaceBox(centre, size, np.tile(centre, (5, 1)), 0.9) if self.has_face else None
        below = centre + np.array([0, 2 * self.height])
        body = self.body_score and ScoredBox(below, np.array([3, 5]) * self.height, self.body_score)
        head = HeadBox(centre, np.full(2, self.height / FACE_PER_HEAD), self.score, body=body)
        return Detection(frame, centre, self.height, 0, face, head, is_sure=True, may_be_new=True)


def drawn(figures, light=(1, 1, 1), background=0):
    image = wall(background)
    for figure in figures:
        u, v, height = map(round, (figure.u, figure.v, figure.height))
        image[v + height // 2 : v + 2 * height, max(u - height, 0) : u + height] = figure.shirt
    frame = Frame(0, np.uint8(image * np.array(light)), CAMERA)
    return frame, [figure.detection(frame) for figure in figures]


class Room:
    def __init__(self, **people):
        self.light = RoomLight()
        self.tracker, self.roster = (
            HeadTracker(self.light),
            Roster(Scene(people=people), self.light),
        )
        self.frames, self.alerts = 0, set()

    def show(self, *figures, seconds=1 / FPS, **picture):
        """Returns where each name is at the end, across the image."""
        frame, detections = drawn(figures, **picture)
        for _ in range(round(seconds * FPS)):
            self.step(frame, detections)
        return {i.name: round(i.last.centre[0]) for i in self.roster.identities if i.is_present}

    def step(self, frame, detections):
        now_s, self.frames = self.frames / FPS, self.frames + 1
        self.light.update(frame.color, now_s)
        self.tracker.update(detections, now_s)
        self.roster.update(self.tracker.confirmed, now_s, CAMERA_UP)
        self.alerts.update(self.roster.alerts)
