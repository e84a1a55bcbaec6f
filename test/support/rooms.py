"""Composed RGB-D scenes: Pointing'04 heads on drawn bodies that walk, cross, leave and return."""

import csv
from collections import Counter
from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np

from vfoa_ros.core.camera import Camera
from vfoa_ros.core.frame import Depth, Frame

CAMERA = Camera(960, 540, 640, 640, 479.5, 269.5)
WALL_MM = 4500
RED, BLUE, GREEN, YELLOW = (40, 35, 190), (160, 90, 40), (70, 140, 60), (70, 190, 210)
GREY, WHITE = (110, 110, 110), (225, 225, 225)

# A figure is drawn at this many pixels per metre, with its eyes at EYES.
PX_PER_M, SIZE, EYES = 700, (400, 620), (200, 130)
# Hidden is less than the first share of the head in view, and visible more than the second.
HIDDEN, VISIBLE = 0.2, 0.8


@dataclass(frozen=True)
class Actor:
    person: int
    path: tuple
    """(time, x, y, z) of the eyes, joined by straight lines. Outside these times they are away."""
    shirt: tuple | None = None
    """None keeps the clothes in the photo."""
    scarf: tuple | None = None
    scale: float = 1.0
    pan: int | None = None
    """None looks around."""
    away: tuple = (0, 0)

    def position(self, time_s):
        times, *axes = zip(*self.path, strict=True)
        if not times[0] <= time_s <= times[-1] or self.away[0] <= time_s < self.away[1]:
            return None
        return np.array([np.interp(time_s, times, axis) for axis in axes])

    def pose(self, time_s):
        if self.pan is not None:
            return self.pan, 0
        phase = time_s + self.person
        return 15 * round(5 * np.sin(1.1 * phase)), 15 * round(1.4 * np.sin(0.7 * phase))


def seated(x, y=0.0, z=1.8, start_s=0, end_s=1000):
    return ((start_s, x, y, z), (end_s, x, y, z))


@cache
def photos(data):
    with (data / "head_pose/labels.csv").open() as file:
        rows = list(csv.DictReader(file))
    return {(int(r["person"]), int(r["pan_deg"]), int(r["tilt_deg"])): r for r in rows}


@cache
def figure(data, person, pose, shirt, scarf):
    """A picture with four channels: BGR, and 0 for nothing, 1 for the body or 2 for the head."""
    row = photos(data)[(person, *pose)]
    zoom = 0.135 * PX_PER_M / float(photos(data)[person, 0, 0]["face_h"])
    x, y = float(row["face_cx"]), float(row["face_cy"]) - 0.15 * float(row["face_h"])
    warp = np.array([[zoom, 0, EYES[0] - zoom * x], [0, zoom, EYES[1] - zoom * y]])
    photo = cv2.imread(str(data / "head_pose" / row["file"]))
    picture = cv2.warpAffine(photo, warp, SIZE, borderMode=cv2.BORDER_REPLICATE)
    parts = np.zeros(SIZE[::-1], np.uint8)
    cv2.ellipse(parts, (200, 465), (160, 255), 0, 0, 360, 1, -1)
    if shirt:
        picture[parts == 1] = shirt
    if scarf:
        picture[215:265, 130:270] = scarf
    parts[200:240, 160:240] = 1
    cv2.ellipse(parts, (200, 125), (72, 92), 0, 0, 360, 2, -1)
    return np.dstack([picture, parts])


def render(data, actors, time_s, with_depth=True):
    """The frame, and for each actor in the room their position and the share of head in view."""
    color = np.full((CAMERA.height, CAMERA.width, 3), 175, np.uint8)
    depth = np.full(color.shape[:2], WALL_MM, np.uint16)
    heads = np.zeros(color.shape[:2], np.uint8)
    places = {name: actor.position(time_s) for name, actor in actors.items()}
    here = sorted(
        (name for name in actors if places[name] is not None), key=lambda n: -places[n][2]
    )
    areas = []
    for number, name in enumerate(here, start=1):
        actor, place = actors[name], places[name]
        zoom = CAMERA.fx / place[2] / PX_PER_M * actor.scale
        full = figure(data, actor.person, actor.pose(time_s), actor.shirt, actor.scarf)
        small = cv2.resize(full, None, fx=zoom, fy=zoom)
        parts = cv2.resize(full, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_NEAREST)[..., 3]
        areas.append((parts == 2).sum())
        left, top = np.rint(CAMERA.project(place) - zoom * np.array(EYES)).astype(int)
        there = np.s_[
            max(top, 0) : max(top + len(parts), 0), max(left, 0) : max(left + parts.shape[1], 0)
        ]
        rows, columns = depth[there].shape
        part = np.s_[max(-top, 0) : max(-top, 0) + rows, max(-left, 0) : max(-left, 0) + columns]
        shown = parts[part] > 0
        np.copyto(color[there], small[part][..., :3], where=shown[..., None])
        depth[there][shown] = 1000 * place[2]
        np.copyto(heads[there], (parts[part] == 2) * np.uint8(number), where=shown)
    truth = {
        name: (places[name], np.count_nonzero(heads == number) / area)
        for number, (name, area) in enumerate(zip(here, areas, strict=True), start=1)
    }
    return Frame(
        round(time_s * 1e9), color, CAMERA, Depth(depth, 0.001) if with_depth else None
    ), truth


def play(stage, data, actors, end_s, start_s=0.0, fps=30, with_depth=True):
    """Yields each frame's time, the truth, and the people whom the stage places, by name."""
    for index in range(round(start_s * fps), round(end_s * fps)):
        frame, truth = render(data, actors, index / fps, with_depth)
        people = (track.person for track in stage.process(frame).tracks)
        yield index / fps, truth, {p.name: p for p in people if p.position is not None}


def score(rows, roles):
    """Counts of role frames: visible, lost among those, and given to someone else."""
    counts = Counter(visible=0, lost=0, swapped=0)
    for _, truth, people in rows:
        for role in roles:
            holder = actor_at(people[role].position, truth) if role in people else set()
            counts["swapped"] += bool(holder) and role not in holder
            if role in truth and truth[role][1] > VISIBLE:
                counts["visible"] += 1
                counts["lost"] += role not in holder
    return counts


def actor_at(position, truth):
    """The actors whose eyes are within 12 cm of the ray through a position."""
    return {
        name
        for name, (place, _) in truth.items()
        if np.linalg.norm(position * place[2] / position[2] - place) < 0.12
    }


def storylines(people, shirts):
    """Scenes of a child and a therapist, by name, each with its length in seconds."""

    def cast(*paths):
        names = ("child", "therapist", "stranger")
        return {
            name: Actor(person, path, shirt, scale=0.88 if name == "child" else 1.0)
            for name, person, shirt, path in zip(names, people, shirts, paths, strict=False)
        }

    def walk(y, z, *stops):
        return tuple((time_s, x, y, z) for time_s, x in stops)

    therapist = seated(0.55, -0.1)
    return {
        "crossing": (
            cast(
                walk(
                    0, 1.7, (0, -0.55), (1.5, -0.55), (3, 0.55), (4, 0.55), (5, -0.55), (6, -0.55)
                ),
                walk(
                    -0.05, 2, (0, 0.55), (1.5, 0.55), (3, -0.55), (4, -0.55), (5, 0.55), (6, 0.55)
                ),
            ),
            6,
        ),
        "meet and turn back": (
            cast(
                walk(
                    0, 1.9, (0, -0.55), (1.5, -0.55), (2.5, 0), (3.2, 0), (4.2, -0.55), (5, -0.55)
                ),
                walk(0, 1.7, (0, 0.55), (1.5, 0.55), (2.5, 0), (3.2, 0), (4.2, 0.55), (5, 0.55)),
            ),
            5,
        ),
        "exchange at a cut": (
            cast(
                walk(0, 1.8, (0, -0.55), (1.5, -0.55), (1.51, 0.55), (3, 0.55)),
                walk(0, 1.8, (0, 0.55), (1.5, 0.55), (1.51, -0.55), (3, -0.55)),
            ),
            3,
        ),
        "passer-by in front": (
            cast(seated(-0.55), therapist, walk(-0.05, 1.4, (1, -1.4), (5, 1.4))),
            6,
        ),
        "absence with a passer-by": (
            cast(
                walk(
                    0,
                    1.8,
                    (0, -0.55),
                    (1.5, -0.55),
                    (2.5, -1.7),
                    (12.5, -1.7),
                    (13.5, -0.55),
                    (16, -0.55),
                ),
                therapist,
                walk(-0.05, 2.1, (4, -1.9), (5.5, -0.6), (7, -0.6), (10, 1.9)),
            ),
            16,
        ),
    }
