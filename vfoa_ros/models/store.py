"""Finding weights: in VFOA_MODELS, then in the cache, and only then at their maker's."""

import hashlib
import logging
import os
from collections.abc import Callable
from pathlib import Path

from platformdirs import user_cache_path

from vfoa_ros.core.errors import InputError
from vfoa_ros.core.files import replacing
from vfoa_ros.core.settings import PerceptionSettings
from vfoa_ros.models import download
from vfoa_ros.models.catalogue import MEDIAPIPE_WHEEL, MODEL_OF_FILE, required_hashes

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


def fetch_required(settings: PerceptionSettings) -> None:
    """Make sure that every published file that these settings use is here and intact."""
    names = list(required_hashes(settings))
    # Checking all before fetching any reports a corrupt file without a wait.
    for file_name in [name for name in names if find_weights(name) is None]:
        weights_path(file_name)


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
        with replacing(folder / _derived_name(file_name, content)) as partial:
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
