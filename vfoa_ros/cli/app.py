"""The entry point: gathers the commands, and turns bad input into one message and status 2."""

import importlib
import pkgutil
import sys

import typer

from vfoa_ros.cli import commands
from vfoa_ros.core.errors import InputError


def build_app() -> typer.Typer:
    app = typer.Typer(
        name="vfoa",
        help="Whom or what does each person in the room look at?",
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
    )
    # With a callback, Typer keeps every command a subcommand.
    app.callback()(lambda: None)
    for module in pkgutil.iter_modules(commands.__path__):
        importlib.import_module(f"{commands.__name__}.{module.name}").register(app)
    return app


def main() -> None:
    try:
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
