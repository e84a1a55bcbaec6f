"""Where the console draws each person and target: in the picture, and from above."""

from dataclasses import replace

import numpy as np

from vfoa_ros.core.camera import Camera
from vfoa_ros.core.records import Person, Snapshot
from vfoa_ros.pages.drawing import HEAD_SIZE_M, box_in_picture, from_above
from vfoa_ros.pages.server import Reply

_GAZE_LENGTH_M = 0.35


def places_in(snapshot: Snapshot, camera: Camera) -> list[Reply]:
    # Positions stay in the frame that the camera had before a bump. The people's pixels tell how
    # far the picture has shifted since.
    shifts = [
        person.pixel - camera.project(person.position)
        for person in snapshot.people
        if person.pixel is not None and person.position is not None and person.position[2] > 0
    ]
    if shifts:
        right, down = np.mean(shifts, axis=0).tolist()
        camera = replace(camera, cx=camera.cx + right, cy=camera.cy + down)
    things = [
        {
            "name": target.name,
            "floor": from_above(target.position, snapshot.up),
            "box": box_in_picture(camera, target.position, target.size),
        }
        for target in snapshot.targets
    ]
    people = (_place_of(person, snapshot, camera) for person in snapshot.people)
    return [*things, *filter(None, people)]


def _place_of(person: Person, snapshot: Snapshot, camera: Camera) -> Reply | None:
    if (eyes := person.position) is None:
        return None
    place = {
        "name": person.name,
        "isPerson": True,
        "floor": from_above(eyes, snapshot.up),
        "box": box_in_picture(camera, eyes, HEAD_SIZE_M),
    }
    if person.gaze is not None:
        # Someone very near the camera gets a shorter line, which stays in front of it.
        tip = eyes + min(_GAZE_LENGTH_M, eyes[2] / 4) * person.gaze
        place |= {"gaze": from_above(person.gaze, snapshot.up), "tip": camera.project(tip)}
    return place
