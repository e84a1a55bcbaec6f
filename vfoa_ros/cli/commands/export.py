"""`vfoa export`."""

from pathlib import Path
from typing import Annotated

import typer


def register(app: typer.Typer) -> None:
    app.command()(export)


def export(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A result of `vfoa analyze`.")],
    out: Annotated[
        Path | None, typer.Option(help="The ELAN file to write. DIR/fixations.eaf if not given.")
    ] = None,
    video: Annotated[
        Path | None, typer.Option(help="The video to link. The analysed one if not given.")
    ] = None,
) -> None:
    """Write a result as an ELAN file linked to the video, for coders to correct."""
    from vfoa_ros.study.annotation.elan_export import export_elan

    written, linked = export_elan(folder, out, video)
    if linked is None:
        print(f"Wrote {written}. No video was found to link: add one in ELAN, or give --video.")
    else:
        print(f"Wrote {written}, linked to {linked}.")
