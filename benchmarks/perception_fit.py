"""Fits the head pose correction, the lid's slope and the iris's offset on Pointing'04, and tests
the correction on people held out.

    python benchmarks/perception_fit.py DATA
"""

import sys
from pathlib import Path

import numpy as np
from perception_data import PROFILE_FROM_DEG, Photo, head_pose_photos
from scipy.optimize import least_squares

from vfoa_ros.core.geometry import Array, angle_deg, camera_from_ray
from vfoa_ros.core.settings import PerceptionSettings
from vfoa_ros.core.tracks import Face
from vfoa_ros.models.catalogue import MODEL_SETS
from vfoa_ros.perception.face.angles import rolled, turn_and_lift_deg
from vfoa_ros.perception.gaze.iris import IrisGaze
from vfoa_ros.perception.gaze.mesh import IrisNetwork, MeshNetwork
from vfoa_ros.perception.gaze.visibility import near_side
from vfoa_ros.perception.head_pose.correction import CORRECTIONS, HeadCorrection
from vfoa_ros.perception.head_pose.networks import create_head_network
from vfoa_ros.perception.photo import tracks_in_photo

# The labels are markers, which people reach partly with their eyes. An unbounded fit credits that
# part to the head, and over-rotates the heads of other data.
_LOWER = (25, 45, 60, 0, -10)
_UPPER = {"default": (28.5, 53, 80, 10, 10), "mediapipe": (28.5, 55, 82, 11, 10)}
_MAX_IRIS_PAN_DEG = 45


def faces_with_truth(data: Path, settings: PerceptionSettings) -> list[tuple[Photo, Face, Array]]:
    """Each photo's largest face, with the label in the ray frame."""
    found = []
    for photo in head_pose_photos(data):
        for track in tracks_in_photo(photo.frame, settings, bodies=False).tracks[:1]:
            if track.face is None or track.person.position is None:
                continue
            truth = camera_from_ray(track.person.position).T @ photo.direction
            found.append((photo, track.face, truth))
    return found


def corrected(correction: HeadCorrection, readings: Array) -> Array:
    return np.array([correction.apply(reading) for reading in readings])


def fit_correction(readings: Array, truth: Array, model_set: str) -> HeadCorrection:
    def build(numbers: Array) -> HeadCorrection:
        a, b, c, gain, offset = numbers.tolist()
        return HeadCorrection(CORRECTIONS[model_set].turns_read_deg, (a, b, c), gain, offset)

    best = least_squares(
        lambda numbers: (corrected(build(numbers), readings) - truth).ravel(),
        np.add(_LOWER, _UPPER[model_set]) / 2,
        bounds=(_LOWER, _UPPER[model_set]),
    )
    return build(best.x.round(1))


def report_correction(faces: list[tuple[Photo, Face, Array]], settings: PerceptionSettings) -> None:
    network = create_head_network(settings)
    readings = np.array([network.read(face, 0, None).forward for _, face, _ in faces])
    truth = np.array([direction for _, _, direction in faces])
    people = np.array([photo.person for photo, _, _ in faces])
    in_profile = np.array([abs(photo.pan_deg) >= PROFILE_FROM_DEG for photo, _, _ in faces])
    held_out = np.empty_like(truth)
    for person in np.unique(people):
        theirs = people == person
        correction = fit_correction(readings[~theirs], truth[~theirs], settings.model_set)
        held_out[theirs] = corrected(correction, readings[theirs])
    print(f"{settings.model_set}: {fit_correction(readings, truth, settings.model_set)}")
    for name, directions in (("uncorrected", readings), ("each person held out", held_out)):
        errors = angle_deg(directions, truth)
        by_person = [errors[people == person].mean() for person in np.unique(people)]
        print(
            f"  {name}: {errors.mean():.1f}°, in profile {errors[in_profile].mean():.1f}°, "
            f"by person {min(by_person):.1f}° to {max(by_person):.1f}°"
        )


def report_iris(faces: list[tuple[Photo, Face, Array]]) -> None:
    network, iris = MeshNetwork(), IrisGaze()
    excess = []
    for photo, face, truth in faces:
        if abs(photo.pan_deg) <= _MAX_IRIS_PAN_DEG:
            mirrored = photo.pan_deg < 0
            mesh = network.read(face, mirrored, rough=network.read(face, mirrored))
            _, lift = turn_and_lift_deg(rolled(truth, -mesh.roll))
            excess.append(iris.eye_angles_deg(face, mesh)[:, 1].mean() - lift)
    print(f"  a level iris reads as a lift of {np.median(excess):.1f}°")


def report_lids(faces: list[tuple[Photo, Face, Array]]) -> None:
    mesh_network, iris_network = MeshNetwork(), IrisNetwork()
    heights, lifts = [], []
    for photo, face, truth in faces:
        if abs(photo.pan_deg) <= _MAX_IRIS_PAN_DEG:
            mesh = mesh_network.read(face, mirrored=photo.pan_deg < 0)
            heights.append(iris_network.read(face, mesh, near_side(-photo.pan_deg)).lid_height)
            lifts.append(turn_and_lift_deg(truth)[1])
    slope, offset = np.polyfit(heights, lifts, 1)
    print(f"  the lift is {offset:.0f}° + {slope:.0f}° times the lid's height")


def main(data: Path) -> None:
    for model_set in MODEL_SETS:
        settings = PerceptionSettings(model_set=model_set)
        faces = faces_with_truth(data, settings)
        report_correction(faces, settings)
        if model_set == "mediapipe":
            report_iris(faces)
        else:
            report_lids(faces)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
