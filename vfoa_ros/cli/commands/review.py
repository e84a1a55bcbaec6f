"""`vfoa review`: a coder answers a few questions, and the shares' ranges narrow."""

import math
import sys
from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer

from vfoa_ros.cli.serving import Browser, Port, serve
from vfoa_ros.core.errors import InputError


def register(app: typer.Typer) -> None:
    app.command()(review)


def review(
    folder: Annotated[
        Path, typer.Argument(metavar="DIR", help="A result folder of `vfoa analyze`, or a study's.")
    ],
    count: Annotated[
        int | None,
        typer.Option(
            "--next",
            metavar="N",
            min=0,
            help="No page: print the N moments most worth asking about, as CSV.",
        ),
    ] = None,
    person: Annotated[
        str | None, typer.Option(metavar="NAME", help="With --next: ask about this person only.")
    ] = None,
    video: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Show this video, such as a camcorder's.")
    ] = None,
    offset: Annotated[
        float,
        typer.Option(
            metavar="SECONDS",
            help="The time in --video at which the recording starts. Negative if the video "
            "starts later.",
        ),
    ] = 0.0,
    browser: Browser = True,
    port: Port = 0,
) -> None:
    """Answer a few questions about a result in your browser, to make its figures usable."""
    if offset and (video is None or not math.isfinite(offset)):
        raise InputError("--offset is a number of seconds in another video. Name it with --video.")
    if count is not None:
        _print_questions(folder, count, person)
        return
    if person is not None:
        raise InputError("--person goes with --next. On the page, choose the person there.")
    from vfoa_ros.pages.review.footage import SeparateVideo
    from vfoa_ros.pages.review.review import Review

    with closing(Review(folder, SeparateVideo(video, offset) if video else None)) as page:
        serve(page, page.finished, port, browser, "Finish")
        page.update()
    print("\n".join(f"Up to date: {path}" for path in page.reports) or "Nothing was changed.")


def _print_questions(folder: Path, count: int, person: str | None) -> None:
    import csv

    from vfoa_ros.core.errors import unknown_choice
    from vfoa_ros.pages.review.results import results_in

    result = results_in(folder)[0]
    if person is not None and person not in result.session.timeline.people:
        raise unknown_choice("person", person, result.session.timeline.people)
    # Of a study, a third column says whose answers.csv the answers go into.
    recording = {} if result.folder == folder.resolve() else {"recording": result.name}
    writer = csv.DictWriter(sys.stdout, ["time_s", "person", *recording], lineterminator="\n")
    writer.writeheader()
    writer.writerows(q._asdict() | recording for q in result.session.questions(count, (), person))
