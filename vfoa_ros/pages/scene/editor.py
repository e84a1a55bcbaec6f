"""What the scene editor's page can ask for. The page keeps the draft."""

import threading
from pathlib import Path

import numpy as np
from pydantic import NonNegativeFloat

from vfoa_ros.core.errors import InputError
from vfoa_ros.core.frame import Frame
from vfoa_ros.core.geometry import Array, Vector
from vfoa_ros.core.scene import DEFAULT_TARGET_SIZE, CameraSpec, Scene
from vfoa_ros.core.scene_file import load_scene
from vfoa_ros.core.settings import PerceptionSettings
from vfoa_ros.pages.drawing import HEAD_SIZE_M, box_in_picture, from_above, half_fov, image_url
from vfoa_ros.pages.scene.draft import (
    Draft,
    DraftEntry,
    edited,
    entries_of,
    mentions_of,
    problems_of,
)
from vfoa_ros.pages.scene.sight_lines import Point, SightLine, meeting_point, sight_line
from vfoa_ros.pages.scene.stills import Stills
from vfoa_ros.pages.scene_saving import save_over
from vfoa_ros.pages.server import Action, Reply
from vfoa_ros.perception.positions import depth_at

_LONGEST_SIDE_PX = 1920
_CLICKED_DISTANCE_M = 2.0
"""Without depth, a click gets the box that a target of the default size has at this distance."""
_PROBE_SHARE = 0.004
"""The radius in which depth is read, as a share of the picture's width."""
_ALREADY_UPRIGHT = Scene(camera=CameraSpec(rotation_deg=0))


def scene_at(path: Path, hfov_deg: float | None) -> Scene:
    """The file's scene, or an empty one. Places depend on a given field of view, so it is kept."""
    scene = load_scene(path if path.exists() else None)
    if hfov_deg is None:
        return scene
    return scene.model_copy(
        update={"camera": scene.camera.model_copy(update={"hfov_deg": hfov_deg})}
    )


class Editor:
    """`time_s` says which picture a request is about, since two tabs may show different ones."""

    folder = "scene"

    def __init__(
        self,
        stills: Stills,
        path: Path,
        hfov_deg: float | None = None,
        settings: PerceptionSettings | None = None,
    ) -> None:
        self._stills, self._path, self._hfov_deg = stills, path, hfov_deg
        self._settings = settings or PerceptionSettings()
        self._camera_spec = scene_at(path, hfov_deg).camera
        self._first, _ = stills.take(0.0)
        self._perceiving, self._saving = threading.Lock(), threading.Lock()
        self.saved = False
        self.closed = threading.Event()

    @property
    def actions(self) -> list[Action]:
        placing: list[Action] = [self.take, self.faces, self.locate, self.look, self.lay_out]
        return [self.start, *placing, self.save, self.close]

    def start(self) -> Reply:
        return {
            "file": self._path,
            "kind": self._stills.kind,
            "duration_s": self._stills.duration_s,
            "default_size": DEFAULT_TARGET_SIZE,
            "scene": _described(scene_at(self._path, self._hfov_deg)),
            "picture": _picture(self._stills.shown(0.0), 0.0),
        }

    def take(self, time_s: NonNegativeFloat) -> Reply:
        return _picture(*self._stills.take(time_s))

    def faces(self, time_s: NonNegativeFloat) -> Reply:
        # The picture need not wait for the models' libraries.
        from vfoa_ros.perception.photo import tracks_in_photo

        frame = self._stills.shown(time_s)
        try:
            with self._perceiving:
                tracks = tracks_in_photo(frame, self._settings, bodies=False).tracks
        except InputError as error:
            return {"faces": [], "note": f"Faces are not marked. {error}"}
        eyes = [track.person.position for track in tracks if track.person.position is not None]
        faces = [
            {"position": position, "box": box}
            for position in sorted(eyes, key=lambda position: position[0] / position[2])
            if (box := box_in_picture(frame.camera, position, HEAD_SIZE_M)) is not None
        ]
        return {"faces": faces, "note": ""}

    def locate(self, time_s: NonNegativeFloat, box: tuple[float, float, float, float]) -> Reply:
        """A drawn box, or one around a click, and its place and size if there is depth."""
        frame, corners = self._stills.shown(time_s), np.reshape(box, (2, 2))
        camera, middle = frame.camera, corners.mean(axis=0)
        depth = depth_at(frame, middle, max(2.0, _PROBE_SHARE * camera.width))
        if not np.ptp(corners, axis=0).all():
            size_px = np.multiply(DEFAULT_TARGET_SIZE, camera.fx / (depth or _CLICKED_DISTANCE_M))
            half = np.min([size_px / 2, middle + 1, (camera.width, camera.height) - middle + 1], 0)
            corners = np.array([middle - half, middle + half])
        if depth is None:
            return {"box": corners.ravel()}
        position, size = _at_depth_one(frame, corners)
        return {"box": corners.ravel(), "position": depth * position, "size": depth * size}

    def look(self, time_s: NonNegativeFloat, near: Point, earlier: list[SightLine]) -> Reply:
        """One more look at a hidden target. From the second on, the reply holds its position."""
        from vfoa_ros.perception.pipeline import perceive

        with self._perceiving:
            seen = perceive(self._stills.burst(time_s), _ALREADY_UPRIGHT, self._settings)
            line = sight_line((snapshot for _, _, snapshot in seen), np.array(near))
        if not earlier:
            return {"look": line}
        position, within_m = meeting_point([*earlier, line])
        return {"position": position, "within_m": within_m}

    def lay_out(self, draft: Draft) -> Reply:
        """Where to draw each entry, and what keeps it from being saved."""
        problems = problems_of(draft)
        return {"places": [self._place(entry) for entry in draft.entries], "problems": problems}

    def save(self, draft: Draft) -> Reply:
        with self._saving:
            scene = edited(scene_at(self._path, self._hfov_deg), draft)
            drops_settings = any(entry.drops_settings for entry in draft.entries)
            backup = save_over(scene, self._path, keep_copy=drops_settings)
        self.saved = True
        return {"scene": _described(scene), "backup": backup and backup.name}

    def close(self) -> Reply:
        self.closed.set()
        return {}

    def _place(self, entry: DraftEntry) -> Reply:
        """A box gives a direction, and a position gives a place."""
        place: Reply = {}
        if box := entry.spec.get("box"):
            ray, size = _at_depth_one(self._first, np.reshape(box, (2, 2)))
            length = np.linalg.norm(ray)
            place = {"direction": ray / length, "size_per_metre": size / length}
            place["ray"] = from_above(ray / length, self._up)
        if position := entry.spec.get("position") or entry.spec.get("near"):
            usual = HEAD_SIZE_M if entry.section == "people" else DEFAULT_TARGET_SIZE
            size = entry.spec.get("size", usual)
            place["floor"] = from_above(position, self._up)
            place["box"] = box_in_picture(self._first.camera, np.array(position, float), size)
        return place

    @property
    def _up(self) -> Vector:
        measured = self._first.up if self._camera_spec.tilt_deg is None else None
        return self._camera_spec.up if measured is None else measured


def _described(scene: Scene) -> Reply:
    entries = [
        entry.model_dump() | {"mentions": mentions_of(entry.name, scene)}
        for entry in entries_of(scene)
    ]
    return {"entries": entries, "about": scene.about}


def _picture(frame: Frame, time_s: float) -> Reply:
    camera = frame.camera
    return {
        "image": image_url(frame, _LONGEST_SIDE_PX),
        "size": [camera.width, camera.height],
        "half_fov": half_fov(camera),
        "has_depth": frame.depth is not None,
        "time_s": time_s,
    }


def _at_depth_one(frame: Frame, corners: Array) -> tuple[Vector, Array]:
    """The centre and the size of what a box holds, if it were at a depth of one metre."""
    extent = np.ptp(frame.camera.unproject(corners), axis=0)[:2]
    return frame.camera.unproject(corners.mean(axis=0)), extent
