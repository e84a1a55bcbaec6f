"""A clear error where the `train` extra is not installed."""

from collections.abc import Iterator
from contextlib import contextmanager

from vfoa_ros.core.errors import InputError


@contextmanager
def needs_torch() -> Iterator[None]:
    """Wraps the import of a module of this package."""
    try:
        yield
    except ModuleNotFoundError as error:
        if error.name != "torch":
            raise
        raise InputError(
            "This needs PyTorch, which is not installed. Run `pip install torch`, "
            "or install vfoa_ros with its `train` extra."
        ) from None
