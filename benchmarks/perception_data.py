"""The labelled photo sets, for the perception benchmarks."""

import csv
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import cv2
import numpy as np
from scipy.io import loadmat
from scipy.spatial.transform import Rotation

from vfoa_ros.core.camera import Camera
from vfoa_ros.core.frame import Depth, Frame
from vfoa_ros.core.geometry import Array, Vector
from vfoa_ros.perception.face.angles import facing
from vfoa_ros.sources.photo import read_photo

HFOV_DEG = 17.0
PROFILE_FROM_DEG = 60


@dataclass(frozen=True, eq=False)
class Photo:
    frame: Frame
    person: str
    direction: Vector
    """The label, in the camera's frame."""
    pan_deg: float = 0.0


def head_pose_photos(data: Path) -> Iterator[Photo]:
    """Pointing'04, where people turn head and eyes to a marker."""
    for row in _rows(data / "head_pose"):
        frame, pan = read_photo(data / "head_pose" / row["file"], HFOV_DEG), float(row["pan_deg"])
        yield Photo(frame, row["person"], facing(-pan, float(row["tilt_deg"])), pan)


def eye_gaze_photos(data: Path) -> Iterator[Photo]:
    """Frontal heads with the eyes turned sideways."""
    for row in _rows(data / "eye_gaze"):
        frame = read_photo(data / "eye_gaze" / row["file"], HFOV_DEG)
        yield Photo(frame, row["person"], facing(float(row["gaze_right_deg"]), 0.0))


def screen_gaze_frames(data: Path) -> Iterator[tuple[Frame, Vector]]:
    """RGB-D frames, each with the point on a screen that is looked at."""
    folder = data / "rgbd/screen_gaze"
    for row in _rows(folder):
        frame = read_photo(folder / row["rgb"])
        camera = Camera(frame.camera.width, frame.camera.height, 597.835, 597.835, 240.915, 318.956)
        depth = Depth(
            np.asarray(cv2.imread(str(folder / row["depth"]), cv2.IMREAD_UNCHANGED)), 1e-3
        )
        point = np.array([float(row[f"cam_{axis}_mm"]) for axis in "xyz"]) / 1000
        yield replace(frame, camera=camera, depth=depth), point


def aflw_photos(folder: Path) -> Iterator[tuple[Frame, Vector, Array]]:
    """Every third photo of AFLW2000, with its head's direction in the ray frame and eyes' pixel."""
    for path in sorted(folder.glob("image*.jpg"))[1::3]:
        fit = loadmat(path.with_suffix(".mat"))
        pitch, yaw, roll = np.degrees(fit["Pose_Para"][0, :3])
        # By custom, the few fits beyond 99° are left out.
        if max(abs(pitch), abs(yaw), abs(roll)) <= 99:
            forward = Rotation.from_euler("XYZ", [-pitch, yaw, roll], degrees=True).apply(
                (0, 0, -1)
            )
            yield read_photo(path, HFOV_DEG), forward, fit["pt3d_68"][:2, 36:48].mean(axis=1)


def _rows(folder: Path) -> list[dict[str, str]]:
    return list(csv.DictReader((folder / "labels.csv").read_text().splitlines()))
