"""What `vfoa fit` and `vfoa train` share."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Annotated

import typer

LabelFiles = Annotated[
    list[str] | None,
    typer.Option(
        "--labels",
        metavar="NAME",
        help="The label file in each folder. Repeat it to keep what coders agree on.",
    ),
]


@contextmanager
def progress_bar(title: str, steps: int) -> Iterator[Callable[[], None]]:
    """Yields the function to call after each step."""
    from rich.console import Console
    from rich.progress import Progress

    console = Console(stderr=True)
    with Progress(console=console, transient=True, disable=not console.is_terminal) as progress:
        task = progress.add_task(title, total=steps)
        yield lambda: progress.advance(task)


def warn(message: str) -> None:
    typer.echo(f"Warning: {message}", err=True)
