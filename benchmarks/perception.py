"""Accuracy and cost of head pose and gaze.

python benchmarks/perception.py DATA [--model-set S] [--gaze-backend B] [--gaze-model F]
                                     [--aflw FOLDER] [--every N] [--no-cost]
"""

import argparse
import math
import time
from collections.abc import Iterable
from itertools import islice
from pathlib import Path

import cv2
import numpy as np
from perception_data import (
    PROFILE_FROM_DEG,
    Photo,
    aflw_photos,
    eye_gaze_photos,
    head_pose_photos,
    screen_gaze_frames,
)

from vfoa_ros.core.geometry import angle_deg, camera_from_ray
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
_AFLW_REACH_PX, _TURNED_DEG = 40, 22


def read_all(reader: StillReader, photos: Iterable[Photo], name: str) -> list[tuple[Photo, Person]]:
    people = [(photo, reader.read(photo.frame, bodies=False).people) for photo in photos]
    found = [
        (photo, everyone[0])
        for photo, everyone in people
        if everyone and everyone[0].gaze is not None
    ]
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


def report_aflw(reader: StillReader, folder: Path) -> None:
    pairs, stated = [], []
    for frame, truth, eyes in aflw_photos(folder):
        for person in reader.read(frame, bodies=False).people:
            if person.head is not None and math.dist(person.pixel, eyes) < _AFLW_REACH_PX:
                pairs.append([truth, person.head @ camera_from_ray(person.position)])
                stated.append(person.head_error_deg)
                break
    (true_turn, turn), (true_lift, lift) = np.apply_along_axis(turn_and_lift_deg, -1, pairs).T
    excess = ((turn - true_turn) * np.sign(true_turn))[np.abs(true_turn) > _TURNED_DEG]
    error = angle_deg(*np.swapaxes(pairs, 0, 1)).mean()
    print(f"AFLW2000, {len(pairs)} heads: {error:.1f}° (it states {np.mean(stated):.1f}°)")
    print(f"  turned heads read {np.median(excess):.1f}° too far")
    print(f"  slope in pitch {np.polyfit(true_lift, lift, 1)[0]:.2f}")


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
    parser.add_argument("--aflw", type=Path, help="AFLW2000's images and .mat files")
    parser.add_argument("--every", type=int, default=1, help="of the Pointing'04 photos")
    parser.add_argument("--no-cost", action="store_true")
    options = parser.parse_args()
    settings = PerceptionSettings(options.model_set, options.gaze_backend, options.gaze_model)
    cv2.setNumThreads(1)
    reader = StillReader(settings)

    photos = islice(head_pose_photos(options.data), None, None, options.every)
    found = read_all(reader, photos, "head_pose")
    profiles = [pair for pair in found if abs(pair[0].pan_deg) >= PROFILE_FROM_DEG]
    report_errors("head", found, "head")
    report_errors("gaze, pan up to 45°", [pair for pair in found if pair not in profiles], "gaze")
    report_errors("gaze in profile", profiles, "gaze")
    report_errors("gaze", read_all(reader, eye_gaze_photos(options.data), "eye_gaze"), "gaze")
    report_screen_gaze(reader, options.data)
    if options.aflw:
        report_aflw(reader, options.aflw)
    for name in () if options.no_cost else VIDEOS:
        report_cost(options.data / "video" / f"{name}.mp4", settings)


if __name__ == "__main__":
    main()
