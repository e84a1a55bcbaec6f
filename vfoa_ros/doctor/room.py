"""What a sample says of the camera, the faces and the layout of the room."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations

import numpy as np

from vfoa_ros.core.geometry import Vector, angle_deg
from vfoa_ros.core.scene import Scene
from vfoa_ros.doctor.finding import Finding
from vfoa_ros.doctor.sample import Sample
from vfoa_ros.perception.camera.depth_check import DEPTH_ALERT
from vfoa_ros.study.results.quality import MIN_FRAME_RATE_HZ, MIN_SEPARATION_DEG

_GOOD_RATE_HZ = 14.0
_GOOD_FACE_PX = 50
_USABLE_FACE_PX = 30
# Gaze seldom errs by less than half of this.
_GOOD_SEPARATION_DEG = 15.0
_MOST = 0.8


def check_camera(sample: Sample) -> Iterator[Finding]:
    frames = len(sample.stamps_ns)
    if frames < 2:
        yield Finding("Rate", "problem", "Fewer than two frames came. Check the camera.")
        return
    rate_hz = (frames - 1) * 1e9 / (sample.stamps_ns[-1] - sample.stamps_ns[0])
    text = "{}x{} at {:.1f} Hz.".format(*sample.image_size, rate_hz)
    if rate_hz >= _GOOD_RATE_HZ:
        yield Finding("Rate", "ok", text)
    else:
        text += (
            " Short looks will be missed. Raise the driver's rate (Azure Kinect: fps:=30), "
            "add light, or close other programs."
        )
        yield Finding("Rate", "warning" if rate_hz >= MIN_FRAME_RATE_HZ else "problem", text)
    yield _check_depth(sample)


def _check_depth(sample: Sample) -> Finding:
    share = sample.frames_with_depth / len(sample.stamps_ns)
    if not share:
        text = "None, so distances come from face size. Give a child's head_width in the scene."
        return Finding("Depth", "warning", text)
    if share < _MOST:
        text = f"Only {share:.0%} of the images have depth. Give both streams the same rate."
        return Finding("Depth", "warning", text)
    if sample.snapshots and DEPTH_ALERT in sample.snapshots[-1].alerts:
        return Finding("Depth", "problem", DEPTH_ALERT)
    if not sample.depth_fits_face:
        return Finding("Depth", "warning", "It comes, but its registration shows only on a face.")
    if (fitting := float(np.mean(sample.depth_fits_face))) < _MOST:
        return Finding(
            "Depth",
            "problem",
            f"It fits only {fitting:.0%} of the faces. Turn on the driver's registration of depth "
            "to colour, check its unit, and seat people within the sensor's range.",
        )
    return Finding("Depth", "ok", "Registered: it fits the faces in the colour image.")


def check_faces(sample: Sample, scene: Scene) -> Iterator[Finding]:
    alerts = sample.snapshots[-1].alerts if sample.snapshots else ()
    yield from (Finding("Perception", "warning", text) for text in alerts if text != DEPTH_ALERT)
    if not sample.face_widths_px:
        yield Finding("Faces", "warning", "Nobody is in view. Have someone sit in each place.")
        return
    for name in {**scene.people, **sample.face_widths_px}:
        subject = f"Face of {name}"
        if name not in sample.face_widths_px:
            text = "Not seen. Have someone sit there, or correct this person in the scene file."
            yield Finding(subject, "warning", text)
        elif (width := float(np.median(sample.face_widths_px[name]))) >= _GOOD_FACE_PX:
            yield Finding(subject, "ok", f"{width:.0f} pixels wide.")
        else:
            yield Finding(
                subject,
                "warning" if width >= _USABLE_FACE_PX else "problem",
                f"{width:.0f} pixels wide; reading the eyes needs about {_GOOD_FACE_PX}. "
                "Move the camera closer, or raise its resolution.",
            )


def check_layout(sample: Sample, scene: Scene) -> Iterator[Finding]:
    """From where each person was seen, or else from where the scene seats them."""
    seen: dict[str, list[Vector]] = defaultdict(list)
    for person in (p for snapshot in sample.snapshots for p in snapshot.people):
        if person.position is not None:
            seen[person.name].append(person.position)
    seats = {name: np.array(spec.near) for name, spec in scene.people.items() if spec.near}
    seats |= {name: np.median(positions, axis=0) for name, positions in seen.items()}
    things = scene.targets_in(sample.snapshots[-1]) if sample.snapshots else scene.placed_targets()
    places = seats | {target.name: target.position for target in things}
    for name, eyes in seats.items():
        pairs = sorted(
            (float(np.nan_to_num(angle_deg(places[a] - eyes, places[b] - eyes))), a, b)
            for a, b in combinations((other for other in places if other != name), 2)
        )
        close = [pair for pair in pairs if pair[0] < _GOOD_SEPARATION_DEG]
        for apart_deg, a, b in close[:5] or pairs[:1]:
            subject, text = f"Seen by {name}", f"{a} and {b} are {apart_deg:.0f}° apart"
            if not close:
                yield Finding(subject, "ok", f"The closest targets, {text}.")
            else:
                yield Finding(
                    subject,
                    "warning" if apart_deg >= MIN_SEPARATION_DEG else "problem",
                    f"{text}: too close to tell apart reliably. "
                    f"Move one of them until they are {_GOOD_SEPARATION_DEG:.0f}° apart.",
                )
