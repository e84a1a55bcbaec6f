"""What the page can ask for. Requests and answers are plain data; the page keeps the draft."""

import base64
import math
import shutil
from itertools import count
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from pydantic import Field

from vfoa_ros.core.camera import DEFAULT_HFOV_DEG, Camera
from vfoa_ros.core.errors import InputError
from vfoa_ros.core.files import read_text
from vfoa_ros.core.frame import Frame
from vfoa_ros.core.geometry import Array, body_from_camera
from vfoa_ros.core.limits import MAX_SCENE_BYTES
from vfoa_ros.core.scene import DEFAULT_TARGET_SIZE, Scene
from vfoa_ros.core.scene_file import load_scene, save_scene
from vfoa_ros.core.settings import PerceptionSettings
from vfoa_ros.pages.scene.draft import Draft, Entry, Message, draft_of, edited
from vfoa_ros.pages.scene.sight_lines import SightLine, meeting_point, sight_line
from vfoa_ros.pages.scene.stills import PhotoStills, SourceStills
from vfoa_ros.perception.photo import tracks_in_photo
from vfoa_ros.perception.pipeline import perceive
from vfoa_ros.perception.pixels import unmirrored
from vfoa_ros.perception.positions import depth_at

Answer = dict[str, Any]
Point = tuple[float, float, float]

_WIDEST_PICTURE_PX = 1920
_FACE_RADIUS_M = 0.1
_PROBE_SHARE = 0.004
"""The radius in which a click reads depth, as a share of the picture's width."""


class Moment(Message):
    time_s: float = Field(default=0.0, ge=0)


class Box(Message):
    """Opposite corners in pixels. They coincide for a click."""

    start: tuple[float, float]
    end: tuple[float, float]


class Look(Message):
    eyes: Point
    direction: Point
    error_deg: float = Field(gt=0)


class Looker(Message):
    near: Point
    earlier: tuple[Look, ...] = ()


def scene_at(path: Path, hfov_deg: float | None) -> Scene:
    """The file's scene, or an empty one. Places depend on a given field of view, so it is kept."""
    scene = load_scene(path if path.exists() else None)
    if hfov_deg is None:
        return scene
    return scene.model_copy(
        update={"camera": scene.camera.model_copy(update={"hfov_deg": hfov_deg})}
    )


class Editor:
    def __init__(
        self,
        stills: PhotoStills | SourceStills,
        path: Path,
        hfov_deg: float | None = None,
        settings: PerceptionSettings | None = None,
    ) -> None:
        self._stills, self._path, self._hfov_deg = stills, path, hfov_deg
        self._settings = settings or PerceptionSettings()
        self._camera_spec = scene_at(path, hfov_deg).camera
        self._still = stills.take(0.0)
        self.saved = False

    def start(self, _: Message) -> Answer:
        return {
            "file": str(self._path),
            "kind": self._stills.kind,
            "default_size": DEFAULT_TARGET_SIZE,
            "draft": draft_of(scene_at(self._path, self._hfov_deg)).model_dump(),
            "picture": self._picture(),
        }

    def take(self, moment: Moment) -> Answer:
        self._still = self._stills.take(moment.time_s)
        return self._picture()

    def locate(self, box: Box) -> Answer:
        """The ray through a box's middle, the distance along it, and the box's size at a metre."""
        frame = self._frame
        corners = np.array([box.start, box.end])
        middle = corners.mean(axis=0)
        at_one_metre = frame.camera.unproject(middle)
        stretch = float(np.linalg.norm(at_one_metre))
        depth = depth_at(frame, middle, max(2.0, _PROBE_SHARE * frame.camera.width))
        extent = np.ptp(frame.camera.unproject(corners), axis=0)[:2]
        return {
            "ray": (at_one_metre / stretch).tolist(),
            "distance": None if depth is None else float(depth) * stretch,
            "size_per_metre": (extent / stretch).tolist() if extent.all() else None,
        }

    def look(self, looker: Looker) -> Answer:
        """One more look at a hidden target. From the second on, the answer holds its position."""
        seen = perceive(self._still.frames, Scene(camera=self._camera_spec), self._settings)
        line = sight_line((snapshot for _, _, snapshot in seen), np.array(looker.near))
        look = {"eyes": line.eyes.tolist(), "direction": line.direction.tolist()}
        answer: Answer = {"look": look | {"error_deg": line.error_deg}}
        if looker.earlier:
            earlier = [
                SightLine(np.array(old.eyes), np.array(old.direction), old.error_deg)
                for old in looker.earlier
            ]
            position, error_m = meeting_point([*earlier, line])
            answer |= {"position": position.tolist(), "error_m": error_m}
        return answer

    def lay_out(self, draft: Draft) -> Answer:
        """Where to draw each entry, and what stands in the way of saving."""
        problem = None
        try:
            edited(scene_at(self._path, self._hfov_deg), draft)
        except InputError as error:
            problem = str(error)
        return {
            "people": [self._drawn(entry) for entry in draft.people],
            "targets": [self._drawn(entry) for entry in draft.targets],
            "problem": problem,
        }

    def save(self, draft: Draft) -> Answer:
        scene = edited(scene_at(self._path, self._hfov_deg), draft)
        backup = _copy_if_commented(self._path)
        save_scene(scene, self._path)
        self.saved = True
        return {"draft": draft_of(scene).model_dump(), "backup": backup}

    @property
    def _frame(self) -> Frame:
        frame = self._still.frames[0]
        return unmirrored(frame) if self._camera_spec.mirrored else frame

    def _picture(self) -> Answer:
        frame = self._frame
        camera, notes = frame.camera, []
        scale = min(1.0, _WIDEST_PICTURE_PX / camera.width)
        color = np.ascontiguousarray(frame.color)
        _, jpeg = cv2.imencode(
            ".jpg", cv2.resize(color, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
        )
        if frame.depth is None:
            notes.append("This source has no depth, so type each target's distance.")
        if (
            camera == Camera.from_hfov(camera.width, camera.height)
            and not self._camera_spec.hfov_deg
        ):
            notes.append(f"The field of view is taken to be {DEFAULT_HFOV_DEG:g}°; --hfov sets it.")
        try:
            tracks = tracks_in_photo(frame, self._settings, bodies=False).tracks
        except InputError as error:
            tracks = ()
            notes.append(f"Faces are not marked. {error}")
        eyes = [track.person.position for track in tracks if track.person.position is not None]
        return {
            "image": "data:image/jpeg;base64," + base64.b64encode(jpeg.tobytes()).decode(),
            "size": [camera.width, camera.height],
            "half_fov": math.atan(camera.width / 2 / camera.fx),
            "time_s": self._still.time_s,
            "notes": notes,
            "faces": [
                {
                    "position": position.tolist(),
                    "pixel": camera.project(position).tolist(),
                    "radius": float(camera.fx * _FACE_RADIUS_M / position[2]),
                }
                for position in eyes
            ],
        }

    def _drawn(self, entry: Entry) -> Answer | None:
        if entry.position is None:
            return None
        frame, position = self._frame, np.array(entry.position)
        measured = frame.up if self._camera_spec.tilt_deg is None else None
        up = self._camera_spec.up if measured is None else measured
        right, _, ahead = (body_from_camera(np.array([0.0, 0.0, 1.0]), up) @ position).tolist()
        answer: Answer = {"floor": [right, ahead]}
        if _in_view(frame.camera, position):
            size = np.array(entry.size or (0, 0)) * (frame.camera.fx, frame.camera.fy) / position[2]
            answer |= {"pixel": frame.camera.project(position).tolist(), "box": size.tolist()}
        return answer


def _copy_if_commented(path: Path) -> str | None:
    """Saving keeps every key, but no comment. Returns the copy, which never replaces another."""
    if not path.exists():
        return None
    in_names = load_scene(path).model_dump_json().count("#")
    if read_text(path, MAX_SCENE_BYTES).count("#") <= in_names:
        return None
    copies = (Path(f"{path}.bak{number if number > 1 else ''}") for number in count(1))
    return str(shutil.copyfile(path, next(copy for copy in copies if not copy.exists())))


def _in_view(camera: Camera, position: Array) -> bool:
    # By rays and not by pixels, because a lens model folds far-off points back into the picture.
    low, high = camera.unproject([(0, 0), (camera.width, camera.height)]) * position[2]
    return bool(position[2] > 0 and (low <= position).all() and (position <= high).all())
