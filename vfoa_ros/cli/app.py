"""The entry point: gathers the commands, and turns bad input into one message and status 2."""

import gc
import importlib
import os
import pkgutil
import sys
from typing import Annotated

import typer

from vfoa_ros.cli import commands
from vfoa_ros.core.errors import InputError
from vfoa_ros.core.signals import exiting_cleanly
from vfoa_ros.core.version import VERSION


def build_app() -> typer.Typer:
    app = typer.Typer(
        name="vfoa",
        help="Whom or what does each person in the room look at?",
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
    )
    app.callback()(_shared_options)
    for module in pkgutil.iter_modules(commands.__path__):
        importlib.import_module(f"{commands.__name__}.{module.name}").register(app)
    return app


def _show_version(is_asked: bool) -> None:
    if is_asked:
        print(VERSION)
        raise typer.Exit


def _shared_options(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    pass


def main() -> None:
    # Our matrices are tiny, and OpenBLAS's idle threads would spin on the models' cores.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # By default, the collector would search the libraries' objects again and again as they load.
    gc.set_threshold(50_000)
    try:
        with exiting_cleanly():
            build_app()()
    except InputError as error:
        _fail(str(error))
    except ModuleNotFoundError as error:
        _fail(f"This needs '{error.name}', which is not installed. See docs/install.md.")
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        _fail(f"{place}{error.strerror or error}. Check the path, its permissions and free space.")


def _fail(message: str) -> None:
    print(f"Error: {message}", file=sys.stderr)
    sys.exit(2)
