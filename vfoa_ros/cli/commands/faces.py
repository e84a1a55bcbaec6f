"""`vfoa faces`: positions and directions of the faces in photos."""

import csv
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from vfoa_ros.cli.options import GazeBackend, GazeModel, Hfov, ModelSet, Provider
from vfoa_ros.core.errors import InputError
from vfoa_ros.core.settings import PerceptionSettings

if TYPE_CHECKING:
    from vfoa_ros.core.records import Person

_COLUMNS = (
    "file",
    *(f"{prefix}{axis}" for prefix in ("", "gaze_", "head_", "body_") for axis in "xyz"),
    "gaze_error_deg",
    "head_error_deg",
    "u",
    "v",
    "eye_weight",
)


def register(app: typer.Typer) -> None:
    app.command()(faces)


def faces(
    images: Annotated[list[Path], typer.Argument(metavar="IMAGE", help="Photos.")],
    hfov: Hfov = None,
    model_set: ModelSet = PerceptionSettings.model_set,
    gaze_backend: GazeBackend = PerceptionSettings.gaze_backend,
    gaze_model: GazeModel = None,
    provider: Provider = PerceptionSettings.provider,
) -> None:
    """Print where each head in some photos is and looks, as CSV, largest face first.

    Metres and unit vectors in the camera's frame: x right, y down, z forward.
    """
    from vfoa_ros.core.camera import Camera
    from vfoa_ros.core.files import require_file
    from vfoa_ros.perception.gaze.stills import StillReader
    from vfoa_ros.sources.photo import read_photo
    from vfoa_ros.study.tables.cells import as_text

    # Mistakes on the command line show before any model loads.
    Camera.from_hfov(1, 1, hfov)
    for image in images:
        require_file(image)
    reader = StillReader(PerceptionSettings(model_set, gaze_backend, gaze_model, provider))
    out = csv.writer(sys.stdout, lineterminator="\n")
    out.writerow(_COLUMNS)
    unreadable = []
    alerts: dict[str, None] = {}
    for image in images:
        try:
            photo = read_photo(image, hfov)
        except InputError as error:
            unreadable.append(str(error))
            continue
        seen = reader.read(photo)
        people = seen.people
        alerts |= dict.fromkeys(seen.alerts)
        out.writerows([as_text(str(image)), *_cells(person)] for person in people)
        if not people:
            print(f"No face in {image}", file=sys.stderr)
    for alert in alerts:
        print(f"Warning: {alert}", file=sys.stderr)
    if unreadable:
        raise InputError("\n".join(unreadable))


def _cells(person: "Person") -> list[str]:
    cells = []
    for vector in (person.position, person.gaze, person.head, person.body):
        cells += [""] * 3 if vector is None else [f"{value:.4f}" for value in vector]
    numbers = (person.gaze_error_deg, person.head_error_deg, *(person.pixel or (None, None)))
    cells += ["" if number is None else f"{number:.1f}" for number in numbers]
    return [*cells, "" if person.eye_weight is None else f"{person.eye_weight:.2f}"]
