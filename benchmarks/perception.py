"""Accuracy and cost of head pose and gaze.

python benchmarks/perception.py DATA [--model-set S] [--gaze-backend B] [--gaze-model F]
"""

import argparse
import time
from collections.abc import Iterable
from pathlib import Path

import cv2
import numpy as np
from perception_data import (
    PROFILE_FROM_DEG,
    Photo,
    eye_gaze_photos,
    head_pose_photos,
    screen_gaze_frames,
)

from vfoa_ros.core.geometry import angle_deg
from vfoa_ros.core.records import Person
from vfoa_ros.core.scene import Scene
from vfoa_ros.core.settings import PerceptionSettings
from vfoa_ros.perception.face.angles import turn_and_lift_deg
from vfoa_ros.perception.gaze.stage import GazeStage
from vfoa_ros.perception.gaze.stills import StillReader
from vfoa_ros.perception.head_pose.stage import HeadPoseStage
from vfoa_ros.perception.skeleton import SkeletonStage
from vfoa_ros.sources.opening import open_source

VIDEOS = ("father_daughter_toys", "adults_listening", "group_of_six")


def read_all(reader: StillReader, photos: Iterable[Photo], name: str) -> list[tuple[Photo, Person]]:
    people = [(photo, reader.read(photo.frame, bodies=False).people) for photo in photos]
    found = [(photo, everyone[0]) for photo, everyone in people if everyone]
    print(f"{name}: a face in {len(found)} of {len(people)} photos")
    return found


def report_errors(name: str, found: list[tuple[Photo, Person]], part: str) -> None:
    errors = [angle_deg(getattr(person, part), photo.direction) for photo, person in found]
    stated = [getattr(person, f"{part}_error_deg") for _, person in found]
    print(f"  {name}: {np.mean(errors):.1f}° (it states {np.mean(stated):.1f}°)")


def report_screen_gaze(reader: StillReader, data: Path) -> None:
    errors, angles = [], []
    for frame, point in screen_gaze_frames(data):
        person = reader.read(frame, bodies=False).people[0]
        assert person.position is not None
        assert person.gaze is not None
        truth = point - person.position
        errors.append(angle_deg(person.gaze, truth))
        angles.append([turn_and_lift_deg(truth), turn_and_lift_deg(person.gaze)])
    print(f"screen_gaze: {np.mean(errors):.1f}°")
    for axis, (true, read) in zip(("sideways", "up and down"), np.array(angles).T, strict=True):
        slope, correlation = np.polyfit(true, read, 1)[0], np.corrcoef(true, read)[0, 1]
        print(f"  {axis}: slope {slope:+.2f}, correlation {correlation:+.2f}")


def report_cost(video: Path, settings: PerceptionSettings) -> None:
    skeleton = SkeletonStage(Scene(), settings)
    frames = [skeleton.process(frame) for frame in open_source(str(video), Scene())]
    faces = sum(track.face is not None for tracks in frames for track in tracks.tracks)
    head_pose, gaze = HeadPoseStage(settings), GazeStage(settings)
    start = time.process_time()
    posed = [head_pose.process(tracks) for tracks in frames]
    middle = time.process_time()
    for tracks in posed:
        gaze.process(tracks)
    head_ms, gaze_ms = np.diff([start, middle, time.process_time()]) * 1000 / faces
    print(f"{video.stem}: CPU per face and frame: head {head_ms:.2f} ms, gaze {gaze_ms:.2f} ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--model-set", default=PerceptionSettings.model_set)
    parser.add_argument("--gaze-backend", default=PerceptionSettings.gaze_backend)
    parser.add_argument("--gaze-model", type=Path)
    options = parser.parse_args()
    settings = PerceptionSettings(options.model_set, options.gaze_backend, options.gaze_model)
    cv2.setNumThreads(1)
    reader = StillReader(settings)

    found = read_all(reader, head_pose_photos(options.data), "head_pose")
    profiles = [pair for pair in found if abs(pair[0].pan_deg) >= PROFILE_FROM_DEG]
    report_errors("head", found, "head")
    report_errors("gaze, pan up to 45°", [pair for pair in found if pair not in profiles], "gaze")
    report_errors("gaze in profile", profiles, "gaze")
    report_errors("gaze", read_all(reader, eye_gaze_photos(options.data), "eye_gaze"), "gaze")
    report_screen_gaze(reader, options.data)
    for name in VIDEOS:
        report_cost(options.data / "video" / f"{name}.mp4", settings)


if __name__ == "__main__":
    main()
