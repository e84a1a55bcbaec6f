"""Fits the head pose correction and the iris constants on Pointing'04, and tests the correction
on people held out.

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
from vfoa_ros.perception.face_angles import rolled
from vfoa_ros.perception.gaze.iris import IrisGaze
from vfoa_ros.perception.gaze.mesh import MeshNetwork
from vfoa_ros.perception.head_pose_correction import Correction
from vfoa_ros.perception.head_pose_networks import create_head_network
from vfoa_ros.perception.skeleton import tracks_in_photo

# The upper bounds keep the turn rising, and no steeper than real video bears out.
_LOWER, _UPPER = (25, 45, 60, 0, -10), (32, 60, 84, 15, 10)
_MAX_IRIS_PAN_DEG = 45


def faces_with_truth(data: Path, settings: PerceptionSettings) -> list[tuple[Photo, Face, Array]]:
    """Each photo's largest face, with the label in the ray frame."""
    found = []
    for photo in head_pose_photos(data):
        for track in tracks_in_photo(photo.frame, settings, bodies=False).tracks[:1]:
            assert track.face is not None
            assert track.person.position is not None
            truth = camera_from_ray(track.person.position).T @ photo.direction
            found.append((photo, track.face, truth))
    return found


def corrected(correction: Correction, readings: Array) -> Array:
    return np.array([correction.apply(reading) for reading in readings])


def fit_correction(readings: Array, truth: Array) -> Correction:
    def build(numbers: Array) -> Correction:
        a, b, c, gain, offset = numbers.tolist()
        return Correction((a, b, c), gain, offset)

    best = least_squares(
        lambda numbers: (corrected(build(numbers), readings) - truth).ravel(),
        np.add(_LOWER, _UPPER) / 2,
        bounds=(_LOWER, _UPPER),
    )
    return build(best.x.round(1))


def report_correction(faces: list[tuple[Photo, Face, Array]], settings: PerceptionSettings) -> None:
    network = create_head_network(settings)
    readings = np.array([network.read(face).forward for _, face, _ in faces])
    truth = np.array([direction for _, _, direction in faces])
    people = np.array([photo.person for photo, _, _ in faces])
    in_profile = np.array([abs(photo.pan_deg) >= PROFILE_FROM_DEG for photo, _, _ in faces])
    held_out = np.empty_like(truth)
    for person in np.unique(people):
        theirs = people == person
        correction = fit_correction(readings[~theirs], truth[~theirs])
        held_out[theirs] = corrected(correction, readings[theirs])
    print(f"{settings.model_set}: {fit_correction(readings, truth)}")
    for name, directions in (("uncorrected", readings), ("each person held out", held_out)):
        errors = angle_deg(directions, truth)
        by_person = [errors[people == person].mean() for person in np.unique(people)]
        print(
            f"  {name}: {errors.mean():.1f}°, in profile {errors[in_profile].mean():.1f}°, "
            f"by person {min(by_person):.1f}° to {max(by_person):.1f}°"
        )


def report_iris(faces: list[tuple[Photo, Face, Array]]) -> None:
    """The iris's own gain is anatomy. Only the part that the head explains is fitted."""
    network, iris = MeshNetwork(), IrisGaze()
    heads, rests = [], []
    for photo, face, truth in faces:
        if abs(photo.pan_deg) <= _MAX_IRIS_PAN_DEG:
            mesh = network.read(face, mirrored=photo.pan_deg < 0)
            heads.append(rolled(mesh.forward, -mesh.roll)[:2])
            rests.append(rolled(truth, -mesh.roll)[:2] - iris.iris_shifts(face, mesh).mean(axis=0))
    head, rest = np.array(heads), np.array(rests)
    gain_x = head[:, 0] @ rest[:, 0] / (head[:, 0] @ head[:, 0])
    gain_y, drop = np.polyfit(head[:, 1], rest[:, 1], 1)
    print(f"  iris: head gains ({gain_x:.2f}, {gain_y:.2f}), resting drop {drop:.2f}")


def main(data: Path) -> None:
    for model_set in MODEL_SETS:
        settings = PerceptionSettings(model_set=model_set)
        faces = faces_with_truth(data, settings)
        report_correction(faces, settings)
        if model_set == "mediapipe":
            report_iris(faces)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
