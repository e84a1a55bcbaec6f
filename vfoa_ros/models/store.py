"""Finding weights: in VFOA_MODELS, then in the cache, and only then at their maker's."""

import hashlib
import logging
import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from platformdirs import user_cache_path

from vfoa_ros.core.errors import InputError
from vfoa_ros.core.files import replacing
from vfoa_ros.core.settings import PerceptionSettings
from vfoa_ros.models import download
from vfoa_ros.models.catalogue import (
    HEAD_DETECTOR,
    MEDIAPIPE_WHEEL,
    MODEL_OF_FILE,
    NANOTRACK,
    Model,
    required_hashes,
)

logger = logging.getLogger(__name__)


def cache_folder() -> Path:
    return user_cache_path("vfoa_ros", appauthor=False) / "models"


def find_weights(file_name: str) -> Path | None:
    """The checked copy of a file that is already on this machine, if there is one."""
    folder = _users_folder()
    if folder is not None and (folder / file_name).is_file():
        if not _is_intact(folder / file_name):
            raise InputError(
                f"{folder / file_name} is corrupt: its SHA-256 is not the published one. "
                f"Copy it again from {MODEL_OF_FILE[file_name].address}, or delete it."
            )
        return folder / file_name
    # A damaged file in our own cache counts as absent, and is fetched again.
    cached = cache_folder() / file_name
    return cached if cached.is_file() and _is_intact(cached) else None


def weights_path(file_name: str) -> Path:
    """The checked copy of a file from the catalogue, which is fetched on first use."""
    if path := find_weights(file_name):
        return path
    model = MODEL_OF_FILE[file_name]
    if model.address == MEDIAPIPE_WHEEL:
        download.unpack_mediapipe(cache_folder(), _users_folder())
    else:
        download.download_file(model, file_name, cache_folder())
    return cache_folder() / file_name


def optional_weights(model: Model) -> Path | None:
    """The file of a one-file model that we can do without, or None if it cannot be fetched.

    A failure is remembered, so that no later start waits for it. `vfoa models fetch` tries again.
    """
    (file_name,) = model.files
    failure = cache_folder() / f"{file_name}.failed"
    if (path := find_weights(file_name)) or failure.exists():
        return path
    try:
        return weights_path(file_name)
    except download.DownloadError as error:
        logger.warning("%s Carrying on without it.", error)
        with suppress(OSError):
            failure.write_text(str(error), encoding="utf-8")
        return None


def fetch_required(settings: PerceptionSettings, moving_targets: bool = False) -> None:
    """Make sure that every published file that a run uses is here and intact."""
    names = [*required_hashes(settings), *(NANOTRACK.files if moving_targets else ())]
    # Checking all before fetching any reports a corrupt file without a wait.
    for file_name in [name for name in names if find_weights(name) is None]:
        weights_path(file_name)
    optional_weights(HEAD_DETECTOR)


def derived_model(file_name: str, build: Callable[[], bytes]) -> bytes:
    """A converted or pruned model, built once and cached. Change `file_name` with the recipe."""
    folder = cache_folder() / "derived"
    # The name of each file starts with its own hash, so that damage is noticed.
    for path in folder.glob(f"*-{file_name}"):
        content = path.read_bytes()
        if path.name == _derived_name(file_name, content):
            return content
    content = build()
    try:
        with replacing(folder / _derived_name(file_name, content), private=False) as partial:
            partial.write_bytes(content)
    except OSError as error:
        logger.warning("%s could not be cached, so each start builds it: %s", file_name, error)
    return content


def _derived_name(file_name: str, content: bytes) -> str:
    return f"{hashlib.sha256(content).hexdigest()[:16]}-{file_name}"


def _users_folder() -> Path | None:
    if not (name := os.environ.get("VFOA_MODELS")):
        return None
    folder = Path(name).expanduser()
    if not folder.is_dir():
        raise InputError(
            f"VFOA_MODELS names {folder}, which is not a folder. Correct it, or unset it."
        )
    return folder


def _is_intact(path: Path) -> bool:
    expected = MODEL_OF_FILE[path.name].files[path.name]
    return hashlib.sha256(path.read_bytes()).hexdigest() == expected
